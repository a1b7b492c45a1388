import { offsetsIn } from "./text.js";

// Typing goes in bursts, so that the history does not list each letter.
const BURST_GAP_MS = 1000;
const LONGEST_BURST_MS = 4000;
const AWAY_MS = 10_000;
const MOST_POINTS = 100_000;

/** Sends the typing and the operations to the server, one at a time. */
export class EditSync {
  revision;
  /** Whose corrections these are, and so whose an undo takes back. */
  author = crypto.getRandomValues(new Uint32Array(2)).join("-");
  /** Why the typing is not saved. It stays in the replica, and goes again later. */
  refusal = "";

  #dictation;
  #replica;
  #hooks;
  #queue = Promise.resolve();
  #waiting = null;
  #timer = null;
  #burstBegan = null;
  #began = null;
  #lastKey = -Infinity;
  #lastTyped = -Infinity;

  /** `hooks.idle()` resolves once the replica is up to date, and `hooks.tried()` follows each try to save. */
  constructor(dictation, replica, hooks) {
    this.#dictation = dictation;
    this.#replica = replica;
    this.#hooks = hooks;
    this.revision = dictation.revision;
  }

  get idleSeconds() {
    return (performance.now() - this.#lastTyped) / 1000;
  }

  /** Time a correction, from its first key (even a cursor key) to the last one that types. */
  noteKey() {
    const now = performance.now();
    if (this.#began === null || now - this.#lastKey > AWAY_MS) this.#began = now;
    this.#lastKey = now;
  }

  noteTyping() {
    this.noteKey();
    this.#lastTyped = this.#lastKey;
    this.saveSoon();
  }

  saveSoon() {
    const left = (this.#burstBegan ??= performance.now()) + LONGEST_BURST_MS - performance.now();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(
      () => {
        this.#burstBegan = null;
        this.#enqueue(() => this.#save(() => this.#burstBegan !== null));
      },
      Math.min(BURST_GAP_MS, left),
    );
  }

  /** Save all the typing, and then send the operation that `make` gives, if any. A refusal is thrown. */
  ask(make) {
    return this.#enqueue(async () => {
      await this.#save(() => false);
      if (this.refusal) throw new Error(`Your typing is not saved. ${this.refusal}`);
      const operation = make?.();
      // The operator types on while alternatives are fetched, and half a sum must not become a step of undo.
      if (operation && operation.type !== "alternatives") this.#replica.endCorrection();
      const answer = operation && (await this.#exchange(operation));
      if (answer?.type === "notice") throw new Error(answer.message);
      return answer;
    });
  }

  /** Note an event, and return the operation of ours that it answers, if any. */
  handle(event) {
    if (event.type === "final" || event.type === "edit") this.revision = event.revision;
    if (!this.#waiting || event.ref !== this.#waiting.ref) return null;
    const { operation, resolve } = this.#waiting;
    this.#waiting = null;
    resolve(event);
    return operation;
  }

  async #save(typesOn) {
    this.refusal = "";
    for (
      await this.#hooks.idle();
      this.#replica.pending && !this.refusal && !typesOn();
      await this.#hooks.idle()
    ) {
      const operation = this.#correction(this.#replica.pending);
      const answer = await this.#exchange(operation);
      // If the revision has changed, the server rewrote that text meanwhile, so the loop tries again.
      if (answer.type === "notice" && this.revision === operation.revision) this.refusal = answer.message;
    }
    this.#hooks.tried();
  }

  #correction({ start, end, text }) {
    const { points } = offsetsIn(this.#replica.confirmed);
    const seconds = (this.#lastTyped - (this.#began ?? Infinity)) / 1000;
    this.#began = null;
    return {
      type: "edit",
      revision: this.revision,
      start: points(start),
      end: points(end),
      text: Array.from(text).slice(0, MOST_POINTS).join(""),
      seconds: seconds > 0 ? seconds : null,
      author: this.author,
      continues: this.#replica.continues,
    };
  }

  #exchange(operation) {
    return new Promise((resolve) => {
      this.#waiting = { ref: this.#dictation.send(operation), operation, resolve };
    }).catch((error) => ({ type: "notice", message: error.message }));
  }

  #enqueue(job) {
    const result = this.#queue.then(job);
    this.#queue = result.catch(() => {});
    return result;
  }
}
