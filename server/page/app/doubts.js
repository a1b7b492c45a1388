import { answered, byId, element } from "./dom.js";
import { within } from "./marks.js";

/** Steps through what the operator should check, or wants replaced, and offers what to put there. */
export class Doubts {
  #editor;
  #marks;
  #transcript;
  #choices = [];

  constructor(editor, marks, transcript) {
    this.#editor = editor;
    this.#marks = marks;
    this.#transcript = transcript;
    editor.on("change", (change) => this.#choices.some(({ end }) => change.start < end) && this.#show([]));
    byId("text").addEventListener("input", () => this.#show([]));
    byId("text").addEventListener("click", () => this.#offer());
  }

  /** Select the next mark after the caret, or the one before it. At either end it starts again. */
  async step({ back = false } = {}) {
    await this.#marks.flagged().catch(() => {}); // With no server, the marks that are known must do.
    const field = byId("text");
    const spans = this.#marks.toCheck({ start: 0, end: field.textLength });
    const span = back
      ? (spans.findLast(({ end }) => end <= field.selectionStart) ?? spans.at(-1))
      : (spans.find(({ start }) => start >= field.selectionEnd) ?? spans[0]);
    if (!span) throw new Error("Nothing is marked.");
    const whole = spans.find(({ start, end }) => start <= span.start && span.end <= end);
    field.setSelectionRange(whole.start, whole.end);
    this.#transcript.reveal(whole.start);
    await this.#offer();
  }

  async replace() {
    const { value, selectionStart, selectionEnd } = byId("text");
    byId("wanted").value = value.slice(selectionStart, selectionEnd) || byId("wanted").value;
    if (!(await answered("replace-dialog")) || !byId("wanted").value) return;
    if (!this.#offerReplacement(0)) throw new Error(`“${byId("wanted").value}” is not in the text.`);
  }

  /** Returns whether there is another place to replace. */
  #offerReplacement(from) {
    const [wanted, text] = ["wanted", "replacement"].map((id) => byId(id).value.toWellFormed());
    const start = this.#editor.text.indexOf(wanted, from);
    if (start < 0) return false;
    const end = start + wanted.length;
    byId("text").setSelectionRange(start, end);
    this.#transcript.reveal(start);
    const goOn = () => this.#offerReplacement(byId("text").selectionEnd);
    this.#show([
      { start, end, text, goOn },
      { start, end, text: wanted, label: "Skip", goOn },
    ]);
    return true;
  }

  async #offer() {
    const field = byId("text");
    const { selectionStart: start, selectionEnd: end } = field;
    this.#show([]);
    const near = { start: start - 1, end: end + 1 };
    if (field.readOnly || !within(this.#marks.toCheck(near), near).length) return;
    const choices = await this.#editor.alternatives().catch(() => []);
    if (field.selectionStart === start && field.selectionEnd === end) this.#show(choices);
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
    const buttons = choices.map((choice, index) =>
      element(
        "button",
        { onclick: () => this.#choose(choice) },
        choice.label ?? (choice.text.trim() || "(nothing)"),
        element("kbd", {}, `Alt+${index + 1}`),
      ),
    );
    byId("choices").replaceChildren(...buttons);
    byId("choices").hidden = !choices.length;
  }
}
