import { Unreachable } from "./server.js";

const RECONNECT_CODE = 4000; // Closing with 1000 would end the dictation.
const TOO_BIG_CODE = 1009;
const CONNECT_SECONDS = 10;

/** One connection, from `start` to its end. */
export class DictationSocket {
  #server;
  #socket;
  #inbox = [];
  #wake = () => {};
  #closed = false;

  constructor(server) {
    this.#server = server;
    this.#socket = server.socket();
    for (const type of ["open", "message", "close"]) {
      this.#socket.addEventListener(type, (socketEvent) => {
        this.#inbox.push(socketEvent);
        this.#wake();
      });
    }
  }

  async start(message) {
    if ((await this.#next(CONNECT_SECONDS))?.type !== "open") {
      // A browser hides why a WebSocket was refused, but not why a request was.
      await this.#server.request("v1/schema", { signal: AbortSignal.timeout(1000 * CONNECT_SECONDS) });
      throw new Unreachable("The server answers, but its WebSocket does not. Check any proxy before it.");
    }
    this.send(JSON.stringify(message));
  }

  send(frame) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(frame);
  }

  /** The next event. The server's `error` is thrown. */
  async read(seconds) {
    const socketEvent = await this.#next(seconds);
    if (socketEvent?.code === TOO_BIG_CODE)
      throw new Error("A message was over 8 MiB. Use a shorter script.");
    if (socketEvent?.type !== "message") throw new Unreachable("The connection to the server was lost.");
    const event = JSON.parse(socketEvent.data);
    if (event.type === "error") throw new (event.retry ? Unreachable : Error)(event.message);
    return event;
  }

  close({ endsDictation = false } = {}) {
    this.#socket.close(endsDictation ? 1000 : RECONNECT_CODE);
    this.#closed = true;
    this.#wake();
  }

  async #next(seconds) {
    if (!this.#inbox.length && !this.#closed) {
      let timer;
      await new Promise((resolve) => (timer = setTimeout((this.#wake = resolve), 1000 * seconds)));
      clearTimeout(timer);
    }
    return this.#closed ? undefined : this.#inbox.shift();
  }
}
