import { Emitter } from "./emitter.js";
import { DictationSocket } from "./socket.js";
import { ResendBuffer } from "./resend-buffer.js";
import { Unreachable } from "./server.js";
import { applied, changeOf } from "./text.js";

const FIRST_TRIES = 4;
const OPENING_SECONDS = 120; // Opening may include loading a model.
const MOST_HELD_SECONDS = 900;
const SLACK_SECONDS = 0.1; // Stored audio is resampled, so its length is not exactly ours.
const NOT_LIVE = "The dictation has ended, so that was not done.";
const NO_OTHER_LANGUAGE =
  'No other language is set. Choose one before you start, or put other_language = "hi" in the server\'s settings.';

/** One dictation. It reconnects by itself: what is sent meanwhile waits, and events go on afterwards. */
export class Dictation extends Emitter {
  /** "opening", "open", "lost" while it tries to come back, "failed" or "done". */
  state = "opening";
  /** Why it is lost, or has failed. */
  trouble = "";
  /** The latest `ready`. */
  ready = null;
  text = "";
  partial = "";
  revision = 0;
  /** The latest `score`, with all its marks and critical errors so far. */
  score = null;
  /** Where each paragraph starts: its `line`, its `kind`, and the `label` that will be printed. */
  outline = [];
  diskFull = false;
  /** The connection counts as lost after this many seconds with no event. `alive` comes every five. */
  silence = 20;

  #server;
  #start;
  #socket = null;
  #resend = new ResendBuffer();
  #critical = new Map();
  #operations = 0;
  #endings = 0;
  #stopping = false;

  /** `start` has the fields of the protocol's `start`. */
  constructor(server, start = {}) {
    super();
    this.#server = server;
    const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
    this.#start = { sample_rate: 16000, ...start, type: "start", protocol: 1, client: key };
  }

