import { answered, byId, download } from "./dom.js";

const LOCK_QUESTION = "Lock this paper for good? Later changes will be listed in it as corrections.";

/** The dictation as a paper: its paragraphs' kinds, its fields, its lock and its export. */
export class Paper {
  #server;
  #dictation;
  #editor;

  constructor(server, dictation, editor) {
    this.#server = server;
    this.#dictation = dictation;
    this.#editor = editor;
  }

  /** Give the kind that is chosen in the list to the paragraph at the caret. */
  async applyKind() {
    const kind = byId("kind").value;
    byId("kind").value = "";
    await this.#editor.setKind(kind);
  }

  /** Give the paragraph at the caret the kind that follows its own in the list. */
  async nextKind() {
    await this.#editor.save();
    const caret = byId("text").selectionStart;
    const paragraph = this.#editor.paragraphs.findLast(({ start }) => start <= caret);
    const isPast = /\n\s*\n$/.test(this.#editor.text.slice(paragraph?.start, caret));
    const kinds = Array.from(byId("kind").options, (option) => option.value).slice(1);
    const index = kinds.indexOf(paragraph && !isPast ? paragraph.kind : "narrative");
    await this.#editor.setKind(kinds[(index + 1) % kinds.length]);
  }

  async editFields() {
    const inputs = [...byId("paper-form").elements].filter((input) => input.name);
    for (const input of inputs) input.value = this.#dictation.ready.fields[input.name] ?? "";
    if (!(await answered("paper-dialog"))) return;
    const fields = Object.fromEntries(inputs.map(({ name, value }) => [name, value.toWellFormed().trim()]));
    await this.#dictation.ask({ type: "describe", fields });
  }

  async lock() {
    if (!confirm(LOCK_QUESTION)) return;
    await this.#editor.save();
    await this.#dictation.ask({ type: "lock" });
  }

  /** Download the file once it has the last words, and give what is still unchecked in it. */
  async export(format, { live }) {
    const { ready } = this.#dictation;
    if (this.#editor.unsaved.length) await this.#editor.save();
    if (live) await this.#dictation.ask({ type: "flush" });
    const file = await this.#server.export(ready.id, format);
    const { file_stem, unchecked } = await this.#server.about(ready.id);
    download(file, `${file_stem}.${format}`);
    return unchecked;
  }
}
