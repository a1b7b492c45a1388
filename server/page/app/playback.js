import { byId } from "./dom.js";
import { within } from "./marks.js";

const MARGIN_SECONDS = 0.15;
const LONGEST_PAUSE_SECONDS = 1.5; // A longer one is skipped.
const LONGEST_CLIP_SECONDS = 60;
const CONTEXT_WORDS = 2;
const HIGHLIGHT_MS = 40;

/** Plays the stored audio of the text, and highlights each word as it is said. */
export class Playback {
  #fetchAudio;
  #marks;
  #transcript;
  /** The playback under way: its `audio`, its `button` and its current `word`. */
  #now = null;

  /** `fetchAudio(from, to)` gives a Blob. */
  constructor(fetchAudio, marks, transcript) {
    this.#fetchAudio = fetchAudio;
    this.#marks = marks;
    this.#transcript = transcript;
    byId("speed").addEventListener("change", () => this.#now && this.#setSpeed(this.#now.audio));
  }

  get playing() {
    return Boolean(this.#now);
  }

  /** Play the selection with the words beside it, or else the sentence at the caret, or stop. */
  play() {
    if (this.#now) return this.stop();
    const { selectionStart: start, selectionEnd: end } = byId("text");
    return this.#run("play", start < end ? this.#withContext({ start, end }) : this.#sentenceAt(start));
  }

  /** Play on from the caret, or from the top if it is at the end. Stopping selects the word that was reached. */
  readBack() {
    const [field, word] = [byId("text"), this.#now?.word];
    if (word) field.setSelectionRange(word.start, word.end);
    if (this.#now) return this.stop();
    const rest = within(this.#marks.words, { start: field.selectionStart, end: Infinity });
    return this.#run("read-back", rest.length ? rest : this.#marks.words);
  }

  stop() {
    if (!this.#now) return;
    const { audio, button } = this.#now;
    this.#now = null;
    audio.pause();
    byId(button).ariaPressed = false;
    this.#transcript.highlight(null);
  }

  /** A word that is played alone is hard to make out. A gap is played alone. */
  #withContext(span) {
    const words = within(this.#marks.words, span);
    if (!words.length || words.some((word) => word.gap)) return words;
    const before = this.#sentenceAt(span.start).filter((word) => word.end <= span.start);
    const after = this.#sentenceAt(span.end - 1).filter((word) => word.start >= span.end);
    return [...before.slice(-CONTEXT_WORDS), ...words, ...after.slice(0, CONTEXT_WORDS)];
  }

  #sentenceAt(caret) {
    const [{ words }, { value }] = [this.#marks, byId("text")];
    // The dot of "Rs. 500" ends no sentence.
    const begins = (at) =>
      /\n|[.?!।॥]["”’)]?\s+[^\s\d\p{Ll}]/u.test(value.slice(words[at - 1].start, words[at].start + 1));
    let first = Math.max(0, words.findLastIndex(({ start }) => start <= caret));
    let stop = first + 1;
    while (first > 0 && !begins(first)) first--;
    while (stop < words.length && !begins(stop)) stop++;
    return words.slice(first, stop);
  }

  async #run(button, words) {
    const clips = clipsOf(words);
    if (!clips.length) throw new Error("That text has no audio, since it was typed.");
    const now = (this.#now = { button, audio: new Audio(), word: null });
    byId(button).ariaPressed = true;
    const fetched = (clip) => clip && this.#fetchAudio(clip.from, clip.to).catch((error) => error);
    try {
      let coming = fetched(clips[0]);
      for (const [index, clip] of clips.entries()) {
        const blob = await coming;
        if (now !== this.#now) return;
        if (blob instanceof Error) throw blob;
        coming = fetched(clips[index + 1]);
        await this.#playClip(now, clip, blob);
      }
    } finally {
      if (now === this.#now) this.stop();
    }
  }

  async #playClip(now, { from, words }, blob) {
    const { audio } = now;
    audio.src = URL.createObjectURL(blob);
    this.#setSpeed(audio);
    const timer = setInterval(() => {
      now.word = words.findLast((word) => word.from <= from + audio.currentTime) ?? words[0];
      if (now === this.#now) this.#transcript.highlight(now.word);
    }, HIGHLIGHT_MS);
    try {
      await new Promise((resolve, reject) => {
        const fail = () => reject(new Error("The browser could not play the audio. Check the sound settings."));
        Object.assign(audio, { onended: resolve, onerror: fail, onpause: () => now !== this.#now && resolve() });
        audio.play().catch(() => (now === this.#now ? fail() : resolve()));
      });
    } finally {
      clearInterval(timer);
      URL.revokeObjectURL(audio.src);
    }
  }

  #setSpeed(audio) {
    audio.playbackRate = audio.defaultPlaybackRate = Number(byId("speed").value);
  }
}

/** Words that were said together, each group with the seconds `from` and `to` that hold them. */
function clipsOf(words) {
  const clips = [];
  for (const word of words.filter(({ from, to }) => from < to)) {
    const last = clips.at(-1);
    const isNext = last && last.words.at(-1).from <= word.from && word.from - last.to < LONGEST_PAUSE_SECONDS;
    const to = word.to + MARGIN_SECONDS;
    if (isNext && to - last.from < LONGEST_CLIP_SECONDS) {
      last.to = Math.max(last.to, to);
      last.words.push(word);
    } else clips.push({ from: isNext ? last.to : Math.max(0, word.from - MARGIN_SECONDS), to, words: [word] });
  }
  return clips.filter(({ from, to }) => from < to);
}
