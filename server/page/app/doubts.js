import { answered, byId, element, setText } from "./dom.js";
import { within } from "./marks.js";

/** Steps through what the operator should check, or wants replaced, and offers what to put there. */
export class Doubts {
  #editor;
  #marks;
  #transcript;
  #choices = [];
  #offering = Promise.resolve();

  constructor(editor, marks, transcript) {
    this.#editor = editor;
    this.#marks = marks;
    this.#transcript = transcript;
    editor.on("change", (change) => this.#choices.some(({ end }) => change.start < end) && this.#show([]));
    byId("text").addEventListener("input", () => this.#show([]));
    byId("text").addEventListener("click", () => this.offer());
  }

  /** Select the next stop after the caret, or the one before it. From the end, it starts with the unchecked text. */
  step({ back = false } = {}) {
    return (this.#offering = this.#step(back));
  }

  /** Show the alternatives for the selection, or the word at the caret. */
  offer() {
    return (this.#offering = this.#offer());
  }

  /** Put in the choice with this number, counted from 1. A quick operator presses its key before it is shown. */
  async take(number) {
    await this.#offering.catch(() => {});
    if (this.#choices[number - 1]) this.#choose(this.#choices[number - 1]);
  }

  async replace() {
    const { value, selectionStart, selectionEnd } = byId("text");
    byId("wanted").value = value.slice(selectionStart, selectionEnd) || byId("wanted").value;
    if (!(await answered("replace-dialog")) || !byId("wanted").value.trim()) return;
    if (!this.#offerReplacement(0)) throw new Error(`“${byId("wanted").value}” is not in the text.`);
  }

  async #step(back) {
    await this.#marks.flagged().catch(() => {}); // With no server, the marks that are known must do.
    const { selectionStart, selectionEnd, textLength } = byId("text");
    const stops = this.#marks.stops();
    const isAhead =
      selectionStart === textLength
        ? (stop) => stop.gap || !within(this.#marks.checked, stop).length
        : (stop) => stop.start >= selectionEnd;
    const stop = back ? stops.findLast(({ end }) => end <= selectionStart) : stops.find(isAhead);
    if (!stop && back) throw new Error("Nothing to check before this.");
    this.#select(stop ?? { start: textLength, end: textLength });
    if (!stop) throw new Error("Nothing more to check. F7 marks the text as checked.");
    await this.#offer();
  }

  #select(span) {
    this.#show([]);
    this.#editor.select(span);
    this.#transcript.reveal(span.start);
  }

  /** Returns whether there is another place. Capitals do not matter, and no letter is parted from its vowel sign. */
  #offerReplacement(from) {
    const [wanted, text] = ["wanted", "replacement"].map((id) => byId(id).value.toWellFormed());
    const escaped = wanted.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+");
    const pattern = Object.assign(new RegExp(`(?!\\p{M})${escaped}(?!\\p{M})`, "giu"), { lastIndex: from });
    const found = pattern.exec(this.#editor.text);
    if (!found) return false;
    const span = { start: found.index, end: pattern.lastIndex };
    this.#select(span);
    const goOn = () =>
      this.#offerReplacement(byId("text").selectionEnd) || setText("choices", "That was the last place.");
    this.#show([
      { ...span, text, goOn },
      { ...span, text: found[0], label: "Skip", goOn },
    ]);
    return true;
  }

  async #offer() {
    const field = byId("text");
    const { selectionStart: start, selectionEnd: end } = field;
    this.#show([]);
    if (field.readOnly) return;
    const choices = await this.#editor.alternatives().catch(() => []);
    if (field.selectionStart !== start || field.selectionEnd !== end) return;
    const labelled = (choice) =>
      choice.start === start && choice.end === end
        ? choice
        : { ...choice, label: `${field.value.slice(choice.start, choice.end)} → ${choice.text}` };
    this.#show(choices.map(labelled));
  }

  #choose(choice) {
    this.#show([]);
    if (byId("text").readOnly) return;
    byId("text").focus({ preventScroll: true });
    this.#editor.replace(choice);
    choice.goOn?.();
  }

  #show(choices) {
    this.#choices = choices;
    const buttons = choices.map((choice, index) => {
      const label = choice.label ?? (choice.text.trim() || "(nothing)");
      const parts = [element("span", {}, label), element("kbd", {}, `Alt+${index + 1}`)];
      return element("button", { title: label, onclick: () => this.#choose(choice) }, ...parts);
    });
    byId("choices").replaceChildren(...buttons);
  }
}
