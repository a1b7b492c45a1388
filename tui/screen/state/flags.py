"""What the operator should check: gaps, numbers, negations, opposites and doubtful words."""

from dictation.feedback.flags import Flag, flags_in
from scribe_live import tokenize
from scribe_live.language.sentences import SENTENCE_ENDS
from tui.screen.layout.cells import word_after, word_before
from tui.screen.state.buffer import Spans

_STRIDE = 600
_SENTENCE_REACH = 250
_CONTEXT_WORDS = 2


def next_stop(
    text: str,
    doubts: Spans,
    gaps: Spans,
    language: str,
    offset: int,
    forwards: bool,
    own_opposites: tuple[str, ...] = (),
) -> Flag | None:
    """The next flag, with its doubtful neighbours if it is doubtful.

    A sure number or negation is a stop of its own, so that typing over the words beside it leaves it whole.
    """

    def is_doubtful(flag: Flag) -> bool:
        return flag.kind not in ("gap", "blank") and bool(doubts.within(flag.start, flag.end))

    stop = _next_flag(text, doubts, gaps, language, offset, forwards, own_opposites)
    while stop and is_doubtful(stop):
        near = _next_flag(
            text, doubts, gaps, language, stop.end if forwards else stop.start, forwards, own_opposites
        )
        first, last = sorted((stop, near or stop))
        if not (near and is_doubtful(near) and text[first.end : last.start] in (" ", "-")):
            break
        stop = Flag(first.start, last.end, "doubtful")
    return stop


def _next_flag(
    text: str,
    doubts: Spans,
    gaps: Spans,
    language: str,
    offset: int,
    forwards: bool,
    own_opposites: tuple[str, ...],
) -> Flag | None:
    """The first that starts at or after `offset`, or the last that ends at or before it."""
    places = range(offset, len(text), _STRIDE) if forwards else range(offset - _STRIDE, -_STRIDE, -_STRIDE)
    for place in places:
        # With a margin, so that no number is cut in two.
        start = word_before(text, max(0, place - 80))
        end = word_after(text, min(len(text), place + _STRIDE + 80))
        found = [
            Flag(start + a, start + b, kind)
            for a, b, kind in flags_in(text[start:end], language, own_opposites)
        ]
        found = [flag for flag in found if not gaps.within(flag.start, flag.end)]
        found += [Flag(left, right, "gap") for left, right in gaps.within(start, end)]
        found += [
            Flag(left, right, "doubtful")
            for left, right in doubts.within(start, end)
            if not any(flag.start < right and left < flag.end for flag in found)
        ]
        if forwards and (ahead := [flag for flag in found if place <= flag.start < place + _STRIDE]):
            return min(ahead)
        if not forwards and (behind := [flag for flag in found if place < flag.end <= place + _STRIDE]):
            return max(behind)
    return None


def with_context(text: str, start: int, end: int) -> tuple[int, int]:
    """A span with the words beside it in its sentence, since a word played alone is hard to make out."""
    first, last = sentence_at(text, start + 1)[0], max(end, sentence_at(text, end)[1])
    for _ in range(_CONTEXT_WORDS):
        start, end = max(first, word_before(text, start)), min(last, word_after(text, end))
    return start, end


def sentence_at(text: str, offset: int) -> tuple[int, int]:
    """Just after a sentence, that sentence. The dots of "Rs." and "10.30" end none."""
    offset = min(offset, len(text))
    while offset and not text[offset : offset + 1].strip() and text[offset - 1].isspace():
        offset -= 1
    start = word_before(text, max(0, offset - _SENTENCE_REACH))
    end = word_after(text, min(len(text), offset + _SENTENCE_REACH))
    near = text[start:end]
    stops = [start + token.end for token in tokenize(near) if token.text in SENTENCE_ENDS]
    stops += [start + at for at, character in enumerate(near) if character == "\n"]
    return (
        max([start, *(stop for stop in stops if stop < offset)]),
        min([end, *(stop for stop in stops if stop >= offset)]),
    )