  get following() {
    return Boolean(this.#start.follow);
  }

  /** Whether audio and operations are taken. */
  get live() {
    return (this.state === "open" || this.state === "lost") && !this.#stopping;
  }

  /** Whether there is audio that the server has not stored. */
  get holdsAudio() {
    return this.#resend.unstored > SLACK_SECONDS * this.#start.sample_rate;
  }

  /** The language of the audio that is sent now. It goes back if the server refuses a switch. */
  get speaking() {
    return this.#resend.unansweredSwitch?.language ?? this.ready.speaking ?? this.ready.language;
  }

  /** Where `switchLanguage` goes, if any other language is set. */
  get nextLanguage() {
    return this.speaking === this.ready.language ? this.ready.other_language : this.ready.language;
  }

  /** Go from the dictation's own language to the other one, or back. A refusal is thrown. */
  async switchLanguage() {
    if (!this.nextLanguage) throw new Error(NO_OTHER_LANGUAGE);
    await this.ask({ type: "switch", language: this.nextLanguage });
  }

  heldAudio() {
    return this.#resend.wav(this.#start.sample_rate);
  }

  /** Connect. After "failed" or "done" it goes on from there: as the speaker with `dictate`, or with `follow` not. */
  async open({ dictate = false, follow = false } = {}) {
    if (this.#socket) throw new Error("This dictation is open already.");
    if (dictate) delete this.#start.follow;
    if (follow) Object.assign(this.#start, { follow: this.ready.id, resume: undefined });
    this.#setState("opening");
    for (let tries = 1; this.state === "opening"; tries++) {
      try {
        await this.#connect({ afresh: !this.holdsAudio });
        this.#run();
      } catch (error) {
        if (this.state !== "opening" || (error instanceof Unreachable && tries < FIRST_TRIES)) continue;
        this.#end("failed", error.message);
        throw error;
      }
    }
    return this;
  }

  /** An Int16Array of mono samples. Throws if they cannot be kept. */
  sendAudio(samples) {
    if (!this.live || this.following) throw new Error("This dictation takes no audio now.");
    if (this.#resend.unstored > MOST_HELD_SECONDS * this.#start.sample_rate) {
      throw new Error(
        "15 minutes of speech are waiting for the server, so no more is recorded until it is back.",
      );
    }
    this.#resend.addAudio(samples);
    this.#flush();
  }

  /** Make the words so far final. */
  pause() {
    if (this.live && !this.following) this.#post({ type: "pause" });
  }

  /** Send an operation, and return the `ref` that its answer will carry. */
  send(operation) {
    if (!this.live) throw new Error(NOT_LIVE);
    const ref = String(++this.#operations);
    this.#post({ ...operation, ref });
    return ref;
  }

  /** Send an operation, and wait for its answer. A refusal is thrown. */
  async ask(operation) {
    const ref = this.send(operation);
    const answer = await this.#until("event", (event) => event.ref === ref);
    if (answer.type === "notice") throw new Error(answer.message);
    return answer;
  }

  /** Wait for the last words, and give the whole text. A follower only leaves. */
  async stop() {
    if (this.following) this.close();
    if (this.state === "done") return this.text;
    if (this.live) this.#post({ type: "stop" });
    else if (this.state === "failed" || !this.#stopping) throw new Error(this.trouble || "It is not open.");
    this.#stopping = true;
    await this.#until("state", (state) => state === "done");
    return this.text;
  }

  /** Leave at once. The server still transcribes the audio that reached it. */
  close() {
    if (this.state !== "done") this.#end("done");
  }

  async #connect({ afresh = false } = {}) {
    const start = { ...this.#start };
    if (this.ready)
      Object.assign(start, { since: this.revision }, !this.following && { resume: this.ready.id });
    if (this.ready && afresh) start.afresh = true;
    this.#socket?.close();
    const socket = (this.#socket = new DictationSocket(this.#server));
    await socket.start(start);
    const ready = await socket.read(OPENING_SECONDS);
    if (ready.type !== "ready") throw new Error("That is no scribe-live server. Check the address.");
    if (afresh) {
      this.#resend.restart(ready.position);
      this.#stopping = false;
    } else if (
      !this.following &&
      ready.position > this.#resend.sentTo + SLACK_SECONDS * start.sample_rate
    ) {
      throw new Error("While the connection was lost, someone else dictated into this dictation.");
    }
    this.#resend.rewind(ready.position);
    this.ready = ready;
    for (const stored of ["name", "heading"]) delete this.#start[stored]; // Or a reconnection would undo a renaming.
    this.diskFull = false; // The server sends `paused` again if it still applies.
    this.#handle({ type: "partial", text: "" });
    this.#setState("open");
    this.#flush();
  }

  async #run() {
    const endings = this.#endings;
    for (let delay = 0; endings === this.#endings;) {
      try {
        if (this.state === "lost") await this.#connect();
        this.#handle(await this.#socket.read(this.silence));
        delay = 0;
      } catch (error) {
        if (endings !== this.#endings) return;
        if (!(error instanceof Unreachable)) return this.#end("failed", error.message);
        this.#setState("lost", error.message);
        await new Promise((resolve) => setTimeout(resolve, delay));
        delay = Math.min(2 * delay + 50, 2000);
      }
    }
  }

  #handle(event) {
    let change = null;
    switch (event.type) {
      case "ack":
        this.#resend.acknowledge(event.position);
        break;
      case "partial":
        this.partial = event.text;
        break;
      case "final":
      case "edit":
        change = changeOf(event, this.text);
        this.text = applied(change, this.text);
        this.revision = event.revision;
        if (event.type === "final") this.partial = "";
        break;
      case "outline":
        this.outline = this.outline.slice(0, event.drop_from).concat(event.paragraphs);
        break;
      case "described":
        for (const key of ["fields", "locked", "name", "heading"]) this.ready[key] = event[key];
        break;
      case "switched":
        this.ready.speaking = event.language;
        break;
      case "terms":
        this.ready.terms = event.terms;
        break;
      case "score":
        event = this.#noteScore(event);
        break;
      case "paused":
      case "resumed":
        this.diskFull = event.type === "paused";
        this.#flush();
        break;
      case "done":
        this.#resend.restart(0);
        this.#end("done");
    }
    if (event.ref) this.#resend.answered(event.ref);
    if (change) this.emit("change", change);
    this.emit(event.type, event);
    this.emit("event", event);
  }

  /** After a reconnection the server repeats all critical errors, so keep each one once. */
  #noteScore(event) {
    const known = this.#critical.size;
    for (const error of event.critical)
      this.#critical.set(`${error.start} ${error.end} ${error.kind} ${error.heard}`, error);
    const critical = [...this.#critical.values()];
    const marks = (this.score?.marks ?? []).slice(0, event.drop_from).concat(event.marks);
    this.score = { ...event, drop_from: 0, marks, critical };
    return { ...event, critical: critical.slice(known) };
  }

  #post(message) {
    this.#resend.add(message);
    this.#flush();
  }

  #flush() {
    if (this.state !== "open" || this.diskFull) return;
    for (const frame of this.#resend.takeFrames()) this.#socket.send(frame);
  }

  /** After a failure the resend buffer is kept, for `open` to send. */
  #end(state, trouble = "") {
    this.#socket?.close({ endsDictation: state === "done" });
    this.#socket = null;
    this.#endings++;
    this.#handle({ type: "partial", text: "" });
    if (state === "done") {
      for (const ref of this.#resend.unanswered) this.#handle({ type: "notice", message: NOT_LIVE, ref });
    }
    this.#setState(state, trouble);
  }

  #setState(state, trouble = "") {
    Object.assign(this, { state, trouble });
    this.emit("state", state);
  }

  #until(type, wanted) {
    const removers = [];
    return new Promise((resolve, reject) => {
      removers.push(this.on(type, (detail) => wanted(detail) && resolve(detail)));
      removers.push(this.on("state", (state) => state === "failed" && reject(new Error(this.trouble))));
    }).finally(() => removers.forEach((remove) => remove()));
  }
}
