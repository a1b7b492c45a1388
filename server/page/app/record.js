import { Emitter } from "../client/emitter.js";
import { answered, byId, element } from "./dom.js";

const WATCH_MS = 1500;
const DELETE_QUESTION = "Delete this dictation for good, with its text, its audio and its history?";

/** Lines of `Written` or `Written = spoken, spoken`. */
export function termsIn(text) {
  const lines = text.toWellFormed().split("\n").filter((line) => line.trim());
  return lines.map((line) => {
    const [written, ...spoken] = line.split(/[=\t]/).map((part) => part.trim());
    if (!written) throw new Error(`“${line.trim()}” has no written form. Give it as: Written = spoken, spoken`);
    return { written, spoken: spoken.flatMap((forms) => forms.split(/\s*[,;]\s*/)).filter(Boolean) };
  });
}

/** The stored dictation: its name, heading and terms, and whether anyone is dictating into it. */
export class StoredRecord extends Emitter {
  #server;
  #dictation;
  #details;
  #suggested = "";

  constructor(server, dictation, details) {
    super();
    this.#server = server;
    this.#dictation = dictation;
    this.#details = details;
    dictation.on("suggestion", ({ written, heard }) => (this.#suggested = `${written} = ${heard.join(", ")}`));
    dictation.on("state", (state) => state === "done" && this.#look());
    this.#watch();
  }

  /** The speaker was cut off. The server keeps a follower waiting, but takes no corrections. */
  get interrupted() {
    const { following, state } = this.#dictation;
    return following && state === "open" && !this.#details?.live && Boolean(this.#details?.interrupted);
  }

  async rename() {
    const dictation = this.#dictation;
    const { id, name, heading, fields, locked } = dictation.ready;
    Object.assign(byId("new-name"), { value: name });
    Object.assign(byId("new-heading"), { value: heading, disabled: locked });
    if (!(await answered("name-dialog"))) return;
    const typed = (field) => byId(field).value.toWellFormed().trim();
    const names = { name: typed("new-name"), ...(!locked && { heading: typed("new-heading") }) };
    if (dictation.live && !this.interrupted) await dictation.ask({ type: "describe", fields, ...names });
    else await this.#server.rename(id, names);
    Object.assign(dictation.ready, names);
    this.emit("update");
  }

  async addTerms() {
    const { value, selectionStart, selectionEnd } = byId("text");
    const listed = ({ written, spoken }) => (spoken.length ? `${written} = ${spoken.join(", ")}` : written);
    byId("known-terms").replaceChildren(...this.#dictation.ready.terms.map((term) => element("li", {}, listed(term))));
    byId("new-terms").value = this.#suggested || value.slice(selectionStart, selectionEnd).trim();
    this.#suggested = "";
    if (!(await answered("terms-dialog"))) return;
    for (const term of termsIn(byId("new-terms").value)) await this.#dictation.ask({ type: "term", ...term });
  }

  /** Returns whether the user agreed. */
  async delete() {
    if (!confirm(DELETE_QUESTION)) return false;
    await this.#server.delete(this.#dictation.ready.id);
    return true;
  }

  async #watch() {
    for (;;) {
      await new Promise((resolve) => setTimeout(resolve, WATCH_MS));
      const dictation = this.#dictation;
      if (!(dictation.following || dictation.state === "done")) continue;
      const before = this.#details;
      if (!(await this.#look()) || dictation.state !== "done") continue;
      // Someone has resumed it, so the text here is out of date.
      if (this.#details.live || this.#details.version !== before?.version)
        await dictation.open({ follow: true }).catch(() => {});
    }
  }

  async #look() {
    const details = await this.#server.details(this.#dictation.ready.id).catch(() => null);
    this.#details = details ?? this.#details;
    this.emit("update");
    return details;
  }
}
