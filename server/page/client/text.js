// The protocol counts code points, and JavaScript counts UTF-16 units. A change is {start, end, text}, in units.

const PAIR = /[\ud800-\udbff][\udc00-\udfff]/g;
const CONTINUES_GRAPHEME = /[\p{M}\u200c\u200d\udc00-\udfff]/u;
// A letter after one of these viramas forms a conjunct, which Unicode counts as one grapheme.
const CONJUNCT = /^[\u094d\u09cd\u0acd\u0b4d\u0c4d\u0d4d]\p{L}/u;

/** Converts offsets in one text, in both directions. */
export function offsetsIn(text) {
  const pairs = Array.from(text.matchAll(PAIR), (found) => found.index);
  return {
    units: (points) => points + 1 + pairs.findLastIndex((at, before) => at - before < points),
    points: (units) => units - 1 - pairs.findLastIndex((at) => at < units),
  };
}

/** What a `final` or an `edit` does to the text before it. */
export function changeOf(event, text) {
  if (event.type === "final") return { start: text.length, end: text.length, text: event.text };
  const { units } = offsetsIn(text);
  return { start: units(event.start), end: units(event.end), text: event.text };
}

export function applied(change, text) {
  return text.slice(0, change.start) + change.text + text.slice(change.end);
}

export function growthOf(change) {
  return change.text.length - (change.end - change.start);
}

/** Where an offset is afterwards. At an insertion, it stays before the new text. */
export function moved(offset, change) {
  return offset <= change.start ? offset : Math.max(offset, change.end) + growthOf(change);
}

function splitsGrapheme(text, at) {
  return CONTINUES_GRAPHEME.test(text.charAt(at)) || CONJUNCT.test(text.charAt(at - 1) + text.charAt(at));
}

/** The smallest change from `was` to `now` that splits no grapheme. It reaches `caret` in `now`. */
export function difference(was, now, caret = 0) {
  const shorter = Math.min(was.length, now.length);
  let head = 0;
  let tail = 0;
  while (tail < Math.min(shorter, now.length - caret) && was.at(-1 - tail) === now.at(-1 - tail)) tail++;
  while (tail && splitsGrapheme(now, now.length - tail)) tail--;
  while (head < shorter - tail && was[head] === now[head]) head++;
  while (head && (splitsGrapheme(was, head) || splitsGrapheme(now, head))) head--;
  return { start: head, end: was.length - tail, text: now.slice(head, now.length - tail) };
}
