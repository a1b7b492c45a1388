import { Emitter } from "../client/emitter.js";
import { growthOf, moved } from "../client/text.js";

const FLAG_DELAY_MS = 250;
const RETRY_MS = 3000;
const FLAG_MARGIN = 80; // So that no number of several words is cut in two.
const MOST_AT_ONCE = 20_000;

/** What is known about the editor's text, as sorted spans that follow its changes. */
export class Marks extends Emitter {
  /** Each has the seconds `from` and `to` at which it was said, and may be `doubtful` or a `gap`. */
  words = [];
  checked = [];
  /** Numbers, negations, opposites and blanks. The server finds them, since it knows the languages. */
  flags = [];

  #editor;
  #findFlags;
  /** The span whose flags are not known, and the one whose flags are being fetched. */
  #unflagged = null;
  #asked = null;
  #flagging = Promise.resolve();
  #timer = null;

  constructor(editor, findFlags) {
    super();
    this.#editor = editor;
    this.#findFlags = findFlags;
    editor.on("change", (change) => this.#follow(change));
    editor.on("words", (words) => {
      if (words.length) this.words = replaced(this.words, { start: words[0].start, end: words.at(-1).end }, words);
    });
    editor.on("doubts", (words) => {
      for (const word of words) for (const known of within(this.words, word)) known.doubtful = true;
    });
    editor.on("reviewed", ({ start, end, checked }) => {
      const rest = this.checked.flatMap((span) => outside(span, { start, end }));
      this.checked = (checked ? [...rest, { start, end }] : rest).sort(byStart);
    });
  }

  /** What the operator should check in a span. Each has a `style`. */
  toCheck(span) {
    const doubts = within(this.words, span)
      .filter((word) => word.doubtful)
      .map((word) => (word.gap ? { ...word, style: "gap" } : { ...this.#bare(word), style: "doubtful" }));
    const gaps = doubts.filter((doubt) => doubt.gap);
    const flags = within(this.flags, span).filter((flag) => !within(gaps, flag).length);
    return [...flags, ...doubts].sort((one, other) => byStart(one, other) || other.end - one.end);
  }

  /**
   * What the operator steps through. Neighbouring doubtful words are one stop. A sure number or negation is a
   * stop of its own, so that typing over the words beside it leaves it whole.
   */
  stops() {
    const { text } = this.#editor;
    const spans = this.toCheck({ start: 0, end: text.length });
    const whole = joined(
      spans.map(({ start, end, style }) => ({ start, end, gap: style === "gap", doubtful: style === "doubtful" })),
      (last, next) => next.start < last.end,
    );
    return joined(whole, (last, next) => last.doubtful && next.doubtful && /^[ -]$/.test(text.slice(last.end, next.start)));
  }

  /** Resolves once the flags are up to date. */
  flagged() {
    const result = this.#flagging.then(() => this.#fetchFlags());
    this.#flagging = result.catch(() => this.#flagSoon(RETRY_MS));
    return result;
  }

  /** A word without the punctuation around it, which typing over it should keep. */
  #bare({ start, end }) {
    const found = this.#editor.text.slice(start, end).match(/[\p{L}\p{N}](.*[\p{L}\p{M}\p{N}\u200c\u200d])?/su);
    return found ? { start: start + found.index, end: start + found.index + found[0].length } : { start, end };
  }

  #follow(change) {
    this.words = following(this.words, change);
    this.flags = following(this.flags, change);
    const written = { start: change.start, end: change.start + change.text.length };
    const shifted = (span) => span && { start: moved(span.start, change), end: moved(span.end, change) };
    // As on the server, a word that has changed since the check is not checked.
    const words = change.text.trim() || change.start < change.end ? this.#wholeWords(written, change.text) : written;
    this.checked = this.checked.map(shifted).flatMap((span) => outside(span, words));
    if (this.#asked && change.start < this.#asked.end) {
      this.#unflagged = union(this.#unflagged, this.#asked);
      this.#asked = null;
    }
    this.#unflagged = union(shifted(this.#unflagged), written);
    this.#flagSoon(FLAG_DELAY_MS);
  }

  #wholeWords({ start, end }, written = "") {
    const { text } = this.#editor;
    if (!/^\s/.test(written)) while (start > 0 && /\S/.test(text[start - 1])) start--;
    if (!/\s$/.test(written)) while (end < text.length && /\S/.test(text[end])) end++;
    return { start, end };
  }

  #flagSoon(delay) {
    this.#timer ??= setTimeout(() => {
      this.#timer = null;
      this.flagged().catch(() => {});
    }, delay);
  }

  async #fetchFlags() {
    while (this.#unflagged) {
      const { text } = this.#editor;
      const { start, end } = this.#unflagged;
      const widened = (margin) =>
        this.#wholeWords({
          start: Math.max(0, start - margin),
          end: Math.min(text.length, Math.min(end, start + MOST_AT_ONCE) + margin),
        });
      const [span, context] = [widened(FLAG_MARGIN), widened(2 * FLAG_MARGIN)];
      this.#asked = span;
      this.#unflagged = span.end < end ? { start: span.end, end } : null;
      const found = await this.#findFlags(text.slice(context.start, context.end)).catch((error) => {
        this.#unflagged = union(this.#unflagged, this.#asked);
        throw error;
      });
      if (!this.#asked) continue; // The text has changed meanwhile.
      this.#asked = null;
      const flags = found.map((flag) => ({
        start: context.start + flag.start,
        end: context.start + flag.end,
        style: flag.kind,
      }));
      this.flags = replaced(this.flags, span, within(flags, span).sort(byStart));
      this.emit("update");
    }
  }
}

export function within(spans, { start, end }) {
  return spans.filter((span) => span.start < end && start < span.end);
}

const byStart = (one, other) => one.start - other.start;

function union(one, other) {
  return one && other ? { start: Math.min(one.start, other.start), end: Math.max(one.end, other.end) } : (one ?? other);
}

function joined(spans, belongTogether) {
  const result = [];
  for (const span of spans) {
    const last = result.at(-1);
    if (last && belongTogether(last, span)) Object.assign(last, union(last, span), span.doubtful && { doubtful: true });
    else result.push(span);
  }
  return result;
}

function replaced(spans, { start, end }, others) {
  return spans.filter((span) => span.end <= start).concat(others, spans.filter((span) => span.start >= end));
}

/** Drops the spans that a change touches. The others are moved in place, so whoever holds one sees it move. */
function following(spans, change) {
  const kept = spans.filter((span) => span.end <= change.start || change.end <= span.start);
  for (const span of kept.filter((span) => change.end <= span.start)) {
    span.start += growthOf(change);
    span.end += growthOf(change);
  }
  return kept;
}

/** What is left of a span on each side of another. */
function outside(span, other) {
  const before = { start: span.start, end: Math.min(span.end, other.start) };
  const after = { start: Math.max(span.start, other.end), end: span.end };
  return [before, after].filter((part) => part.start < part.end);
}
