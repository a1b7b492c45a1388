"""Sections, articles and rules: "section four ninety eight A" is Section 498A."""

import regex

from dictation.formatting.itn.cursor import Parts, Place, Spoken
from dictation.formatting.patterns import any_fits

_LONGEST_LIST = 16
_MOST_PARTS = 4
_PAIR = regex.compile("[A-F]{2}")
_PART = regex.compile(r"\d\d?|[a-z]|[ivx]{2,4}")


def read_provision(place: Place, start: int) -> Parts | None:
    heard, lexicon = place.heard, place.lexicon
    is_under = bool(place.style.under_section) and heard[start].key in lexicon.under
    cue = start + is_under
    found = lexicon.provisions.find(heard, cue)
    if not found or (is_under and heard[cue].key not in lexicon.styled):
        return None
    sure_above, after_cue = found
    first = _after_cue(place, cue, after_cue)
    number = _number(place, first)
    if not number or any_fits(lexicon.not_provision, heard, place.page, start, number.end):
        return None
    text, end = _with_parts(place, number)
    if heard[end].key != lexicon.only_before.get(heard[cue].key, heard[end].key):
        return None
    is_doubtful = number.value <= sure_above or heard[number.end - 1].key in lexicon.scales
    if number.value < 100 and any_fits(lexicon.doubtful_provision, heard, place.page, start, end):
        is_doubtful = True
    is_bare = end == number.end and not place.is_digits(first)
    if is_bare and is_doubtful and not is_under and not _is_likely(place, start, end):
        return None
    parts = _with_cue(place, start, after_cue, first, (text, end))
    is_plural = heard[cue].key in lexicon.plurals
    while len(parts) < _LONGEST_LIST and (more := _next_in_list(place, parts[-1][1], is_plural)):
        parts += more
    return parts


def read_ordinal_provision(place: Place, start: int) -> Parts | None:
    """Malayalam and Kannada also say "the 302nd section"."""
    number = place.number(start) if place.lexicon.follows_number else None
    if not number or not number.ordinal or place.is_digits(start) or place.continues_a_number(start):
        return None
    if not place.heard[number.end].key.startswith(tuple(place.lexicon.follows_number)):
        return None
    return [(number.digits + place.ending(number), number.end)] if number.value > 1 else None


def read_statute(place: Place, start: int) -> Parts | None:
    """Closes up "I P C"."""
    found = place.lexicon.statutes.find(place.heard, start)
    if not found:
        return None
    said = place.heard.text(start, found[1])
    return [found] if said.isascii() and said[0].isupper() and " " in said and "." not in said else None


def _after_cue(place: Place, cue: int, after_cue: int) -> int:
    heard = place.heard
    is_short = len(heard[cue].key) <= 3 or after_cue > cue + 1
    if heard[after_cue].key in (".", ",", "...") and not is_short:
        # A pause after the cue makes Whisper guess a mark. Without "under", the sentence may really end.
        is_pause = heard[cue - 1].key in place.lexicon.under and heard[after_cue + 1].key != "one"
        return after_cue + is_pause
    return place.after_filler(after_cue)


def _number(place: Place, index: int) -> Spoken | None:
    number = place.label(index)
    if not number or len(number.digits) > 3 or not number.value or place.counts_something(number):
        return None
    if not number.in_groups:
        return number
    # In groups, hundreds come first. "Thirteen one" may be 13(1), and "three four" a list.
    hundreds = place.number(index)
    return number if len(number.digits) == 3 and (not hundreds or hundreds.value < 10) else None


def _is_likely(place: Place, start: int, end: int) -> bool:
    heard, lexicon = place.heard, place.lexicon
    return (
        any_fits(lexicon.likely_provision, heard, place.page, start, end)
        or place.page.last.kind == "form"
        or place.commands.starts_at(heard, end)
        or lexicon.statutes.find(heard, end) is not None
    )


def _with_cue(place: Place, start: int, after_cue: int, first: int, number: tuple[str, int]) -> Parts:
    heard, lexicon = place.heard, place.lexicon
    text, end = number
    cue = heard[after_cue - 1].key
    if cue in lexicon.styled:
        setting = "under_section" if heard[start].key in lexicon.under else lexicon.styled[cue]
        whole = getattr(place.style, setting).format(number=text)
    elif cue in lexicon.capitalised:
        whole = f"{cue.capitalize()} {text}"
    else:
        whole = heard.text(start, first) + heard[first].gap + text
    # Two parts where it can be, so that the cue and the number each keep their own time.
    if heard[first].gap == " " and whole.endswith(" " + text):
        return [(whole.removesuffix(" " + text), first), number]
    return [(whole, end)]


