import { EditSync } from "./sync.js";
import { protectNextSyllable } from "./composition.js";
import { Emitter } from "./emitter.js";
import { Replica } from "./replica.js";
import { changeOf, difference, moved, offsetsIn } from "./text.js";

// For this long after a key, the caret does not jump past new words, where Backspace would erase them.
const TYPING_SECONDS = 5;
const HISTORY_INPUTS = { historyUndo: "undo", historyRedo: "redo" };

/** Keeps a <textarea> and a dictation in step, in both directions. */
export class Editor extends Emitter {
  #field;
  #dictation;
  #replica;
  #sync;
  #partial = "";
  /** Changing the field would break a composition or a drag, so events wait here during one. */
  #held = [];
  #gestures = new Set();
  #whenIdle = [];
  /** Where new words left the caret behind, because of typing. It catches up if it is still there. */
  #leftAt = null;

  /** An editor undoes only its own corrections, and those of earlier editors that had the same `author`. */
  constructor(dictation, field, { author } = {}) {
    super();
    this.#field = field;
    this.#dictation = dictation;
    this.#replica = new Replica(dictation.text);
    this.#sync = new EditSync(dictation, this.#replica, {
      idle: () => this.#gestures.size && new Promise((resolve) => this.#whenIdle.push(resolve)),
      tried: () => this.emit("update"),
    });
    if (author) this.#sync.author = author;
    field.value = displayed(dictation.text);
    field.spellcheck = false; // Some browsers check spelling on their maker's servers.
    protectNextSyllable(field);
    this.#listen();
    dictation.on("event", (event) => (this.#gestures.size ? this.#hold(event) : this.#handle(event)));
    dictation.on("state", (state) => state === "open" && this.unsaved.length && this.#sync.saveSoon());
  }

  get text() {
    return this.#replica.text;
  }

  /** The words that come after the field's text, and are not in it yet. */
  get provisional() {
    const waiting = this.#held.filter((event) => event.type === "final").map((event) => event.text);
    return waiting.join("") + this.#partial;
  }

  /** The spans of the typing that the server does not have yet. */
  get unsaved() {
    return this.#replica.unconfirmed;
  }

  /** The dictation's outline, with each paragraph's `start` in the field. */
  get paragraphs() {
    const starts = [0, ...Array.from(this.#replica.confirmed.matchAll(/\n/g), (found) => found.index + 1)];
    return this.#dictation.outline
      .filter(({ line }) => line < starts.length)
      .map((paragraph) => ({ ...paragraph, start: this.#replica.shownAt(starts[paragraph.line]) }));
  }

  get typing() {
    return this.#sync.idleSeconds < TYPING_SECONDS;
  }

  get refusal() {
    return this.unsaved.length ? this.#sync.refusal : "";
  }

  async save() {
    await this.#sync.ask();
  }

  /** Give a kind to the paragraph at the caret. */
  setKind(kind) {
    return this.#sync.ask(() => {
      const offset = offsetsIn(this.text).points(this.#field.selectionStart);
      return { type: "kind", revision: this.#sync.revision, offset, kind, author: this.#sync.author };
    });
  }

  undo() {
    return this.#sync.ask(() => ({ type: "undo", author: this.#sync.author }));
  }

  redo() {
    return this.#sync.ask(() => ({ type: "redo", author: this.#sync.author }));
  }

  /** Select a span. What is typed over it is a correction of its own. */
  select({ start, end }) {
    this.#field.setSelectionRange(start, end);
    this.#replica.endCorrection();
  }

  /** Make a change as one correction. */
  replace({ start, end, text }) {
    this.#field.setRangeText(text, start, end, "end");
    this.#noteTyping({ alone: true });
  }

  /** Up to four changes for `replace`: what else the selection, or the word at the caret, may be. */
  async alternatives() {
    const { choices, revision } = await this.#sync.ask(() => {
      const [start, end] = [this.#field.selectionStart, this.#field.selectionEnd].map(offsetsIn(this.text).points);
      return { type: "alternatives", revision: this.#sync.revision, start, end };
    });
    if (revision !== this.#sync.revision || this.unsaved.length) return [];
    const place = this.#offsetConverter();
    return choices.map(({ start, end, text }) => ({ start: place(start), end: place(end), text }));
  }

  /** Mark the selection as checked, or else all before the caret. With `checked` false, take the mark off. */
  review({ checked = true } = {}) {
    return this.#sync.ask(() => {
      const { points } = offsetsIn(this.text);
      const [start, end] = [this.#field.selectionStart, this.#field.selectionEnd].map(points);
      return { type: "review", revision: this.#sync.revision, start: start < end ? start : 0, end, checked };
    });
  }

  #listen() {
    const field = this.#field;
    const begin = (gesture) => this.#gestures.add(gesture);
    // The last `input` of a composition comes after its end in some browsers.
    const end = (gesture) => () => this.#gestures.delete(gesture) && setTimeout(() => this.#catchUp());
    const instead = (event, action) => {
      event.preventDefault(); // The browser's own undo knows nothing of what was dictated.
      if (!field.readOnly) this[action]().catch((error) => this.emit("trouble", error.message));
    };
    field.addEventListener("input", ({ inputType }) => this.#noteTyping({ alone: inputType === "insertFromPaste" }));
    field.addEventListener("compositionstart", () => begin("composing"));
    field.addEventListener("compositionend", end("composing"));
    field.addEventListener("pointerdown", (event) => event.button === 0 && begin("dragging"));
    for (const type of ["pointerup", "pointercancel", "contextmenu", "blur"])
      addEventListener(type, end("dragging"));
    field.addEventListener("beforeinput", (event) => {
      if (HISTORY_INPUTS[event.inputType]) instead(event, HISTORY_INPUTS[event.inputType]);
    });
    field.addEventListener("keydown", (event) => {
      this.#sync.noteKey();
      const letter = shortcutOf(event);
      if (letter === "z" || letter === "y")
        instead(event, letter === "z" && !event.shiftKey ? "undo" : "redo");
    });
  }

  #noteTyping(options) {
    const [was, now] = [displayed(this.text), this.#field.value.toWellFormed()];
    if (was === now) return;
    const change = difference(was, now, this.#field.selectionEnd);
    this.#replica.type(change, options);
    const typesOn = this.#leftAt !== null && change.start <= this.#leftAt && this.#leftAt <= change.end;
    this.#leftAt = typesOn ? this.#field.selectionEnd : null;
    this.#sync.noteTyping();
    this.emit("change", change);
    this.emit("update");
  }

  #hold(event) {
    this.#held.push(event);
    this.#update();
  }

  #catchUp() {
    if (this.#gestures.size) return;
    this.#noteTyping();
    while (this.#held.length) this.#apply(this.#held.shift());
    for (const resolve of this.#whenIdle.splice(0)) resolve();
    this.#update();
  }

  #handle(event) {
    if (this.#held.length) this.#catchUp();
    if (this.#apply(event) || event.type === "partial") this.#update();
  }

  #update() {
    this.#partial = this.#dictation.partial;
    this.emit("update");
  }

  /** Apply a server event to the field, and return whether it changed anything. */
  #apply(event) {
    const operation = this.#sync.handle(event);
    if (event.type === "reviewed") {
      const [start, end] = [event.start, event.end].map(this.#offsetConverter());
      this.emit("reviewed", { start, end, checked: event.checked });
    }
    if (event.type === "doubts") this.emit("doubts", this.#placed(event.words));
    if (event.type !== "final" && event.type !== "edit") return ["reviewed", "outline", "doubts"].includes(event.type);
    const change = changeOf(event, this.#replica.confirmed);
    if (operation?.type === "edit") this.#replica.confirm(change);
    else {
      const shown = this.#replica.receive(change, { byOperator: event.cause === "operator" });
      this.#show(shown, Boolean(operation) && operation.type !== "kind");
    }
    if (this.refusal) this.#sync.saveSoon();
    this.emit("words", this.#placed(event.words));
    return true;
  }

  /** Those of the server's words that stand in the field, with their spans there and their times. */
  #placed(words) {
    const place = this.#offsetConverter();
    return words
      .map(({ text, offset, start: from, end: to, doubtful, gap }) => {
        const start = place(offset);
        return { start, end: start + text.length, text, from, to, doubtful, gap };
      })
      .filter((word) => this.text.startsWith(word.text, word.start));
  }

  /** Returns a function that converts the server's offsets to the field's. */
  #offsetConverter() {
    const { units } = offsetsIn(this.#replica.confirmed);
    return (points) => this.#replica.shownAt(units(points));
  }

  #show(change, asked) {
    if (!change) return;
    const field = this.#field;
    const { selectionStart, selectionEnd, selectionDirection } = field;
    const follows =
      selectionStart === selectionEnd && [field.textLength, this.#leftAt].includes(selectionEnd);
    field.setRangeText(displayed(change.text), change.start, change.end);
    let selection = [moved(selectionStart, change), moved(selectionEnd, change)];
    this.#leftAt = follows && this.typing && !asked ? selection[1] : null;
    if (follows && !this.typing) selection = [field.textLength, field.textLength];
    if (asked) selection = Array(2).fill(change.start + change.text.length); // Go to what was undone.
    field.setSelectionRange(...selection, selectionDirection);
    this.emit("change", change);
  }
}

/** A textarea drops a carriage return, which would shift every offset after it. */
function displayed(text) {
  return text.replaceAll("\r", "\u240d");
}

/** The letter pressed with Ctrl. On an Indic layout, that is the one at the key's place. */
export function shortcutOf(event) {
  if (!(event.ctrlKey || event.metaKey) || event.altKey || event.isComposing) return "";
  return (/^[ -~]$/.test(event.key) ? event.key : (event.code.match(/^Key(.)$/)?.[1] ?? "")).toLowerCase();
}
