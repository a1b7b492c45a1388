// People begin a word as they press, and let go before its end.
const LEAD_SECONDS = 0.5;
const TAIL_SECONDS = 0.5;

/** Passes audio on while the key is held, with a little from before and after. Time is counted in samples. */
export class Preroll {
  #rate;
  #sink;
  #lead = [];
  #left = 0;

  /** `sink` has `sendAudio` and `pause`. */
  constructor(rate, sink) {
    this.#rate = rate;
    this.#sink = sink;
  }

  get passing() {
    return this.#left > 0;
  }

  push(block) {
    if (this.passing) {
      this.#sink.sendAudio(block);
      if (this.#left <= block.length) this.shut();
      else this.#left -= block.length;
    } else {
      this.#lead.push(block);
      while ((this.#lead.length - 1) * block.length >= LEAD_SECONDS * this.#rate) this.#lead.shift();
    }
  }

  press() {
    this.#left = Infinity;
    for (const block of this.#lead.splice(0)) this.#sink.sendAudio(block);
  }

  release() {
    this.#left = Math.min(this.#left, TAIL_SECONDS * this.#rate);
  }

  /** Stop passing audio at once, without the tail. */
  shut() {
    if (this.passing) this.#sink.pause();
    this.#left = 0;
    this.#lead = [];
  }
}
