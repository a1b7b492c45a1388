const MAY_JOIN = /[\p{M}\u200d]$/u;

/**
 * When a word being composed ends in a virama, it forms a conjunct with the letter after the caret. Chromium then
 * takes that syllable for part of the composition, and the next key erases it. This puts it back at the end.
 */
export function protectNextSyllable(field) {
  let start, composed, swallowed;
  field.addEventListener("compositionstart", () => {
    [start, composed, swallowed] = [field.selectionStart, "", ""];
  });
  field.addEventListener("compositionupdate", ({ data }) => {
    if (field.selectionStart === start && MAY_JOIN.test(composed)) {
      swallowed += field.value.slice(start + composed.length, field.selectionEnd);
    }
    composed = data;
  });
  field.addEventListener("compositionend", () => {
    const end = start + composed.length;
    if (swallowed) field.setRangeText(swallowed, end, end, "start");
  });
}
