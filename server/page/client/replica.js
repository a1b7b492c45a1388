import { applied, difference, growthOf } from "./text.js";

const [CONFIRMED, SHOWN] = [0, 1];

/**
 * The server's document, and the same with unconfirmed typing. Each place where they differ has a span in
 * both. Where the server rewrites text that was typed over, the typing wins.
 */
export class Replica {
  #texts;
  #diffs = [];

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
    return this.#diffs.map((diff) => diff[SHOWN]);
  }

  /** The next change that the server needs, in its own text. */
  get pending() {
    const [diff] = this.#diffs;
    return diff && { ...diff[CONFIRMED], text: this.#slice(diff, SHOWN) };
  }

  type(change) {
    this.#changeOne(SHOWN, change);
  }

  /** Apply the server's confirmation of a pending change. */
  confirm(change) {
    this.#changeOne(CONFIRMED, change);
  }

  /** Apply a change that the server made, and return its effect on the shown text, if any. */
  receive(change) {
    if (this.#diffs.some(([span]) => span.start < change.end && change.start < span.end)) {
      this.#changeOne(CONFIRMED, change);
      return null;
    }
    const start = this.shownAt(change.start);
    const shown = { start, end: start + change.end - change.start, text: change.text };
    for (const diff of this.#diffs.filter(([span]) => span.end > change.start)) {
      for (const span of diff) shift(span, growthOf(change));
    }
    this.#texts = [applied(change, this.confirmed), applied(shown, this.text)];
    return shown;
  }

  /** Convert an offset in the server's text to the shown text. It lands after any typing there. */
  shownAt(offset) {
    return (
      offset +
      offsetAfter(
        this.#diffs.findLast(([span]) => span.end <= offset),
        SHOWN,
      )
    );
  }

  #changeOne(side, change) {
    const other = 1 - side;
    const before = this.#diffs.filter((diff) => diff[side].end < change.start);
    const after = this.#diffs.filter((diff) => diff[side].start > change.end);
    const touched = this.#diffs.slice(before.length, this.#diffs.length - after.length);
    const start = Math.min(change.start, touched[0]?.[side].start ?? Infinity);
    const end = Math.max(change.end, touched.at(-1)?.[side].end ?? 0);
    const merged = [];
    merged[side] = { start, end: end + growthOf(change) };
    merged[other] = {
      start: start + offsetAfter(before.at(-1), other),
      end: end + offsetAfter(touched.at(-1) ?? before.at(-1), other),
    };
    for (const diff of after) shift(diff[side], growthOf(change));
    this.#texts[side] = applied(change, this.#texts[side]);
    this.#diffs = [...before, ...this.#narrowed(merged), ...after];
  }

  /** Trim what both texts share. The start goes first, so that typing stays after the confirmed part. */
  #narrowed(diff) {
    const [was, now] = [CONFIRMED, SHOWN].map((side) => this.#slice(diff, side));
    if (was === now) return [];
    const least = difference(was, now, now.startsWith(was) ? now.length : 0);
    return [
      diff.map(({ start, end }) => ({ start: start + least.start, end: end - (was.length - least.end) })),
    ];
  }

  #slice(diff, side) {
    return this.#texts[side].slice(diff[side].start, diff[side].end);
  }
}

/** How far one text's offsets are ahead of the other's, after this diff. */
function offsetAfter(diff, side) {
  return diff ? diff[side].end - diff[1 - side].end : 0;
}

function shift(span, by) {
  span.start += by;
  span.end += by;
}
