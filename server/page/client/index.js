// The scribe-live client. docs/reference/javascript.md describes it.
export { Dictation } from "./dictation.js";
export { Editor } from "./editor.js";
export { Microphone } from "./microphone.js";
export { Server } from "./server.js";
