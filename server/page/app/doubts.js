import { byId } from "./dom.js";

/** Steps through the gaps and the doubtful words, and plays their audio. */
export class Doubts {
  #editor;
  #spans;
  #sound = null;

  /** `spans()` gives them in order. */
  constructor(editor, spans) {
    this.#editor = editor;
    this.#spans = spans;
  }

  /** Select the next one after the caret, or else the first. */
  next() {
    const [field, spans] = [byId("text"), this.#spans()];
    const span = spans.find(({ start }) => start >= field.selectionEnd) ?? spans[0];
    if (!span) throw new Error("There is no gap or doubtful word.");
    field.focus({ preventScroll: true });
    field.setSelectionRange(span.start, span.end);
    // The field does not scroll, so the same place in the copy under it is brought into view.
    const lines = this.#editor.text.slice(0, span.start).split("\n");
    let before = lines.at(-1).length;
    for (const piece of byId("marks").children[lines.length - 1]?.childNodes ?? []) {
      if ((before -= piece.textContent.length) < 0) return piece.scrollIntoView?.({ block: "center" });
    }
  }

  /** Play the selection, or stop if it is playing. */
  async play() {
    if (this.#sound) return this.stop();
    const field = byId("text");
    if (field.selectionStart === field.selectionEnd) throw new Error("Select the text to play first.");
    const sound = (this.#sound = new AudioContext());
    try {
      const clip = await this.#editor.clip(() => ({ start: field.selectionStart, end: field.selectionEnd }));
      if (sound !== this.#sound) return;
      const source = new AudioBufferSourceNode(sound, { buffer: audioOf(clip) });
      source.onended = () => sound === this.#sound && this.stop();
      source.connect(sound.destination);
      source.start();
      byId("play").ariaPressed = true;
    } catch (error) {
      this.stop();
      throw error;
    }
  }

  stop() {
    this.#sound?.close();
    this.#sound = null;
    byId("play").ariaPressed = false;
  }
}

function audioOf({ pcm, sample_rate }) {
  const samples = new Int16Array(Uint8Array.from(atob(pcm), (byte) => byte.charCodeAt(0)).buffer);
  const audio = new AudioBuffer({ length: samples.length, sampleRate: sample_rate });
  audio.copyToChannel(Float32Array.from(samples, (sample) => sample / 32768), 0);
  return audio;
}
