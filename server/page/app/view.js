import { Editor, shortcutOf } from "../client/editor.js";
import { byId, download, labelOf, setText } from "./dom.js";
import { Doubts } from "./doubts.js";
import { Paper } from "./paper.js";
import { showPrompter } from "./prompter.js";
import { showScoreboard } from "./scoreboard.js";
import { PushToTalk } from "./talk.js";
import { showTranscript } from "./transcript.js";

const NOTICE_MS = 12_000;
const BUTTON_OF_KEY = { F2: "next", F3: "fields", F4: "play", F6: "next-kind", F7: "review" };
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
  #finishing = false;
  #diskMessage = "";
  #noticeTimer;

  constructor({ server, dictation, microphone, script }) {
    this.#server = server;
    this.#dictation = dictation;
    this.#microphone = microphone;
    this.#editor = new Editor(dictation, byId("text"));
    this.#paper = new Paper(server, dictation, this.#editor);
    this.#talk = new PushToTalk(microphone, dictation);

    const { name, id, language, mode, model } = dictation.ready;
    const written = { translate: "en", translit: `${language}-Latn` }[mode] ?? language;
    for (const each of ["sheet", "prompt"]) byId(each).lang = written;
    setText("title", name || `Dictation ${id}`);
    const facts = [labelOf("language", language), labelOf("mode", mode), `model ${model}`, id];
    setText("facts", facts.join(" · "));
    this.#doubts = new Doubts(this.#editor, showTranscript(this.#editor));
    showScoreboard(dictation, Boolean(script), written);
    if (script) showPrompter(dictation, script);
    this.#listen();
    this.#bindControls();

    byId("home").hidden = true;
    byId("dictation").hidden = false;
    this.#begin();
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
    dictation.on("notice", ({ message, ref }) => ref || this.#notify(message));
    dictation.on("gap", () => this.#notify("Some speech gave no words. F2 finds the gap, and F4 plays it."));
    dictation.on("status", ({ lag, behind }) => {
      setText("lag", behind ? `${Math.round(lag)} s behind. No audio is skipped.` : "");
    });
    dictation.on("done", () => setText("lag", ""));
    this.#microphone.on("state", (state) => {
      if (state === "talking") this.#doubts.stop(); // The microphone would record the playback.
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
    const actions = {
      undo: () => this.#editor.undo(),
      redo: () => this.#editor.redo(),
      review: () => this.#editor.review(),
      next: () => this.#doubts.next(),
      play: () => this.#doubts.play(),
      kind: () => this.#paper.applyKind(),
      "next-kind": () => this.#paper.nextKind(),
      fields: () => this.#paper.editFields(),
      lock: () => this.#paper.lock(),
      export: () => this.#export(),
      finish: () => this.#finish(),
      resume: () => this.#reopen({ dictate: true }),
      retry: () => this.#reopen(),
      leave: () => this.#leave(),
      "keep-text": () => this.#keep(new Blob([this.#editor.text, "\n"]), "on-screen.txt"),
      "keep-audio": () => this.#keep(this.#dictation.heldAudio(), "unsent.wav"),
    };
    for (const [id, action] of Object.entries(actions)) {
      byId(id).addEventListener(id === "kind" ? "change" : "click", () => {
        this.#notify("");
        new Promise((resolve) => resolve(action())).catch((error) => this.#notify(error.message));
      });
    }
    for (const id of ["play", "next-kind"]) {
      byId(id).addEventListener("mousedown", (event) => event.preventDefault()); // The selection stays.
    }
    addEventListener("keydown", (event) => {
      const button = BUTTON_OF_KEY[event.code] ?? (shortcutOf(event) === "s" && "export");
      if (!button || byId("paper-dialog").open) return;
      event.preventDefault();
      if (!event.repeat) byId(button).click();
    });
  }

  #begin() {
    this.#draw();
    byId("text").focus();
    if (this.#dictation.live && !this.#dictation.following) this.#talk.open();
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

  async #leave() {
    if (this.#dictation.state === "open") await this.#editor.save().catch(() => {});
    location.reload();
  }

  async #export() {
    if (this.#dictation.state !== "open" && this.#atRisk) {
      throw new Error("The server does not have everything yet, so an export would be incomplete.");
    }
    if (this.#dictation.partial) this.#notify("Waiting for the last words…");
    this.#notify(await this.#paper.export(byId("format").value));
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
    const { state, live, following, holdsAudio, ready } = this.#dictation;
    const edits = live && !this.#finishing;
    const records = this.#microphone.state === "talking";
    const trouble = this.#trouble();
    const shown = {
      talk: edits && !following,
      finish: edits && !following,
      resume: state === "done",
      leave: state !== "open" || following,
      trouble,
      retry: state === "failed",
      "keep-audio": holdsAudio,
    };
    for (const [id, shows] of Object.entries(shown)) byId(id).hidden = !shows;
    for (const id of ["undo", "redo", "review", "kind", "next-kind"]) byId(id).disabled = !edits;
    for (const id of ["fields", "lock"]) byId(id).disabled = !edits || ready.locked;
    setText("lock", ready.locked ? "Locked" : "Lock");
    byId("play").disabled = !edits || records;
    byId("text").readOnly = !edits;
    byId("state").className = records ? "recording" : "";
    setText("state", this.#state());
    setText("trouble-text", trouble);
    document.title = records ? "● Recording – scribe-live" : "scribe-live"; // History keeps titles, so no name.
  }

  #state() {
    const { state, following } = this.#dictation;
    if (state === "lost" && this.#microphone.state !== "talking") return "Connecting again…";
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
