// The first view: a new dictation, or one from the list.
import { Dictation, Microphone, Server } from "../client/index.js";
import { DictationView } from "./view.js";
import { byId, duration, element, labelOf, setText } from "./dom.js";
import { termsIn } from "./record.js";
import { addressOf, storedToken, storeToken, takeAuthor, takeTokenFromAddress } from "./session.js";

storeToken(takeTokenFromAddress() ?? storedToken());
const ownServer = new Server(new URL(".", location), storedToken());
const ownMicrophone = new Microphone();
const ownAuthor = takeAuthor();
const filledIn = (id) => byId(id).value.toWellFormed().trim();
let busy = false;
let openView = null;

async function attempt(job) {
  try {
    await job();
  } catch (error) {
    setText("home-alert", error.message);
    scrollTo(0, 0);
  }
}

async function openDictation(start) {
  if (busy) return;
  busy = true;
  setText("home-alert", "");
  setText("opening", "Opening. A language's first dictation waits for its model.");
  await attempt(async () => {
    const id = start.resume ?? start.follow;
    const details = id ? await ownServer.details(id) : null;
    const script = details?.script || (!start.follow && filledIn("script")) || null;
    const typed = !start.follow && {
      other_language: filledIn("other_language") || null,
      name: filledIn("name") || null,
      heading: filledIn("heading") || null,
      terms: termsIn(filledIn("terms")),
    };
    const dictation = new Dictation(ownServer, { ...start, ...typed, script, sample_rate: ownMicrophone.sampleRate });
    await dictation.open();
    const address = addressOf(dictation.ready.id);
    history[new URL(location).searchParams.has("dictation") ? "replaceState" : "pushState"](null, "", address);
    const parts = { server: ownServer, microphone: ownMicrophone, author: ownAuthor };
    openView = new DictationView({ ...parts, dictation, script, details });
  });
  setText("opening", "");
  busy = false;
}

/** After a reload the speaker goes on, unless another has taken its place. Anyone else reads or follows. */
async function openAddress() {
  const id = new URL(location).searchParams.get("dictation");
  if (id && history.state?.dictates) await openDictation({ resume: id });
  if (id && !openView) await openDictation({ follow: id });
  if (!openView) await attempt(listStored);
}

async function listStored() {
  const rows = await ownServer.list();
  byId("none-stored").hidden = rows.length > 0;
  byId("stored").replaceChildren(...rows.map(storedItem));
}

function storedItem({ id, name, created, language, seconds, live, ...paper }) {
  const title = name || `${paper.case} ${paper.parties}`.trim() || `Dictation ${id}`;
  const when = new Date(created).toLocaleString("en-IN", { dateStyle: "medium", timeStyle: "short" });
  const facts = [when, labelOf("language", language), live ? "live now" : duration(seconds)].join(" · ");
  const button = (label, start) =>
    element("button", { ariaLabel: `${label} ${title}`, onclick: () => openDictation(start) }, label);
  return element(
    "li",
    {},
    element("div", {}, element("p", {}, title), element("p", { className: "quiet" }, facts)),
    button(live ? "Follow" : "Read", { follow: id }),
    button("Resume", { resume: id }),
  );
}

byId("new").addEventListener("submit", (event) => {
  event.preventDefault();
  const chosen = { language: filledIn("language"), mode: filledIn("mode") };
  const other = filledIn("other_language") && { other_language: filledIn("other_language") };
  history.replaceState(null, "", `?${new URLSearchParams({ ...chosen, ...other })}`);
  openDictation(chosen);
});

byId("script-file").addEventListener("change", ({ target }) => {
  const [file] = target.files;
  if (!file) return;
  setText("home-alert", "");
  byId("script").value = "";
  byId("start").disabled = true;
  attempt(async () => (byId("script").value = await ownServer.readScript(file))).then(() => {
    byId("start").disabled = false;
    target.value = "";
  });
});

addEventListener("popstate", () => (openView ? openView.leave() : location.reload()));
byId("refresh").addEventListener("click", () => attempt(listStored));
byId("sign-out").addEventListener("click", () => {
  storeToken("");
  location.reload();
});

for (const [id, value] of new URL(location).searchParams) {
  if (!["language", "other_language", "mode"].includes(id)) continue;
  if (labelOf(id, value) === value && /^[a-z]{2,3}$/.test(value)) byId(id).add(new Option(value, value));
  byId(id).value = value;
}
setText("home-alert", Microphone.unavailable);
byId("name").focus();
openAddress();
