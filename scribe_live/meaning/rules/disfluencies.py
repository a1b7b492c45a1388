"""Disfluencies: words that only repeat their neighbours (echoes), and sounds of hesitation."""

from collections.abc import Sequence

from scribe_live.meaning.rules.lattice import Alignment, Side, Stretch
from scribe_live.meaning.rules.spelling_variants import usual_spelling
from scribe_live.meaning.rules.word_lists import listed

ECHO = "an echo"
FILLER = "a sound of hesitation"
_LONGEST_PHRASE = 200


def _repeated(keys: Sequence[str], start: int, end: int) -> int:
    """The length of the phrase, just before or just after, that words `start:end` repeat; or 0."""
    for size in range(1, min(end - start, _LONGEST_PHRASE) + 1):
        for step in (-size, size):
            inside = start + step >= 0 and end + step <= len(keys)
            if inside and all(keys[at] == keys[at + step] for at in range(start, end)):
                return size
    return 0


def _harmless(side: Side, keys: Sequence[str], start: int, end: int) -> str:
    if listed("fillers").issuperset(keys[start:end]):
        return FILLER
    size = _repeated(keys, start, end)
    if not size or all(at in side.value_at for at in range(start, start + size)):
        return ""
    # "not guilty, guilty" repeats the word without its negation.
    if any(map(side.text.negates, side.words[max(0, start - size - 1) : max(0, start - size)])):
        return ""
    # Inside a sentence, "not not" and कभी कभी say something else than the word alone.
    doubles = side.text.negates(side.words[start]) or keys[start] in listed("not_echoes")
    return "" if size == 1 and doubles and any(key != keys[start] for key in keys) else ECHO


def harmless_stretches(alignment: Alignment) -> dict[Stretch, str]:
    """The differences that count as errors but leave the meaning alone, each with its name."""
    said, heard = alignment.said, alignment.heard
    left, right = ([usual_spelling(word.key, word.language) for word in side.words] for side in (said, heard))
    found: dict[Stretch, str] = {}
    for each in (stretch for stretch in alignment.stretches if not stretch.reason and left and right):
        if each.start == each.end:
            found[each] = _harmless(heard, right, each.heard_start, each.heard_end)
        elif each.heard_start == each.heard_end:
            found[each] = _harmless(said, left, each.start, each.end)
    return {stretch: name for stretch, name in found.items() if name}
