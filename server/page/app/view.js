import { Editor, shortcutOf } from "../client/editor.js";
import { byId, download, labelOf, setText } from "./dom.js";
import { Doubts } from "./doubts.js";
import { Marks } from "./marks.js";
import { Paper } from "./paper.js";
import { Playback } from "./playback.js";
import { showPrompter } from "./prompter.js";
import { StoredRecord } from "./record.js";
import { showScoreboard } from "./scoreboard.js";
import { addressOf } from "./session.js";
import { PushToTalk } from "./talk.js";
import { Transcript } from "./transcript.js";

const NOTICE_MS = 12_000;
const BUTTON_OF_KEY = { F2: "next", F3: "fields", F4: "play", F6: "next-kind", F7: "review" };
const BUTTON_OF_SHIFTED_KEY = { F2: "previous", F4: "read-back", F7: "uncheck" };
const BUTTON_OF_SHORTCUT = { e: "switch", s: "export", h: "replace" };
const MICROPHONE_STATES = {
  closed: "Microphone closed",
  opening: "Opening the microphone…",
  ready: "Not recording",
  talking: "Recording",
};

/** One open dictation. Leaving it loads the page afresh. */
export class DictationView {
  #server;
  #dictation;
  #microphone;
  #editor;
  #talk;
  #doubts;
  #paper;
  #playback;
  #record;
  #finishing = false;
  #diskMessage = "";
  #noticeTimer;

