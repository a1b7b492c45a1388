// The first view: a new dictation, or one from the list.
import { Dictation, Microphone, Server } from "../client/index.js";
import { DictationView } from "./view.js";
import { byId, duration, element, labelOf, setText } from "./dom.js";
import { storedToken, storeToken, takeTokenFromAddress } from "./session.js";

storeToken(takeTokenFromAddress() ?? storedToken());
const ownServer = new Server(new URL(".", location), storedToken());
const ownMicrophone = new Microphone();
let busy = false;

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
  const script = (!start.follow && byId("script").value.toWellFormed().trim()) || null;
  const dictation = new Dictation(ownServer, { ...start, script, sample_rate: ownMicrophone.sampleRate });
  await attempt(async () => {
    await dictation.open();
    new DictationView({ server: ownServer, dictation, microphone: ownMicrophone, script });
  });
  setText("opening", "");
  busy = false;
}

async function listStored() {
  const rows = await ownServer.list();
  byId("none-stored").hidden = rows.length > 0;
  byId("stored").replaceChildren(...rows.map(storedItem));
}

function storedItem({ id, name, created, language, seconds, live }) {
  const title = name || `Dictation ${id}`;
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
  const typed = (id) => byId(id).value.toWellFormed().trim();
  const names = typed("terms")
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  const fields = Object.fromEntries(["name", "heading", "language", "mode"].map((id) => [id, typed(id)]));
  history.replaceState(null, "", `?${new URLSearchParams({ language: fields.language, mode: fields.mode })}`);
  openDictation({ ...fields, terms: names.map((written) => ({ written })) });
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

byId("refresh").addEventListener("click", () => attempt(listStored));
byId("sign-out").addEventListener("click", () => {
  storeToken("");
  location.reload();
});

for (const [id, value] of new URL(location).searchParams) {
  if (id !== "language" && id !== "mode") continue;
  if (labelOf(id, value) === value && /^[a-z]{2,3}$/.test(value)) byId(id).add(new Option(value, value));
  byId(id).value = value;
}
setText("home-alert", Microphone.unavailable);
byId("name").focus();
attempt(listStored);
