"""The labels of witnesses, exhibits and material objects: PW1, Ex.P12, MO3."""

import regex

from dictation.formatting.itn.cursor import Cursor, Parts, SpokenNumber
from dictation.formatting.tokens import Phrases
from scribe_live.numbers import is_negation

_LONGEST_LIST = 16
_ZERO_FOR_O = regex.compile(r"0[1-9]\d?")


def read_witness(cursor: Cursor, start: int) -> Parts | None:
    found = _marked(cursor, cursor.lexicon.witnesses, start)
    if not found:
        return _plural(cursor, cursor.lexicon.witnesses, start)
    letters, number = found
    return [(_witness(cursor, letters, number) + cursor.ending(number), number.end)]


def read_object(cursor: Cursor, start: int) -> Parts | None:
    stream = cursor.stream
    # Whisper often writes the O of MO as a zero: M01.
    if stream[start].key == "m":
        at = start + 1 + stream.is_hyphen(start + 1)
        is_code = stream.attached(at + 1) and (stream[at + 1].is_word or stream.is_hyphen(at + 1))
        if stream.attached(at) and _ZERO_FOR_O.fullmatch(stream[at].key) and not is_code:
            return [(cursor.style.object.format(number=stream[at].key[1:]), at + 1)]
    found = _marked(cursor, cursor.lexicon.objects, start)
    if not found:
        return _plural(cursor, cursor.lexicon.objects, start)
    number = found[1]
    return [(cursor.style.object.format(number=number.digits) + cursor.ending(number), number.end)]


def read_exhibit(cursor: Cursor, start: int) -> Parts | None:
    stream, lexicon = cursor.stream, cursor.lexicon
    if kept := lexicon.kept_exhibits.find(stream, start):
        mark = _exhibit_mark(cursor, kept[1])
        if not mark:
            return None
        parts = [(stream.text(start, kept[1]), kept[1]), ("".join(mark[:2]), mark[2])]
    elif found := lexicon.exhibits.find(stream, start):
        index = cursor.after_filler(stream.skip(found[1], ","))
        if by_witness := _witness_exhibit(cursor, index):
            return [by_witness]
        mark = _exhibit_mark(cursor, index)
        if not mark:
            return None
        parts = [(cursor.style.exhibit.format(letters=mark[0], number=mark[1]), mark[2])]
    else:
        return None
    while len(parts) < _LONGEST_LIST and (link := _link(cursor, parts[-1][1])):
        mark = _exhibit_mark(cursor, link[1])
        if not mark:
            break
        parts += [link, ("".join(mark[:2]), mark[2])]
    return parts


def _witness(cursor: Cursor, letters: str, number: SpokenNumber) -> str:
    dotted = "".join(f"{letter}." for letter in letters)
    return cursor.style.witness.format(letters=letters, dotted=dotted, number=number.digits)


def _marked(cursor: Cursor, labels: Phrases[str], start: int) -> tuple[str, SpokenNumber] | None:
    found = labels.find(cursor.stream, start)
    if not found:
        return None
    index = cursor.after_filler(found[1])
    # Whisper puts a comma at a pause, but "the PW, one Raman," is also English.
    index += cursor.stream[index].key == "," and cursor.is_digits(index + 1)
    number = _serial(cursor, index)
    return (found[0], number) if number else None


def _serial(cursor: Cursor, index: int) -> SpokenNumber | None:
    stream = cursor.stream
    is_joined = stream.attached(index) and cursor.is_digits(index) and stream[index + 1].gap
    number = cursor.label(index, before=index + 1 if is_joined else None)
    if number and number.in_groups:
        # "PW one not two" corrects itself; it does not name the 102nd witness.
        if any(is_negation(stream[at].key, "en") for at in range(index, number.end)):
            number = cursor.whole_number(index)
        elif len(number.digits) != 3:
            return None
    if not number or len(number.digits) > 3:
        return None
    return None if not stream.attached(index) and cursor.counts_something(number) else number


def _plural(cursor: Cursor, labels: Phrases[str], start: int) -> Parts | None:
    """Digits for "PWs one to three"."""
    stream = cursor.stream
    label = stream[start].text.removesuffix("s").removesuffix("'")
    if label == stream[start].text or not labels.has(label):
        return None
    parts: Parts = []
    link = stream[start].text, start + 1
    while len(parts) < _LONGEST_LIST and (number := _serial(cursor, link[1])):
        parts += [link, (number.digits + cursor.ending(number), number.end)]
        if not (following := _link(cursor, number.end)):
            break
        link = following
    return parts or None


def _link(cursor: Cursor, index: int) -> tuple[str, int] | None:
    end = cursor.lexicon.list_words.skip(cursor.stream, cursor.stream.skip(index, ","))
    return (cursor.stream.text(index, end), end) if end > index else None


def _exhibit_mark(cursor: Cursor, index: int) -> tuple[str, str, int] | None:
    stream = cursor.stream
    letter = cursor.letter(index)
    # "They exhibit a two inch cut."
    if not letter or (stream[index].text in ("a", "I") and stream[index + 1].gap):
        return None
    number = _serial(cursor, stream.skip(stream.skip(index + 1, ".", ","), "-"))
    return (letter, number.digits + cursor.ending(number), number.end) if number else None


def _witness_exhibit(cursor: Cursor, index: int) -> tuple[str, int] | None:
    """An exhibit that is numbered under the witness who proved it: Ex.PW1/A."""
    stream = cursor.stream
    found = _marked(cursor, cursor.lexicon.witnesses, index)
    if not found:
        return None
    letters, number = found
    last = stream.skip(number.end, *cursor.lexicon.of - {"of"})
    if letter := cursor.letter(last):
        if last == number.end and stream[last].text in ("a", "I"):
            return None
        mark, end = letter, last + 1
    elif last > number.end and (serial := _serial(cursor, last)):
        mark, end = serial.digits, serial.end
    else:
        return None
    return cursor.style.witness_exhibit.format(witness=_witness(cursor, letters, number), mark=mark), end
