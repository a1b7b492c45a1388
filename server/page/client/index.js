// The scribe-live client. docs/browser.md describes it.
export { Dictation } from "./dictation.js";
export { Editor } from "./editor.js";
export { Microphone } from "./microphone.js";
export { Server } from "./server.js";
