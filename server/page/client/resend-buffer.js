const NUMBER_BYTES = 8;
const MOST_SAMPLES = 2 ** 16;

/** Audio and messages that the server has not confirmed yet, each with its position in the audio. */
export class ResendBuffer {
  position = 0;
  sentTo = 0;
  #stored = 0;
  #sent = [];
  #unsent = [];

  get unstored() {
    return this.position - this.#stored;
  }

  get unanswered() {
    return this.#items.map((item) => item.message?.ref).filter(Boolean);
  }

  /** The latest one. */
  get unansweredSwitch() {
    return this.#items.findLast((item) => item.message?.type === "switch")?.message;
  }

  addAudio(samples) {
    for (let at = 0; at < samples.length; at += MOST_SAMPLES) {
      const piece = samples.subarray(at, at + MOST_SAMPLES);
      const frame = new DataView(new ArrayBuffer(NUMBER_BYTES + 2 * piece.length));
      frame.setBigUint64(0, BigInt(this.position), true);
      piece.forEach((sample, index) => frame.setInt16(NUMBER_BYTES + 2 * index, sample, true));
      this.#unsent.push({ start: this.position, end: (this.position += piece.length), frame: frame.buffer });
    }
  }

  add(message) {
    this.#unsent.push({ end: this.position, message, frame: JSON.stringify(message) });
  }

  takeFrames() {
    const items = this.#unsent.splice(0);
    for (const item of items) this.#sent.push(item);
    if (items.length) this.sentTo = Math.max(this.sentTo, items.at(-1).end);
    return items.map((item) => item.frame);
  }

  acknowledge(position) {
    this.#stored = Math.max(this.#stored, Math.min(position, this.position));
    this.#sent = this.#sent.filter((item) => item.message || item.end > this.#stored);
    this.#dropPausesBefore(this.#stored);
  }

  answered(ref) {
    this.#keep((item) => item.message?.ref !== ref);
  }

  /** Queue again what the server lacks. It has the audio before `position`, though perhaps not on disk. */
  rewind(position) {
    const hasArrived = (item) => !item.message && item.end <= position;
    const items = this.#items;
    [this.#sent, this.#unsent] = [items.filter(hasArrived), items.filter((item) => !hasArrived(item))];
    this.#dropPausesBefore(Math.min(position, this.position));
  }

  /** Number the audio afresh. Only operations are kept. */
  restart(position) {
    this.#keep((item) => item.message?.ref);
    for (const item of this.#items) item.end = position;
    this.position = this.sentTo = this.#stored = position;
  }

  /** The audio that has not been acknowledged, as a WAV file. */
  wav(rate) {
    const pieces = this.#items
      .filter((item) => !item.message)
      .map((item) => item.frame.slice(NUMBER_BYTES + 2 * Math.max(0, this.#stored - item.start)));
    const audio = new Blob(pieces);
    const [long, short] = [Uint32Array, Uint16Array].map(
      (kind) =>
        (...numbers) =>
          new kind(numbers),
    );
    const format = [long(16), short(1, 1), long(rate, 2 * rate), short(2, 16)];
    const parts = ["RIFF", long(36 + audio.size), "WAVEfmt ", ...format, "data", long(audio.size), audio];
    return new Blob(parts, { type: "audio/wav" });
  }

  get #items() {
    return [...this.#sent, ...this.#unsent];
  }

  /** Resending a pause after later audio has arrived would cut an utterance in two. */
  #dropPausesBefore(position) {
    this.#keep((item) => item.message?.type !== "pause" || item.end >= position);
  }

  #keep(wanted) {
    this.#sent = this.#sent.filter(wanted);
    this.#unsent = this.#unsent.filter(wanted);
  }
}
