import { applied, difference, growthOf } from "./text.js";

const [CONFIRMED, SHOWN] = [0, 1];
const TWO_WORDS = /\S\s+\S/;
const LETTER = /[\p{L}\p{M}\p{N}]/u;

/**
 * The server's document, and the same with unconfirmed typing. Each place where they differ has a span in
 * both. Where the server rewrites text that was typed over, the typing wins.
 *
 * Typing that goes on in one place is one correction, however many edits it is saved in. Corrections are numbered.
 */
export class Replica {
  #texts;
  #diffs = [];
  /** The correction under way, in the shown text. */
  #span = null;
  #number = 0;
  #count = 0;
  #lastSaved = null;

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
    const diff = this.#oldest;
    return diff && { ...diff[CONFIRMED], text: this.#slice(diff, SHOWN) };
  }

  /** Whether the pending change belongs to the same correction as the last one that was saved. */
  get continues() {
    return this.#oldest?.number === this.#lastSaved;
  }

  get #oldest() {
    return this.#diffs.toSorted((one, other) => one.number - other.number)[0];
  }

  /** A change that stands `alone`, such as a paste, is a correction of its own. */
  type(change, { alone = false } = {}) {
    const [span, { text }] = [!alone && this.#span, this];
    const isOver = alone || change.text.includes("\n");
    const touches = span && change.start <= span.end && span.start <= change.end;
    if (touches && !TWO_WORDS.test(`${text.slice(change.start, span.start)} ${text.slice(span.end, change.end)}`))
      change = widened(change, span, text);
    else this.#number = ++this.#count;
    this.#number = this.#changeOne(SHOWN, change);
    this.#span = isOver ? null : { start: change.start, end: change.start + change.text.length };
  }

  /** What is typed next is another correction, wherever it is. */
  endCorrection() {
    this.#span = null;
  }

  /** Apply the server's confirmation of a pending change. */
  confirm(change) {
    this.#lastSaved = this.#changeOne(CONFIRMED, change);
  }

  /** Apply a change that the server made, and return its effect on the shown text, if any. */
  receive(change, { byOperator = false } = {}) {
    const rival = byOperator && this.#diffs.find((diff) => this.#sharesWord(diff, change));
    if (rival) {
      // Two people's letters would add up to a word that neither of them typed.
      this.#changeOne(CONFIRMED, widened(change, rival[CONFIRMED], this.confirmed));
      return null;
    }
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
    if (this.#span && shown.start < this.#span.end) {
      if (shown.end <= this.#span.start) shift(this.#span, growthOf(shown));
      else this.#span = null;
    }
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

  #sharesWord(diff, change) {
    const own = { ...diff[CONFIRMED], text: this.#slice(diff, SHOWN) };
    const respells = ({ start, end, text }) => {
      const letters = this.confirmed.slice(start, end) + text;
      return LETTER.test(letters) && letters === letters.trim();
    };
    const between = this.confirmed.slice(Math.min(own.end, change.end), Math.max(own.start, change.start));
    return !/\s/.test(between) && respells(own) && respells(change);
  }

  /** Returns the number of the correction that the change is part of. */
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
    const number = Math.min(...(touched.length ? touched.map((diff) => diff.number) : [this.#number]));
    this.#diffs = [...before, ...this.#narrowed(merged).map((diff) => Object.assign(diff, { number })), ...after];
    return number;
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

/** The same change, stated over a span as well. */
function widened(change, span, text) {
  const [start, end] = [Math.min(change.start, span.start), Math.max(change.end, span.end)];
  return { start, end, text: text.slice(start, change.start) + change.text + text.slice(change.end, end) };
}

function shift(span, by) {
  span.start += by;
  span.end += by;
}
