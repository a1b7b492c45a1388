import { byId, setText } from "./dom.js";

const [HOLD_KEY, LATCH_KEY] = ["F9", "F8"];
const BUTTON_KEYS = [" ", "Enter"];
const METER_DECIBELS = 60;
const SILENT_LEVEL = 0.001;
const SILENT_MS = 4000;
const NO_SOUND = "The microphone hears nothing. Check that it is not muted, and that it is the right one.";
const STALLED = "The browser gets no audio, so nothing is recorded. Check the system's sound settings.";

/** The two ways to record: while a button or a key is held, or until the latch is pressed again. */
export class PushToTalk {
  #microphone;
  #dictation;
  /** The keys, pointer and latch that are held. It records while there is any. */
  #holders = new Set();
  #heardAt = 0;

  constructor(microphone, dictation) {
    this.#microphone = microphone;
    this.#dictation = dictation;
    this.#listen();
    microphone.on("level", (level) => this.#meter(level));
    microphone.on("trouble", (message) => this.#fail(message));
    microphone.on("state", (state) => {
      byId("hold").classList.toggle("recording", state === "talking");
      byId("level").value = 0;
      this.#heardAt = performance.now();
    });
  }

  /** A stored dictation may be opened only to be corrected. Then a fault is told at the first try to record. */
  async open({ quietly = false } = {}) {
    setText("microphone-alert", "");
    await this.#microphone.open(this.#dictation).catch((error) => {
      if (!quietly || this.#holders.size) this.#fail(error.message);
    });
    setTimeout(() => this.#microphone.state === "opening" && setText("microphone-alert", STALLED), SILENT_MS);
  }

  /** Close the microphone once the end of the last word has been sent. */
  async close() {
    this.#letGo();
    await this.#microphone.release();
    this.#microphone.close();
  }

  #listen() {
    const [hold, latch] = [byId("hold"), byId("latch")];
    const toggle = () => this.#set("latch", !this.#holders.has("latch"));
    for (const button of [hold, latch]) {
      button.addEventListener("mousedown", (event) => event.preventDefault()); // The caret stays in the text.
    }
    latch.addEventListener("click", toggle);
    hold.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      hold.setPointerCapture(event.pointerId);
      this.#set("pointer", true);
    });
    hold.addEventListener("lostpointercapture", () => this.#set("pointer", false));
    hold.addEventListener("contextmenu", (event) => event.preventDefault()); // A long touch.
    addEventListener("keydown", (event) => {
      const holds = event.code === HOLD_KEY || (event.target === hold && BUTTON_KEYS.includes(event.key));
      if (!holds && event.code !== LATCH_KEY) return;
      event.preventDefault();
      if (event.repeat) return;
      if (holds) this.#set(event.code, true);
      else toggle();
    });
    addEventListener("keyup", (event) => this.#set(event.code, false));
    // Another window gets the key's release.
    addEventListener("blur", () =>
      this.#holders.forEach((each) => each !== "latch" && this.#set(each, false)),
    );
  }

  #set(holder, holds) {
    if (holds === this.#holders.has(holder) || (holds && byId("talk").hidden)) return;
    this.#holders[holds ? "add" : "delete"](holder);
    byId("latch").ariaPressed = this.#holders.has("latch");
    if (holds && this.#microphone.state === "closed") this.open();
    if (this.#holders.size) this.#microphone.hold();
    else this.#microphone.release();
  }

  #letGo() {
    this.#holders.clear();
    byId("latch").ariaPressed = false;
  }

  #fail(message) {
    this.#letGo();
    setText("microphone-alert", message);
  }

  #meter(level) {
    if (this.#microphone.state === "closed") return;
    byId("level").value = Math.max(0, 1 + (20 * Math.log10(level)) / METER_DECIBELS);
    if (level > SILENT_LEVEL || this.#microphone.state !== "talking") this.#heardAt = performance.now();
    setText("microphone-alert", performance.now() - this.#heardAt > SILENT_MS ? NO_SOUND : "");
  }
}
