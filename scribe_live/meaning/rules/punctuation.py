"""Where punctuation or word order changes what is said: questions, and marks beside a negation or number."""

from collections.abc import Iterator, Sequence

import msgspec

from scribe_live.language.sentences import SENTENCE_ENDS
from scribe_live.meaning.reasons import quoted
from scribe_live.meaning.rules.lattice import Alignment, Stretch
from scribe_live.meaning.rules.spelling_variants import SAME, usual_spelling
from scribe_live.meaning.rules.word_lists import compiled_rules, listed, pattern
from scribe_live.meaning.rules.words import Word

_LONGEST_SENTENCE = 300


class Finding(msgspec.Struct, frozen=True, gc=False):
    """A change of meaning if `certain`, and otherwise one that the rules cannot settle."""

    certain: bool
    reason: str


class _Step(msgspec.Struct, gc=False):
    """A match and the difference after it. Each pair is the reference's, then the hypothesis's."""

    keys: tuple[list[str], list[str]]
    marks: list[str]


def _key(word: Word) -> str:
    return usual_spelling(word.key, word.language)


def _marks(word: Word) -> str:
    """The dot of "Mr." or of an initial ends no sentence."""
    is_short = word.key in listed("honorifics") or (len(word.key) == 1 and word.text.isupper())
    return word.after.removeprefix(".") if is_short else word.after


def _steps(alignment: Alignment) -> list[_Step]:
    steps: list[_Step] = []
    for each in alignment.stretches:
        if each.reason or not steps:
            steps.append(_Step(([], []), ["", ""]))
        said = alignment.said.words[each.start : each.end]
        for side, words in enumerate((said, alignment.heard.words[each.heard_start : each.heard_end])):
            # Where the words match, the reference's spelling serves for both.
            steps[-1].keys[side].extend(map(_key, said if each.reason else words))
            steps[-1].marks[side] += "".join(map(_marks, words))
    return steps


def _wording(steps: Sequence[_Step], side: int) -> str:
    """The words, with a comma wherever either text has a break."""
    return " ".join(
        " ".join(step.keys[side]) + " ," * bool("".join(step.marks).strip("-")) for step in steps
    ).strip(" ,")


def _asks(words: str, other: str, languages: Sequence[str]) -> bool:
    """By its own wording, or by being the `other` with a questioning end: വന്നോ beside വന്നു."""
    forms = (rule for code in languages for rule in compiled_rules("asked_forms", code))
    return bool(pattern("question", *languages).search(words)) or (
        words != other and any(end.sub(asking, other) == words for end, asking in forms)
    )


def _question(sentence: Sequence[_Step], languages: Sequence[str]) -> Finding | None:
    marks = sentence[-1].marks
    wording = [_wording(sentence, side) for side in (0, 1)]
    surely = [_asks(wording[side], wording[1 - side], languages) for side in (0, 1)]
    perhaps = [bool(pattern("perhaps_question", *languages).search(words)) for words in wording]
    asks = ["?" in marks[side] or surely[side] for side in (0, 1)]
    if asks[0] == asks[1]:
        return None
    plain, quote = asks.index(False), quoted(wording[0].replace(" ,", "") or wording[1])
    turned = "a question became a statement" if plain else "a statement became a question"
    has_stop = not SENTENCE_ENDS.isdisjoint(marks[plain])
    # A full stop in the reference is trusted. A recogniser may put one on anything, so its own is not.
    if perhaps[plain] and (plain or not has_stop):
        return Finding(False, f"perhaps {turned}: {quote}") if has_stop else None
    if plain and not has_stop and not surely[0]:
        return Finding(False, f"the question mark is missing, and the words do not ask: {quote}")
    return Finding(True, f"{turned}: {quote}")


def question_findings(alignment: Alignment) -> Iterator[Finding]:
    languages = sorted({"en", alignment.said.text.language, alignment.heard.text.language})
    steps = _steps(alignment)
    # Each text's own sentence begins after its own last stop, so the other's stops are only breaks in it.
    starts = [0, 0]
    for end, step in enumerate(steps, start=1):
        stops = [side for side in (0, 1) if not SENTENCE_ENDS.isdisjoint(step.marks[side])]
        if "?" in "".join(step.marks) or len(stops) == 2 or end == len(steps):
            asking = [side for side in stops if "?" in step.marks[side]] or [0]
            sentence = steps[max(starts[asking[0]], end - _LONGEST_SENTENCE) : end]
            if found := _question(sentence, languages):
                yield found
        for side in stops:
            starts[side] = end


def _breaks(word: Word) -> bool:
    return bool(word.after.strip("-\"'"))


def _break_finding(alignment: Alignment, each: Stretch) -> str:
    said, heard = alignment.said, alignment.heard
    word, other = said.words[each.start], heard.words[each.heard_start]
    if _breaks(word) == _breaks(other):
        return ""
    if said.is_inside_value(each.end) != heard.is_inside_value(each.heard_end) and all(
        at in side.value_at for side, at in ((said, each.end), (heard, each.heard_end))
    ):
        return "number"
    leads = word.key in listed("leading_negations") and said.words[each.end].key not in listed(
        "after_an_answer"
    )
    return "negation" if leads else ""


def break_findings(alignment: Alignment) -> Iterator[Finding]:
    """ "No, money was paid" is not "No money was paid", nor "twenty, five" "twenty five"."""
    for each in alignment.stretches:
        goes_on = each.end < len(alignment.said.words) and each.heard_end < len(alignment.heard.words)
        if each.reason == SAME and goes_on and (kind := _break_finding(alignment, each)):
            quote = quoted(alignment.said.text.quote(each.start, each.end + 1))
            yield Finding(False, f"the punctuation differs beside a {kind}: {quote}")
