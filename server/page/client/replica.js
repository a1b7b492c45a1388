import { applied, difference, growthOf } from "./text.js";

const [CONFIRMED, SHOWN] = [0, 1];

/**
 * The server's document, and the same with unconfirmed typing. They differ only in the gaps, each of which has
 * a span in both. Where a rewrite crosses the typing, the typing wins.
 */
export class Replica {
  #texts;
  #gaps = [];

  constructor(text = "") {
    this.#texts = [text, text];
  }

  get confirmed() {
    return this.#texts[CONFIRMED];
  }

  get text() {
    return this.#texts[SHOWN];
  }

  get unconfirmed() {
    return this.#gaps.map((gap) => gap[SHOWN]);
  }

  /** The next change that the server needs, in its own text. */
  get pending() {
    const [gap] = this.#gaps;
    return gap && { ...gap[CONFIRMED], text: this.#slice(gap, SHOWN) };
  }

  type(change) {
    this.#changeOne(SHOWN, change);
  }

  /** The server's answer to a change that was pending. */
  confirm(change) {
    this.#changeOne(CONFIRMED, change);
  }

  /** A change of the server's own. Returns what it does to the shown text, if anything. */
  receive(change) {
    if (this.#gaps.some(([span]) => span.start < change.end && change.start < span.end)) {
      this.#changeOne(CONFIRMED, change);
      return null;
    }
    const start = this.shownAt(change.start);
    const shown = { start, end: start + change.end - change.start, text: change.text };
    for (const gap of this.#gaps.filter(([span]) => span.end > change.start)) {
      for (const span of gap) shift(span, growthOf(change));
    }
    this.#texts = [applied(change, this.confirmed), applied(shown, this.text)];
    return shown;
  }

  /** An offset of the server's, in the shown text. It comes after what was typed at that place. */
  shownAt(offset) {
    return (
      offset +
      lead(
        this.#gaps.findLast(([span]) => span.end <= offset),
        SHOWN,
      )
    );
  }

  #changeOne(side, change) {
    const other = 1 - side;
    const before = this.#gaps.filter((gap) => gap[side].end < change.start);
    const after = this.#gaps.filter((gap) => gap[side].start > change.end);
    const touched = this.#gaps.slice(before.length, this.#gaps.length - after.length);
    const start = Math.min(change.start, touched[0]?.[side].start ?? Infinity);
    const end = Math.max(change.end, touched.at(-1)?.[side].end ?? 0);
    const merged = [];
    merged[side] = { start, end: end + growthOf(change) };
    merged[other] = {
      start: start + lead(before.at(-1), other),
      end: end + lead(touched.at(-1) ?? before.at(-1), other),
    };
    for (const gap of after) shift(gap[side], growthOf(change));
    this.#texts[side] = applied(change, this.#texts[side]);
    this.#gaps = [...before, ...this.#narrowed(merged), ...after];
  }

  /** What is equal at its start goes first, so that typing stays after the part that was confirmed. */
  #narrowed(gap) {
    const [was, now] = [CONFIRMED, SHOWN].map((side) => this.#slice(gap, side));
    if (was === now) return [];
    const least = difference(was, now, now.startsWith(was) ? now.length : 0);
    return [
      gap.map(({ start, end }) => ({ start: start + least.start, end: end - (was.length - least.end) })),
    ];
  }

  #slice(gap, side) {
    return this.#texts[side].slice(gap[side].start, gap[side].end);
  }
}

/** How far one text's offsets are ahead of the other's, after this gap. */
function lead(gap, side) {
  return gap ? gap[side].end - gap[1 - side].end : 0;
}

function shift(span, by) {
  span.start += by;
  span.end += by;
}