  constructor({ server, dictation, microphone, author, script, details }) {
    this.#server = server;
    this.#dictation = dictation;
    this.#microphone = microphone;
    this.#editor = new Editor(dictation, byId("text"), { author });
    this.#record = new StoredRecord(server, dictation, details);
    this.#paper = new Paper(server, dictation, this.#editor);
    this.#talk = new PushToTalk(microphone, dictation);

    const { id, language, mode, model, opposites } = dictation.ready;
    const written = { translate: "en", translit: `${language}-Latn` }[mode] ?? language;
    for (const each of ["sheet", "prompt", "choices"]) byId(each).lang = written;
    const facts = [labelOf("language", language), labelOf("mode", mode), `model ${model}`, id];
    setText("facts", facts.join(" · "));
    const marks = new Marks(this.#editor, (text) => server.flags(text, written.split("-")[0], opposites));
    const transcript = new Transcript(this.#editor, marks);
    this.#doubts = new Doubts(this.#editor, marks, transcript);
    this.#playback = new Playback((from, to) => server.audio(id, from, to), marks, transcript);
    showScoreboard(dictation, Boolean(script), written);
    if (script) showPrompter(dictation, script);
    this.#listen();
    this.#bindControls();

    byId("home").hidden = true;
    byId("dictation").hidden = false;
    this.#begin();
  }

  /** Go to the address that the browser now shows, unless that would lose speech or typing. */
  async leave() {
    if (this.#dictation.state === "open") await this.#editor.save().catch(() => {});
    if (this.#dictation.state !== "open" || !this.#atRisk) return location.reload();
    history.pushState(null, "", addressOf(this.#dictation.ready.id));
    this.#notify("Not all of your speech or typing is stored yet. Press Finish before you leave.");
    this.#draw();
  }

  get #edits() {
    return this.#dictation.live && !this.#finishing && !this.#record.interrupted;
  }

  get #atRisk() {
    const records = this.#microphone.state === "talking";
    return records || this.#dictation.holdsAudio || this.#editor.unsaved.length > 0;
  }

  #listen() {
    const dictation = this.#dictation;
    const draw = () => this.#draw();
    dictation.on("state", (state) => {
      if (state === "done" || state === "failed") this.#talk.close();
      draw();
    });
    dictation.on("paused", ({ message }) => {
      this.#diskMessage = message;
      draw();
    });
    dictation.on("resumed", draw);
    dictation.on("described", draw);
    dictation.on("switched", draw);
    this.#record.on("update", draw);
    dictation.on("suggestion", ({ written }) => this.#notify(`You have corrected “${written}” twice. Names adds it.`));
    dictation.on("notice", ({ message, ref }) => ref || this.#notify(message));
    dictation.on("gap", ({ reason }) => {
      const other = reason === "other_language" && !dictation.following && dictation.nextLanguage;
      const cause = other ? `was in another language. Ctrl+E switches to ${labelOf("language", other)}` : "gave no words";
      this.#notify(`Some speech ${cause}. F2 finds the gap, and F4 plays it.`);
    });
    dictation.on("status", ({ lag, behind }) => {
      setText("lag", behind ? `${Math.round(lag)} s behind. No audio is skipped.` : "");
    });
    dictation.on("done", () => setText("lag", ""));
    this.#microphone.on("state", (state) => {
      if (state === "talking") this.#playback.stop(); // The microphone would record the playback.
      draw();
    });
    this.#editor.on("update", draw);
    this.#editor.on("trouble", (message) => this.#notify(message));
    addEventListener("beforeunload", (event) => {
      if (!this.#atRisk) return;
      event.preventDefault();
      this.#editor.save().catch(() => {});
    });
  }

  #bindControls() {
    // After these the caret is in the text again. A button that kept the focus would take each space typed.
    const onText = {
      undo: () => this.#editor.undo(),
      redo: () => this.#editor.redo(),
      review: () => this.#editor.review(),
      uncheck: () => this.#editor.review({ checked: false }),
      next: () => this.#step(),
      previous: () => this.#step({ back: true }),
      replace: () => this.#doubts.replace(),
      play: () => this.#playback.play(),
      "read-back": () => this.#readBack(),
      speed: () => {},
      switch: () => this.#switchLanguage(),
      kind: () => this.#paper.applyKind(),
      "next-kind": () => this.#paper.nextKind(),
      fields: () => this.#paper.editFields(),
      lock: () => this.#paper.lock(),
      export: () => this.#export(),
      rename: () => this.#record.rename(),
      "add-terms": () => this.#record.addTerms(),
    };
    const others = {
      delete: async () => (await this.#record.delete()) && location.replace(addressOf(null)),
      finish: () => this.#finish(),
      resume: () => this.#resume(),
      retry: () => this.#reopen(),
      leave: () => this.#leave(),
      "keep-text": () => this.#keep(new Blob([this.#editor.text, "\n"]), "on-screen.txt"),
      "keep-audio": () => this.#keep(this.#dictation.heldAudio(), "unsent.wav"),
    };
    for (const [id, action] of Object.entries({ ...onText, ...others })) {
      byId(id).addEventListener(byId(id).tagName === "SELECT" ? "change" : "click", () => {
        if (id in onText) byId("text").focus({ preventScroll: true });
        this.#notify("");
        new Promise((resolve) => resolve(action())).catch((error) => this.#notify(error.message));
      });
    }
    addEventListener("keydown", (event) => {
      const buttons = event.shiftKey ? BUTTON_OF_SHIFTED_KEY : BUTTON_OF_KEY;
      const button = !event.altKey && byId(buttons[event.code] ?? BUTTON_OF_SHORTCUT[shortcutOf(event)]);
      const choice = event.altKey && !event.ctrlKey && Number(event.code.match(/^Digit([1-4])$/)?.[1]);
      if (!(button || choice) || document.querySelector("dialog[open]")) return;
      event.preventDefault();
      if (event.repeat) return;
      if (choice) this.#doubts.take(choice);
      else button.click();
    });
    byId("text").addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
      const types = !(ctrlKey || metaKey) && /^(.|Backspace|Delete|Enter)$/u.test(key);
      if (types && !byId("resume").hidden) this.#notify("Press Resume to correct this dictation. That needs no microphone.");
    });
  }

  #step(options) {
    this.#playback.stop();
    return this.#doubts.step(options);
  }

  async #readBack() {
    const stops = this.#playback.playing;
    await this.#playback.readBack();
    if (stops) await this.#doubts.offer();
  }

  #begin() {
    this.#draw();
    byId("text").focus();
    if (this.#dictation.live && !this.#dictation.following) this.#talk.open({ quietly: this.#dictation.ready.revision > 0 });
  }

  #switchLanguage() {
    const answered = this.#dictation.switchLanguage().finally(() => this.#draw());
    this.#draw();
    return answered;
  }

