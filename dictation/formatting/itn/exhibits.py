"""The marks of witnesses, exhibits and material objects: PW1, Ex.P12, MO3."""

import regex

from dictation.formatting.itn.cursor import Parts, Place, Spoken
from dictation.formatting.tokens import Phrases
from scribe_live.numbers import is_negation

_LONGEST_LIST = 16
_ZERO_FOR_O = regex.compile(r"0[1-9]\d?")


def read_witness(place: Place, start: int) -> Parts | None:
    found = _marked(place, place.lexicon.witnesses, start)
    if not found:
        return _plural(place, place.lexicon.witnesses, start)
    letters, number = found
    return [(_witness(place, letters, number) + place.ending(number), number.end)]


def read_object(place: Place, start: int) -> Parts | None:
    heard = place.heard
    # Whisper often writes the O of MO as a zero: M01.
    if heard[start].key == "m":
        at = start + 1 + heard.is_hyphen(start + 1)
        is_code = heard.attached(at + 1) and (heard[at + 1].is_word or heard.is_hyphen(at + 1))
        if heard.attached(at) and _ZERO_FOR_O.fullmatch(heard[at].key) and not is_code:
            return [(place.style.object.format(number=heard[at].key[1:]), at + 1)]
    found = _marked(place, place.lexicon.objects, start)
    if not found:
        return _plural(place, place.lexicon.objects, start)
    number = found[1]
    return [(place.style.object.format(number=number.digits) + place.ending(number), number.end)]


def read_exhibit(place: Place, start: int) -> Parts | None:
    heard, lexicon = place.heard, place.lexicon
    if kept := lexicon.kept_exhibits.find(heard, start):
        mark = _exhibit_mark(place, kept[1])
        if not mark:
            return None
        parts = [(heard.text(start, kept[1]), kept[1]), ("".join(mark[:2]), mark[2])]
    elif found := lexicon.exhibits.find(heard, start):
        index = place.after_filler(heard.skip(found[1], ","))
        if by_witness := _witness_exhibit(place, index):
            return [by_witness]
        mark = _exhibit_mark(place, index)
        if not mark:
            return None
        parts = [(place.style.exhibit.format(letters=mark[0], number=mark[1]), mark[2])]
    else:
        return None
    while len(parts) < _LONGEST_LIST and (link := _link(place, parts[-1][1])):
        mark = _exhibit_mark(place, link[1])
        if not mark:
            break
        parts += [link, ("".join(mark[:2]), mark[2])]
    return parts


def _witness(place: Place, letters: str, number: Spoken) -> str:
    dotted = "".join(f"{letter}." for letter in letters)
    return place.style.witness.format(letters=letters, dotted=dotted, number=number.digits)


def _marked(place: Place, labels: Phrases[str], start: int) -> tuple[str, Spoken] | None:
    found = labels.find(place.heard, start)
    if not found:
        return None
    index = place.after_filler(found[1])
    # Whisper puts a comma at a pause, but "the PW, one Raman," is also English.
    index += place.heard[index].key == "," and place.is_digits(index + 1)
    number = _serial(place, index)
    return (found[0], number) if number else None


def _serial(place: Place, index: int) -> Spoken | None:
    heard = place.heard
    is_joined = heard.attached(index) and place.is_digits(index) and heard[index + 1].gap
    number = place.label(index, before=index + 1 if is_joined else None)
    if number and number.in_groups:
        # "PW one not two" corrects itself; it does not name the 102nd witness.
        if any(is_negation(heard[at].key, "en") for at in range(index, number.end)):
            number = place.whole_number(index)
        elif len(number.digits) != 3:
            return None
    if not number or len(number.digits) > 3:
        return None
    return None if not heard.attached(index) and place.counts_something(number) else number


def _plural(place: Place, labels: Phrases[str], start: int) -> Parts | None:
    """Digits for "PWs one to three"."""
    heard = place.heard
    label = heard[start].text.removesuffix("s").removesuffix("'")
    if label == heard[start].text or not labels.has(label):
        return None
    parts: Parts = []
    link = heard[start].text, start + 1
    while len(parts) < _LONGEST_LIST and (number := _serial(place, link[1])):
        parts += [link, (number.digits + place.ending(number), number.end)]
        if not (following := _link(place, number.end)):
            break
        link = following
    return parts or None


def _link(place: Place, index: int) -> tuple[str, int] | None:
    end = place.lexicon.list_words.skip(place.heard, place.heard.skip(index, ","))
    return (place.heard.text(index, end), end) if end > index else None


def _exhibit_mark(place: Place, index: int) -> tuple[str, str, int] | None:
    heard = place.heard
    letter = place.letter(index)
    # "They exhibit a two inch cut."
    if not letter or (heard[index].text in ("a", "I") and heard[index + 1].gap):
        return None
    number = _serial(place, heard.skip(heard.skip(index + 1, ".", ","), "-"))
    return (letter, number.digits + place.ending(number), number.end) if number else None


def _witness_exhibit(place: Place, index: int) -> tuple[str, int] | None:
    """An exhibit that is numbered under the witness who proved it: Ex.PW1/A."""
    heard = place.heard
    found = _marked(place, place.lexicon.witnesses, index)
    if not found:
        return None
    letters, number = found
    last = heard.skip(number.end, *place.lexicon.of - {"of"})
    if letter := place.letter(last):
        if last == number.end and heard[last].text in ("a", "I"):
            return None
        mark, end = letter, last + 1
    elif last > number.end and (serial := _serial(place, last)):
        mark, end = serial.digits, serial.end
    else:
        return None
    return place.style.witness_exhibit.format(witness=_witness(place, letters, number), mark=mark), end
