import { offsetsIn } from "../client/text.js";
import { byId, eachFrame } from "./dom.js";
import { paint } from "./paint.js";

const UNSCORED_LABELS = { skipped: "» skipped", repeated: "« repeated", off_script: "~ off script" };
const LONGEST_NOTE = 80;

/** The script, following the reader. After each error stand its category's letter and what was heard. */
export function showPrompter(dictation, script) {
  const prompt = byId("prompt");
  const { units } = offsetsIn(script);
  let shownAt = 0;

  const draw = eachFrame(() => {
    const position = units(dictation.score?.position ?? 0);
    const word = script.slice(position).match(/[\p{L}\p{N}]\S*/u);
    const start = position + (word?.index ?? 0);
    paint(prompt, script, [
      { start: 0, end: position, style: "read" },
      ...(dictation.score?.marks ?? []).map((mark) => spanOf(mark, units)),
      { start, end: start + (word?.[0].length ?? 0), style: "coming" },
    ]);
    if (position === shownAt) return;
    shownAt = position;
    prompt.scrollTop =
      (prompt.querySelector(".coming")?.offsetTop ?? prompt.scrollHeight) - prompt.clientHeight / 2;
  });

  byId("prompter").hidden = false;
  dictation.on("score", draw);
  draw();
}

function spanOf({ start, end, category, kind, heard }, units) {
  const span = { start: units(start), end: units(end) };
  const label = UNSCORED_LABELS[kind] ?? kind;
  if (!category) return { ...span, style: kind, note: { text: label, style: "note aside" } };
  const instead = { deletion: "lost", insertion: `+${heard}` }[kind] ?? heard;
  const clipped = instead.length > LONGEST_NOTE ? `${instead.slice(0, LONGEST_NOTE)}…` : instead;
  const note = { text: `${category[0].toUpperCase()}\u00a0${clipped}`, style: `note ${category}` };
  return { ...span, style: `error ${category}`, note };
}