  #resume() {
    this.#dictation.close(); // A reader of an interrupted dictation is still connected.
    return this.#reopen({ dictate: true });
  }

  async #reopen(options) {
    await this.#dictation.open(options).catch(() => {}); // It is drawn as the dictation's trouble.
    this.#begin();
  }

  async #finish() {
    this.#finishing = true;
    byId("text").blur(); // That ends a composition.
    this.#draw();
    try {
      await this.#talk.close();
      await this.#editor.save();
      await this.#dictation.stop();
    } finally {
      this.#finishing = false;
      this.#draw();
    }
    byId("export").focus();
  }

  #leave() {
    history.pushState(null, "", addressOf(null));
    return this.leave();
  }

  async #export() {
    if (this.#dictation.state !== "open" && this.#atRisk) {
      throw new Error("The server does not have everything yet, so an export would be incomplete.");
    }
    if (this.#dictation.partial) this.#notify("Waiting for the last words…");
    this.#notify(await this.#paper.export(byId("format").value, { live: this.#edits }));
  }

  #keep(blob, ending) {
    download(blob, `${this.#dictation.ready.id}-${ending}`);
  }

  #notify(message) {
    setText("notice", message);
    clearTimeout(this.#noticeTimer);
    this.#noticeTimer = setTimeout(() => setText("notice", ""), NOTICE_MS);
  }

  #draw() {
    const { state, live, following, holdsAudio, ready, speaking, nextLanguage } = this.#dictation;
    const edits = this.#edits;
    const isOver = state === "done" || this.#record.interrupted;
    const records = this.#microphone.state === "talking";
    const trouble = this.#trouble();
    const shown = {
      choices: edits,
      talk: edits && !following,
      finish: edits && !following,
      resume: isOver,
      delete: isOver,
      leave: state !== "open" || following,
      trouble,
      retry: state === "failed",
      "keep-audio": holdsAudio,
    };
    for (const [id, shows] of Object.entries(shown)) byId(id).hidden = !shows;
    for (const id of ["undo", "redo", "replace", "review", "uncheck", "kind", "next-kind", "add-terms"]) byId(id).disabled = !edits;
    for (const id of ["fields", "lock"]) byId(id).disabled = !edits || ready.locked;
    setText("lock", ready.locked ? "Locked" : "Lock");
    for (const id of ["play", "read-back"]) byId(id).disabled = records;
    setText("speaking", labelOf("language", speaking));
    setText("switch-label", nextLanguage ? `Switch to ${labelOf("language", nextLanguage)}` : "Switch language");
    byId("switch").disabled = !shown.talk;
    setText("title", ready.name || `Dictation ${ready.id}`);
    const dictates = live && !following;
    if (history.state?.dictates !== dictates) history.replaceState({ dictates }, "");
    byId("text").readOnly = !edits;
    byId("state").className = records ? "recording" : "";
    setText("state", this.#state());
    setText("trouble-text", trouble);
    document.title = records ? "● Recording – scribe-live" : "scribe-live"; // History keeps titles, so no name.
  }

  #state() {
    const { state, following } = this.#dictation;
    if (state === "lost" && this.#microphone.state !== "talking") return "Connecting again…";
    if (this.#record.interrupted) return "Interrupted";
    const plain = { opening: "Opening…", failed: "Stopped", done: "Finished" }[state];
    if (plain || following) return plain ?? "Following";
    return this.#finishing ? "Waiting for the last words…" : MICROPHONE_STATES[this.#microphone.state];
  }

  #trouble() {
    const { state, trouble, diskFull } = this.#dictation;
    const waits = "What you say and type waits in this tab, so keep it open.";
    if (state === "lost") return `The server is out of reach, and is being tried again. ${waits}`;
    if (state === "failed") return trouble;
    if (diskFull) return `${this.#diskMessage} ${waits}`;
    if (state === "done" && this.#editor.unsaved.length)
      return "Your last typing is not saved. Resume saves it.";
    return this.#editor.refusal && `Your typing is not saved. ${this.#editor.refusal}`;
  }
}