def _with_parts(place: Place, number: Spoken) -> tuple[str, int]:
    """The number with its letter, subsection and clause."""
    if number.ending:
        return number.digits + place.ending(number), number.end
    text, end = number.digits, number.end
    if lettered := _letter(place, end):
        text, end = place.style.lettered.format(number=text, letter=lettered[0]), lettered[1]
    for _ in range(_MOST_PARTS):
        part = _bracketed(place, end) or _named_part(place, end)
        if not part:
            break
        text, end = text + part[0], part[1]
    return text, end


def _letter(place: Place, index: int) -> tuple[str, int] | None:
    heard, lexicon = place.heard, place.lexicon
    index += heard.is_hyphen(index)
    letter, after = place.letter(index), index + 1
    for end in (after + 1, after):
        pair = "".join(heard[at].text for at in range(index, end))
        if _PAIR.fullmatch(pair) and heard[end - 1].text and _ends_pair(place, end):
            return pair, end
    if not letter or lexicon.statutes.find(heard, index):
        return None
    if heard.attached(index):
        return None if heard.attached(after) and heard[after].is_word else (letter, after)
    if lexicon.statutes.find(heard, after):
        return letter, after
    is_initial = heard[after].key == "." and heard.attached(after + 1) and heard[after + 1].is_word
    starts_label = place.is_number(after + heard.is_hyphen(after)) or heard[after].key == "/"
    if is_initial or starts_label or (place.letter(after) and heard[after].key not in ("a", "i")):
        return None
    if heard[index].text in ("a", "i", "I") and heard[after].is_word:
        is_letter = heard[after].key in lexicon.after_small_letter or place.commands.starts_at(heard, after)
        return (letter, after) if is_letter and (letter == "A" or heard[after].key == "of") else None
    return None if letter == "I" else (letter, after)


def _ends_pair(place: Place, index: int) -> bool:
    """ "498 A B N S" and "302 A C.D. Rao" hold no pair of letters."""
    heard = place.heard
    is_initial = heard[index].key == "." and len(heard[index + 1].key) == 1
    return place.ends_phrase(index) and not is_initial and not place.letter(index)


def _bracketed(place: Place, index: int) -> tuple[str, int] | None:
    heard = place.heard
    if heard[index].key == "(" and _PART.fullmatch(heard[index + 1].key) and heard[index + 2].key == ")":
        inside = heard[index + 1]
        return f"({inside.text})", index + 3
    return None


def _named_part(place: Place, index: int) -> tuple[str, int] | None:
    heard = place.heard
    found = place.lexicon.parts.find(heard, heard.skip(index, ","))
    if not found:
        return None
    index = found[1]
    if bracketed := _bracketed(place, index):
        return bracketed
    number = place.whole_number(index)
    if number and number.value < 100 and not place.counts_something(number):
        if heard.attached(number.end) and heard[number.end].is_word:
            return None
        return f"({number.digits}){place.ending(number)}", number.end
    letter = place.letter(index).lower() or heard[index].key
    return (f"({letter})", index + 1) if not number and _PART.fullmatch(letter) and letter.isalpha() else None


def _next_in_list(place: Place, index: int, is_plural: bool) -> Parts:
    """The link and the number that continue "Sections 323, 324 and 506"."""
    heard, lexicon = place.heard, place.lexicon
    after_comma = heard.skip(index, ",")
    read_with = lexicon.read_with.skip(heard, after_comma)
    first = max(read_with, lexicon.list_words.skip(heard, after_comma))
    if first == index:
        return []
    link = heard.text(index, first)
    if read_with > after_comma and place.style.read_with:
        link = link.removesuffix(heard.text(after_comma, first)) + place.style.read_with
        if lexicon.provisions.find(heard, first):
            return [(link, first)]
    number = _number(place, first)
    if not number or heard[number.end].key in lexicon.months or lexicon.halves.find(heard, number.end):
        return []
    if heard[number.end].key in ("/", "-") and place.is_digits(number.end + 1):
        return []
    is_sure = is_plural or read_with > after_comma or number.value > 20
    if not is_sure or any_fits(lexicon.not_provision, heard, place.page, first, number.end):
        return []
    return [(link, first), _with_parts(place, number)]
