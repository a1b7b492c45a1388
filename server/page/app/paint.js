import { element } from "./dom.js";

const paintedAs = new WeakMap();

/**
 * Draw text as one block a line, and redraw only the lines that changed. Each span has `start`, `end` and a
 * `style`, and may have a `note` of {text, style} to stand after it. Spans may overlap. Each of `margins` has a
 * `text` to stand beside the line that holds its `start`.
 */
export function paint(container, text, spans, margins = []) {
  const beside = margins.toReversed();
  const waiting = spans.toSorted((one, other) => one.start - other.start).reverse();
  const lines = text.split("\n");
  keepLastLines(container, lines);
  let block = container.firstChild;
  let open = [];
  let start = 0;
  for (const line of lines) {
    const end = start + line.length;
    open = open.filter((span) => span.end >= start);
    while (waiting.at(-1)?.start <= end) open.push(waiting.pop());
    const own = open.map((span) => ({
      ...span,
      start: Math.max(0, span.start - start),
      end: Math.min(span.end - start, line.length + 1),
    }));
    const [marks, painted] = [own.length ? JSON.stringify(own) : "", paintedAs.get(block)];
    if (painted?.line !== line || painted.marks !== marks) {
      block.replaceChildren(piecesOf(line, own));
      paintedAs.set(block, { line, marks });
    }
    let margin = "";
    while (beside.at(-1)?.start <= end) margin = beside.pop().text;
    if (margin !== (block.dataset.margin ?? "")) block.dataset.margin = margin;
    block = block.nextSibling;
    start = end + 1;
  }
}

/** Add or remove blocks where the text first differs, so that the lines after a new break need no drawing. */
function keepLastLines(container, lines) {
  const extra = container.childElementCount - lines.length;
  if (!extra) return;
  const blocks = [...container.children];
  const differs = blocks.findIndex((block, index) => paintedAs.get(block).line !== lines[index]);
  for (const block of extra > 0 ? blocks.slice(differs, differs + extra) : []) block.remove();
  for (let added = 0; added < -extra; added++)
    container.insertBefore(element("div", { className: "line" }), blocks[differs] ?? null);
}

/** `spans` are in the order of their starts. */
function piecesOf(line, spans) {
  const edges = spans.flatMap((span) => [span.start, Math.min(span.end, line.length)]);
  const cuts = [...new Set([0, line.length, ...edges])].sort((one, other) => one - other);
  const pieces = new DocumentFragment();
  let open = [];
  let next = 0;
  cuts.forEach((cut, index) => {
    while (spans[next]?.start <= cut) open.push(spans[next++]);
    for (const { note } of open.filter((span) => span.note && span.end === cut)) {
      pieces.append(element("span", { className: note.style }, note.text));
    }
    open = open.filter((span) => span.end > cut);
    const piece = line.slice(cut, cuts[index + 1]);
    const className = open.map((span) => span.style).join(" ");
    if (piece) pieces.append(className ? element("span", { className }, piece) : piece);
  });
  return pieces;
}
