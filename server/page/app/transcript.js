import { growthOf } from "../client/text.js";
import { byId, eachFrame, setText } from "./dom.js";
import { paint } from "./paint.js";

const NEAR_END_PIXELS = 60;
const TAGS = { heading: "heading", certificate: "certificate" }; // These are printed with no label.

/**
 * Draws the marks and the provisional words under the editor's field, and keeps the newest words in view.
 * Returns a function that gives the spans of the doubtful words and the gaps, in order.
 */
export function showTranscript(editor) {
  const [scroller, field] = [byId("scroller"), byId("text")];
  let doubts = [];
  let checked = [];
  let follows = true;

  editor.on("change", (change) => {
    doubts = doubts.filter((span) => !overlap(span, change)).map((span) => shifted(span, change));
    checked = checked.flatMap((span) => around(span, change));
  });
  editor.on("words", (words) => {
    const whole = { start: words[0]?.start, end: words.at(-1)?.end };
    const doubted = words
      .filter((word) => word.doubtful)
      .map(({ start, end, gap }) => ({ start, end, style: gap ? "gap" : "doubtful" }));
    doubts = [...doubts.filter((span) => !overlap(span, whole)), ...doubted];
  });
  editor.on("reviewed", (span) => {
    checked = [...checked.filter((old) => old.start < span.start || old.end > span.end), span];
  });

  scroller.addEventListener("scroll", () => {
    follows = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END_PIXELS;
  });
  editor.on("update", eachFrame(draw));
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || event.isComposing) return;
    field.setSelectionRange(field.textLength, field.textLength);
    scroller.scrollTop = scroller.scrollHeight;
  });

  return () => doubts.toSorted((one, other) => one.start - other.start);

  function draw() {
    const { text, provisional, unsaved } = editor;
    const styled = (spans, style) => spans.map((span) => ({ ...span, style }));
    const coming = { start: text.length, end: text.length + provisional.length };
    const spans = [
      ...styled(checked, "checked"),
      ...doubts,
      ...styled(unsaved, "unsaved"),
      ...styled([coming], "provisional"),
    ];
    const margins = editor.paragraphs.map(({ start, kind, label }) => ({ start, text: label || TAGS[kind] || "" }));
    paint(byId("marks"), field.value + provisional, spans, margins);
    field.scrollTop = 0; // It scrolls by itself when it outgrows the copy, which sets its height.
    const corrects = editor.typing && field.selectionEnd < text.length;
    if (follows && !corrects) scroller.scrollTop = scroller.scrollHeight;
    setText("saving", unsaved.length ? (editor.refusal ? "Not saved" : "Saving…") : "");
  }
}

function overlap(one, other) {
  return one.start < other.end && other.start < one.end;
}

/** Where a span is after a change that lies outside it. */
function shifted(span, change) {
  const by = change.end <= span.start ? growthOf(change) : 0;
  return { ...span, start: span.start + by, end: span.end + by };
}

/** What a change leaves of a span. */
function around(span, change) {
  const before = { start: span.start, end: Math.min(span.end, change.start) };
  const after = {
    start: Math.max(span.start, change.end) + growthOf(change),
    end: span.end + growthOf(change),
  };
  return [before, after].filter((part) => part.start < part.end);
}
