import { Emitter } from "./emitter.js";
import { Preroll } from "./preroll.js";

const LONGEST_TAIL_SECONDS = 3; // A microphone that has stalled never sends its tail.
// Filters that suit a call take the edges off words.
const UNFILTERED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const MICROPHONE_FAULTS = {
  NotAllowedError: "The browser may not use the microphone. Allow it, at the left of the address bar.",
  NotFoundError: "There is no microphone. Plug one in, and try again.",
  NotReadableError: "The microphone does not open. Close any program that holds it, and try again.",
};

const WORKLET = `registerProcessor("blocks", class extends AudioWorkletProcessor {
  block = new Int16Array(Math.round(sampleRate / 20));
  filled = 0;
  process([[samples = []]]) {
    for (const sample of samples) {
      this.block[this.filled++] = Math.max(-32768, Math.min(32767, Math.round(sample * 32768)));
      if (this.filled === this.block.length) {
        this.port.postMessage(this.block);
        this.filled = 0;
      }
    }
    return true;
  }
});`;

/** The device stays open between presses, so that a first word is whole. Unsent audio is discarded. */
export class Microphone extends Emitter {
  /** "closed", "opening", "ready" or "talking". */
  state = "closed";

  #context = new AudioContext();
  #worklet = null;
  #stream = null;
  #source = null;
  #opening = null;
  #preroll = null;
  #flowing = false;

  /** Why this page can have no microphone, or else "". */
  static get unavailable() {
    return isSecureContext
      ? ""
      : "A browser gives the microphone only to a page on https:// or on its own machine. " +
          "Start the server with --tls-cert and --tls-key, and open it with https://.";
  }

  /** Give this to the dictation as its `sample_rate`. */
  get sampleRate() {
    return this.#context.sampleRate;
  }

  async open(dictation) {
    if (Microphone.unavailable) throw new Error(Microphone.unavailable);
    if (this.state === "closed") {
      this.#preroll = new Preroll(this.sampleRate, dictation);
      this.#opening = this.#capture(this.#preroll);
      this.#updateState();
    }
    await this.#opening;
  }

  hold() {
    this.#guarded(() => this.#preroll?.press());
  }

  /** Resolves once the end of the last word has been sent. */
  async release() {
    this.#preroll?.release();
    if (!this.#flowing) this.#preroll?.shut();
    if (this.state !== "talking") return;
    let remove, timer;
    await new Promise((resolve) => {
      remove = this.on("state", resolve);
      timer = setTimeout(resolve, 1000 * LONGEST_TAIL_SECONDS);
    });
    remove();
    clearTimeout(timer);
  }

  close() {
    this.#preroll?.shut();
    this.#source?.disconnect();
    this.#stream?.getTracks().forEach((track) => track.stop());
    this.#preroll = this.#source = this.#stream = null;
    this.#flowing = false;
    this.#updateState();
  }

  async #capture(preroll) {
    try {
      const node = await (this.#worklet ??= this.#loadWorklet());
      const stream = await navigator.mediaDevices.getUserMedia({ audio: UNFILTERED });
      if (preroll !== this.#preroll) return stream.getTracks().forEach((track) => track.stop());
      this.#stream = stream;
      stream.getTracks()[0].onended = () =>
        this.#fail("The microphone was unplugged or taken away. Check it.");
      this.#source = this.#context.createMediaStreamSource(stream);
      this.#source.connect(node);
      this.#context.resume();
    } catch (error) {
      this.close();
      throw new Error(MICROPHONE_FAULTS[error.name] ?? `The microphone does not open: ${error.message}`);
    }
  }

  async #loadWorklet() {
    await this.#context.audioWorklet.addModule(
      URL.createObjectURL(new Blob([WORKLET], { type: "text/javascript" })),
    );
    const mono = { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" };
    const node = new AudioWorkletNode(this.#context, "blocks", mono);
    node.port.onmessage = ({ data }) => this.#source && this.#handleBlock(data);
    return node;
  }

  #handleBlock(block) {
    this.#flowing = true;
    this.#guarded(() => this.#preroll.push(block));
    this.emit("level", block.reduce((peak, sample) => Math.max(peak, Math.abs(sample)), 0) / 32768);
  }

  #guarded(sending) {
    try {
      sending();
      this.#updateState();
    } catch (error) {
      this.#fail(error.message);
    }
  }

  #fail(message) {
    this.close();
    this.emit("trouble", message);
  }

  #updateState() {
    const open = this.#preroll?.passing ? "talking" : "ready";
    const state = this.#preroll ? (this.#flowing ? open : "opening") : "closed";
    if (state !== this.state) this.emit("state", (this.state = state));
  }
}
