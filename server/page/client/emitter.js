/** A listener that throws stops neither the others nor the dictation. */
export class Emitter {
  #target = new EventTarget();

  /** Returns a function that removes the listener. */
  on(type, listener) {
    const relay = (event) => listener(event.detail);
    this.#target.addEventListener(type, relay);
    return () => this.#target.removeEventListener(type, relay);
  }

  emit(type, detail) {
    this.#target.dispatchEvent(new CustomEvent(type, { detail }));
  }
}
