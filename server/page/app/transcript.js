import { byId, eachFrame, setText } from "./dom.js";
import { within } from "./marks.js";
import { paint } from "./paint.js";

const NEAR_END_PIXELS = 60;
const DRAWN_MARGIN = 3000; // Marks are drawn only this many characters around the view, which keeps a long text quick.
const TAGS = { heading: "heading", certificate: "certificate" }; // These are printed with no label.

/** Draws the marks and the provisional words under the editor's field, and keeps the newest words in view. */
export class Transcript {
  #editor;
  #marks;
  #playing = null;
  #follows = true;
  #redraw = eachFrame(() => this.#draw());

  constructor(editor, marks) {
    this.#editor = editor;
    this.#marks = marks;
    const [scroller, field] = [byId("scroller"), byId("text")];
    scroller.addEventListener("scroll", () => {
      this.#follows = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END_PIXELS;
      this.#redraw();
    });
    editor.on("update", this.#redraw);
    marks.on("update", this.#redraw);
    field.addEventListener("keydown", (event) => {
      if (event.key !== "Escape" || event.isComposing) return;
      field.setSelectionRange(field.textLength, field.textLength);
      scroller.scrollTop = scroller.scrollHeight;
    });
  }

  /** Highlight the word that is being played, or with null none. */
  highlight(word) {
    if (word === this.#playing) return;
    this.#playing = word;
    if (word) this.reveal(word.start);
    this.#redraw();
  }

  /** The field does not scroll, so the same place in the copy under it is brought into view. */
  reveal(offset) {
    const lines = this.#editor.text.slice(0, offset).split("\n");
    const line = byId("marks").children[lines.length - 1];
    if (!line) return;
    const nodes = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
    let column = lines.at(-1).length;
    while (nodes.nextNode() && column >= nodes.currentNode.length) column -= nodes.currentNode.length;
    const range = new Range();
    range.selectNodeContents(nodes.currentNode);
    if (column < nodes.currentNode.length) range.setStart(nodes.currentNode, column);
    const [place] = range.getClientRects();
    const view = byId("scroller").getBoundingClientRect();
    if (!place || (view.top <= place.top && place.bottom + place.height <= view.bottom)) return;
    this.#follows = false;
    byId("scroller").scrollTop += place.top - view.top - view.height / 3;
  }

  #draw() {
    const [editor, scroller, field] = [this.#editor, byId("scroller"), byId("text")];
    const { text, provisional, unsaved } = editor;
    const corrects = editor.typing && field.selectionEnd < text.length;
    const follows = this.#follows && !corrects && !this.#playing;
    const middle = follows ? text.length : this.#offsetInView();
    const drawn = { start: middle - DRAWN_MARGIN, end: middle + DRAWN_MARGIN };
    const styled = (spans, style) => spans.map((span) => ({ ...span, style }));
    const spans = [
      ...styled(within(this.#marks.checked, drawn), "checked"),
      ...this.#marks.toCheck(drawn),
      ...styled(unsaved, "unsaved"),
      ...styled(this.#playing ? [this.#playing] : [], "playing"),
      ...styled([{ start: text.length, end: text.length + provisional.length }], "provisional"),
    ];
    const margins = editor.paragraphs.map(({ start, kind, label }) => ({ start, text: label || TAGS[kind] || "" }));
    paint(byId("marks"), field.value + provisional, spans, margins);
    field.scrollTop = 0; // It scrolls by itself when it outgrows the copy, which sets its height.
    if (follows) scroller.scrollTop = scroller.scrollHeight;
    setText("saving", unsaved.length ? (editor.refusal ? "Not saved" : "Saving…") : "");
  }

  /** Roughly where in the text the middle of the view is. */
  #offsetInView() {
    const middle = byId("scroller").scrollTop + byId("scroller").clientHeight / 2;
    let [block, offset] = [byId("marks").firstChild, 0];
    for (const line of this.#editor.text.split("\n")) {
      if (!block) break;
      const share = (middle - block.offsetTop) / block.offsetHeight;
      if (share < 1) return offset + Math.max(0, Math.round(share * line.length));
      [block, offset] = [block.nextSibling, offset + line.length + 1];
    }
    return offset;
  }
}
