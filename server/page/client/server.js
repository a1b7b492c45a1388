import { offsetsIn } from "./text.js";

const RETRYABLE_STATUSES = [429, 502, 503, 504];
const FITS_A_SUBPROTOCOL = /^[\w!#$%&'*+.^`|~-]+$/;

const pathOf = (id) => `v1/dictations/${encodeURIComponent(id)}`;

/** Another try may succeed. */
export class Unreachable extends Error {}

/** An address and its token. Nothing is sent anywhere else. */
export class Server {
  #base;
  #token;

  constructor(address, token) {
    this.#base = new URL(String(address).replace(/^ws/, "http").replace(/\/?$/, "/"));
    this.#token = token;
  }

  /** This token's dictations, newest first. */
  async list() {
    return (await this.request("v1/dictations")).json();
  }

  /** A Blob. The format is docx, odt, pdf, txt, json, srt or vtt. */
  async export(id, format) {
    return (await this.request(pathOf(`${id}.${format}`))).blob();
  }

  /** The `file_stem` for its export, and what is `unchecked` in it. */
  async about(id) {
    return (await this.request(pathOf(id))).json();
  }

  /** Its stored `script`, whether it is `live` or `interrupted`, and a `version` that changes with its text. */
  async details(id) {
    return (await this.request(`${pathOf(id)}/details`)).json();
  }

  /** A WAV Blob of its audio between these seconds. */
  async audio(id, start, end) {
    return (await this.request(`${pathOf(id)}/audio?${new URLSearchParams({ start, end })}`)).blob();
  }

  /** Set the `name`, and perhaps the `heading`, of a dictation that is not live. */
  async rename(id, names) {
    await this.request(pathOf(id), { method: "PATCH", body: JSON.stringify(names) });
  }

  async delete(id) {
    await this.request(pathOf(id), { method: "DELETE" });
  }

  /** The `start`, `end` and `kind` of the numbers, negations, opposites and blanks in a text. */
  async flags(text, language, opposites = []) {
    const query = new URLSearchParams([["language", language], ...opposites.map((line) => ["opposites", line])]);
    const flags = await (await this.request(`v1/flags?${query}`, { method: "POST", body: text })).json();
    const { units } = offsetsIn(text);
    return flags.map(({ start, end, kind }) => ({ start: units(start), end: units(end), kind }));
  }

  /** The text of a .txt, .docx or .odt File, to give as a `script`. */
  async readScript(file) {
    const path = `v1/script?ending=${encodeURIComponent(file.name.match(/\.\w{1,8}$/)?.[0] ?? "")}`;
    return (await (await this.request(path, { method: "POST", body: file })).json()).text;
  }

  async request(path, options = {}) {
    const headers = { Authorization: `Bearer ${this.#token}` };
    const guarded = { headers, redirect: "error", credentials: "omit", cache: "no-store" };
    const response = await fetch(new URL(path, this.#base), { ...options, ...guarded }).catch(() => {
      const foreign = this.#base.origin === location.origin ? "" : `, with --allow-origin ${location.origin}`;
      throw new Unreachable(`No server answers at ${this.#base.origin}. Check that it runs${foreign}.`);
    });
    if (response.ok) return response;
    if (response.status === 401) throw new Error("The token is wrong, or has been revoked. Sign in again.");
    throw new (RETRYABLE_STATUSES.includes(response.status) ? Unreachable : Error)(await response.text());
  }

  socket() {
    const url = new URL("v1/dictate", this.#base.href.replace(/^http/, "ws"));
    if (FITS_A_SUBPROTOCOL.test(this.#token)) return new WebSocket(url, ["token", this.#token]);
    url.searchParams.set("token", this.#token);
    return new WebSocket(url);
  }
}
