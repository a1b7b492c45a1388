"""Sections, articles and rules: "section four ninety eight A" is Section 498A."""

import regex

from dictation.formatting.itn.cursor import Cursor, Parts, SpokenNumber
from dictation.formatting.patterns import any_fits

_LONGEST_LIST = 16
_MOST_PARTS = 4
_PAIR = regex.compile("[A-F]{2}")
_PART = regex.compile(r"\d\d?|[a-z]|[ivx]{2,4}")


def read_provision(cursor: Cursor, start: int) -> Parts | None:
    stream, lexicon = cursor.stream, cursor.lexicon
    is_under = bool(cursor.style.under_section) and stream[start].key in lexicon.under
    cue = start + is_under
    found = lexicon.provisions.find(stream, cue)
    if not found or (is_under and stream[cue].key not in lexicon.styled):
        return None
    sure_above, after_cue = found
    first = _after_cue(cursor, cue, after_cue)
    number = _number(cursor, first)
    if not number or any_fits(lexicon.not_provision, stream, cursor.output, start, number.end):
        return None
    text, end = _with_parts(cursor, number)
    if stream[end].key != lexicon.only_before.get(stream[cue].key, stream[end].key):
        return None
    is_doubtful = number.value <= sure_above or stream[number.end - 1].key in lexicon.scales
    if number.value < 100 and any_fits(lexicon.doubtful_provision, stream, cursor.output, start, end):
        is_doubtful = True
    is_bare = end == number.end and not cursor.is_digits(first)
    if is_bare and is_doubtful and not is_under and not _is_likely(cursor, start, end):
        return None
    parts = _with_cue(cursor, start, after_cue, first, (text, end))
    is_plural = stream[cue].key in lexicon.plurals
    while len(parts) < _LONGEST_LIST and (more := _next_in_list(cursor, parts[-1][1], is_plural)):
        parts += more
    return parts


def read_ordinal_provision(cursor: Cursor, start: int) -> Parts | None:
    """Malayalam and Kannada also say "the 302nd section"."""
    number = cursor.number(start) if cursor.lexicon.follows_number else None
    if not number or not number.ordinal or cursor.is_digits(start) or cursor.continues_a_number(start):
        return None
    if not cursor.stream[number.end].key.startswith(tuple(cursor.lexicon.follows_number)):
        return None
    return [(number.digits + cursor.ending(number), number.end)] if number.value > 1 else None


def read_statute(cursor: Cursor, start: int) -> Parts | None:
    """Closes up "I P C"."""
    found = cursor.lexicon.statutes.find(cursor.stream, start)
    if not found:
        return None
    said = cursor.stream.text(start, found[1])
    return [found] if said.isascii() and said[0].isupper() and " " in said and "." not in said else None


def _after_cue(cursor: Cursor, cue: int, after_cue: int) -> int:
    stream = cursor.stream
    is_short = len(stream[cue].key) <= 3 or after_cue > cue + 1
    if stream[after_cue].key in (".", ",", "...") and not is_short:
        # A pause after the cue makes Whisper guess a mark. Without "under", the sentence may really end.
        is_pause = stream[cue - 1].key in cursor.lexicon.under and stream[after_cue + 1].key != "one"
        return after_cue + is_pause
    return cursor.after_filler(after_cue)


def _number(cursor: Cursor, index: int) -> SpokenNumber | None:
    number = cursor.label(index)
    if not number or len(number.digits) > 3 or not number.value or cursor.counts_something(number):
        return None
    if not number.in_groups:
        return number
    # In groups, hundreds come first. "Thirteen one" may be 13(1), and "three four" a list.
    hundreds = cursor.number(index)
    return number if len(number.digits) == 3 and (not hundreds or hundreds.value < 10) else None


def _is_likely(cursor: Cursor, start: int, end: int) -> bool:
    stream, lexicon = cursor.stream, cursor.lexicon
    return (
        any_fits(lexicon.likely_provision, stream, cursor.output, start, end)
        or cursor.output.last.kind == "form"
        or cursor.commands.starts_at(stream, end)
        or lexicon.statutes.find(stream, end) is not None
    )


def _with_cue(cursor: Cursor, start: int, after_cue: int, first: int, number: tuple[str, int]) -> Parts:
    stream, lexicon = cursor.stream, cursor.lexicon
    text, end = number
    cue = stream[after_cue - 1].key
    if cue in lexicon.styled:
        setting = "under_section" if stream[start].key in lexicon.under else lexicon.styled[cue]
        whole = getattr(cursor.style, setting).format(number=text)
    elif cue in lexicon.capitalised:
        whole = f"{cue.capitalize()} {text}"
    else:
        whole = stream.text(start, first) + stream[first].gap + text
    # Two parts where it can be, so that the cue and the number each keep their own time.
    if stream[first].gap == " " and whole.endswith(" " + text):
        return [(whole.removesuffix(" " + text), first), number]
    return [(whole, end)]


