import { byId, duration, eachFrame, element, setText } from "./dom.js";

const MOST_LISTED = 200;
const NO_SCRIPT = "There is no script. As you dictate, the errors are estimated, and your corrections replace the estimate.";

/** The error vector, the cost of correction and the critical errors: against the script, or else the corrections. */
export function showScoreboard(dictation, scripted, language) {
  let corrections = null;
  let estimate = null;

  const draw = eachFrame(() => {
    const score = dictation.score ?? (scripted ? null : corrections);
    const against = scripted || dictation.score;
    setText("score-title", against ? "Against the script" : "From your corrections");
    const isEstimated = !against && estimate?.tokens > 0 && !(estimate.checked === 1 && score?.tokens);
    byId("estimate").hidden = !isEstimated;
    if (isEstimated) drawEstimate(estimate);
    byId("score-title").hidden = isEstimated && !score?.tokens;
    const waiting = against ? "The rates appear as you read." : NO_SCRIPT;
    const why = dictation.state === "done" ? "Resume it to see its score." : waiting;
    setText("unscored", score?.tokens || isEstimated ? "" : why);
    byId("score").hidden = !score?.tokens;
    if (!score?.tokens) return;
    drawVector(score);
    drawCost(score);
    // The server tells of a critical error only once more words have borne it out.
    const settled = !against || dictation.state === "done";
    const scope = against ? (settled ? "" : " so far") : ", last check";
    setText("critical-title", `Critical errors${scope}: ${score.critical.length}`);
    byId("critical-title").className = score.critical.length ? "bad" : settled ? "good" : "";
    drawCritical(score.critical, language);
  });

  dictation.on("score", draw);
  dictation.on("state", draw);
  dictation.on("corrections", (event) => {
    corrections = event;
    draw();
  });
  dictation.on("estimate", (event) => {
    estimate = event;
    draw();
  });
  draw();
}

function drawEstimate(estimate) {
  const { checked, correction_seconds, typing_seconds } = estimate;
  drawRates("expected", estimate, (count) => `~${Math.round(count).toLocaleString()}`);
  const cost = `To correct: about ${duration(correction_seconds)}. To type: ${duration(typing_seconds)}.`;
  setText("expected-cost", `${cost} You have checked ${Math.floor(100 * checked)}%.`);
}

function drawRates(id, score, counted) {
  const row = (className, name, count, rate) => {
    const cells = [counted(count), `${(100 * rate).toFixed(1)}%`].map((text) =>
      element("td", {}, text),
    );
    return element("tr", { className }, element("th", { scope: "row" }, ...name), ...cells);
  };
  const rows = Object.entries(score.rates).map(([category, rate]) => {
    const letter = element("b", { ariaHidden: "true" }, category[0].toUpperCase());
    return row(category, [letter, category], score.errors[category], rate);
  });
  const all = Object.values(score.errors).reduce((sum, count) => sum + count);
  byId(id).replaceChildren(
    ...rows,
    row("", [`All, in ${score.tokens.toLocaleString()} tokens`], all, score.wer_s),
  );
}

function drawVector(score) {
  drawRates("vector", score, (count) => count.toLocaleString());
  const asides = Object.entries({
    skipped: score.skipped,
    repeated: score.repeated,
    "off script": score.off_script,
  });
  const apart = asides.filter(([, count]) => count).map(([name, count]) => `${count} ${name}`);
  const uncounted = apart.length ? `Not counted: ${apart.join(", ")}.` : "";
  setText("asides", [uncounted, ...score.notes].join(" ").trim());
}

function drawCost(score) {
  const [least, most] = score.minutes_saved_range;
  const range = score.correction_seconds ? ` (${score.correction_range.map(duration).join(" to ")})` : "";
  setText("verdict", score.verdict);
  byId("verdict").className = least > 0 ? "good" : most < 0 ? "bad" : "";
  setText(
    "cost",
    `To correct: ${duration(score.correction_seconds)}${range}. To type: ${duration(score.typing_seconds)}.`,
  );
}

/** The newest first. */
function drawCritical(errors, lang) {
  const items = errors.slice(-MOST_LISTED).map(({ reference, heard, kind, context }) => {
    const wrong = element("span", { className: "bad" }, heard || "nothing");
    const change = element("span", { lang, title: context }, reference || "nothing", " → ", wrong);
    return element("li", {}, change, element("span", { className: "quiet" }, kind));
  });
  byId("critical").replaceChildren(...items.reverse());
}