def _with_parts(cursor: Cursor, number: SpokenNumber) -> tuple[str, int]:
    """The number with its letter, subsection and clause."""
    if number.ending:
        return number.digits + cursor.ending(number), number.end
    text, end = number.digits, number.end
    if lettered := _letter(cursor, end):
        text, end = cursor.style.lettered.format(number=text, letter=lettered[0]), lettered[1]
    for _ in range(_MOST_PARTS):
        part = _bracketed(cursor, end) or _named_part(cursor, end)
        if not part:
            break
        text, end = text + part[0], part[1]
    return text, end


def _letter(cursor: Cursor, index: int) -> tuple[str, int] | None:
    stream, lexicon = cursor.stream, cursor.lexicon
    index += stream.is_hyphen(index)
    letter, after = cursor.letter(index), index + 1
    for end in (after + 1, after):
        pair = "".join(stream[at].text for at in range(index, end))
        if _PAIR.fullmatch(pair) and stream[end - 1].text and _ends_pair(cursor, end):
            return pair, end
    if not letter or lexicon.statutes.find(stream, index):
        return None
    if stream.attached(index):
        return None if stream.attached(after) and stream[after].is_word else (letter, after)
    if lexicon.statutes.find(stream, after):
        return letter, after
    is_initial = stream[after].key == "." and stream.attached(after + 1) and stream[after + 1].is_word
    starts_label = cursor.is_number(after + stream.is_hyphen(after)) or stream[after].key == "/"
    if is_initial or starts_label or (cursor.letter(after) and stream[after].key not in ("a", "i")):
        return None
    if stream[index].text in ("a", "i", "I") and stream[after].is_word:
        is_letter = stream[after].key in lexicon.after_small_letter or cursor.commands.starts_at(
            stream, after
        )
        return (letter, after) if is_letter and (letter == "A" or stream[after].key == "of") else None
    return None if letter == "I" else (letter, after)


def _ends_pair(cursor: Cursor, index: int) -> bool:
    """ "498 A B N S" and "302 A C.D. Rao" hold no pair of letters."""
    stream = cursor.stream
    is_initial = stream[index].key == "." and len(stream[index + 1].key) == 1
    return cursor.ends_phrase(index) and not is_initial and not cursor.letter(index)


def _bracketed(cursor: Cursor, index: int) -> tuple[str, int] | None:
    stream = cursor.stream
    if stream[index].key == "(" and _PART.fullmatch(stream[index + 1].key) and stream[index + 2].key == ")":
        inside = stream[index + 1]
        return f"({inside.text})", index + 3
    return None


def _named_part(cursor: Cursor, index: int) -> tuple[str, int] | None:
    stream = cursor.stream
    found = cursor.lexicon.parts.find(stream, stream.skip(index, ","))
    if not found:
        return None
    index = found[1]
    if bracketed := _bracketed(cursor, index):
        return bracketed
    number = cursor.whole_number(index)
    if number and number.value < 100 and not cursor.counts_something(number):
        if stream.attached(number.end) and stream[number.end].is_word:
            return None
        return f"({number.digits}){cursor.ending(number)}", number.end
    letter = cursor.letter(index).lower() or stream[index].key
    return (f"({letter})", index + 1) if not number and _PART.fullmatch(letter) and letter.isalpha() else None


def _next_in_list(cursor: Cursor, index: int, is_plural: bool) -> Parts:
    """The link and the number that continue "Sections 323, 324 and 506"."""
    stream, lexicon = cursor.stream, cursor.lexicon
    after_comma = stream.skip(index, ",")
    read_with = lexicon.read_with.skip(stream, after_comma)
    first = max(read_with, lexicon.list_words.skip(stream, after_comma))
    if first == index:
        return []
    link = stream.text(index, first)
    if read_with > after_comma and cursor.style.read_with:
        link = link.removesuffix(stream.text(after_comma, first)) + cursor.style.read_with
        if lexicon.provisions.find(stream, first):
            return [(link, first)]
    number = _number(cursor, first)
    if not number or stream[number.end].key in lexicon.months or lexicon.halves.find(stream, number.end):
        return []
    if stream[number.end].key in ("/", "-") and cursor.is_digits(number.end + 1):
        return []
    is_sure = is_plural or read_with > after_comma or number.value > 20
    if not is_sure or any_fits(lexicon.not_provision, stream, cursor.output, first, number.end):
        return []
    return [(link, first), _with_parts(cursor, number)]
