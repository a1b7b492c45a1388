"""Case numbers and citations: O.S. No. 199/2000, 2024 INSC 835."""

from dictation.formatting.itn.cursor import Cursor, Parts, SpokenNumber


def read_case(cursor: Cursor, start: int) -> Parts | None:
    return _with_type(cursor, start) or _from_number_word(cursor, start)


def read_citation(cursor: Cursor, start: int) -> Parts | None:
    stream = cursor.stream
    year = cursor.year(start)
    if not year or cursor.continues_a_number(start):
        return None
    court = cursor.lexicon.courts.find(stream, stream.skip(year.end, ","))
    number = cursor.label(stream.skip(court[1], ".", ",")) if court else None
    if not court or not number or len(number.digits) > 5 or cursor.counts_something(number):
        return None
    text = cursor.style.citation.format(year=year.digits, court=court[0], number=number.digits)
    return [(text + cursor.ending(number), number.end)]


def _with_type(cursor: Cursor, start: int) -> Parts | None:
    stream = cursor.stream
    found = cursor.lexicon.case_types.find(stream, start)
    if not found:
        return None
    kind, after_kind = found
    said = stream.text(start, after_kind)
    after_kind = stream.skip(after_kind, ".") if "." in kind else after_kind
    after_kind = stream.skip(after_kind, ",")
    index = cursor.after_filler(after_kind)
    says_number = cursor.lexicon.number.find(stream, after_kind) is not None
    # "As", "St" and "I a" are also words.
    is_spelt = said.isupper() or "." in said or not said.isascii()
    is_word = said.lower() in cursor.lexicon.small_words or said.replace(" ", "") == "Ia"
    if not is_spelt and (is_word or not says_number):
        return None
    numbered = _number_and_year(cursor, index)
    if not numbered or (numbered[1] is None and not (is_spelt and says_number)):
        return None
    text, end = _written(cursor, *numbered)
    if not stream[after_kind].gap:
        return [(f"{kind} {text}", end)]
    return [(kind, after_kind), (text, end)]


def _from_number_word(cursor: Cursor, start: int) -> Parts | None:
    """For a type of case that is not listed, or is named in the language's own words."""
    stream, lexicon = cursor.stream, cursor.lexicon
    if not lexicon.number.find(stream, start) or stream[start - 1].key in lexicon.not_cases:
        return None
    index = cursor.after_filler(start)
    if not _names_a_case(cursor, start, index):
        return None
    number, year = _number_and_year(cursor, index) or (None, None)
    if not number or not year:
        return None
    if lexicon.own_number.find(stream, start):
        return [
            (stream.text(start, index), index),
            (f"{number.digits}/{year.digits}{cursor.ending(year)}", year.end),
        ]
    return [_written(cursor, number, year)]


def _names_a_case(cursor: Cursor, start: int, index: int) -> bool:
    """As "no one of 2000" and "was number one of two thousand" do not."""
    stream, before = cursor.stream, cursor.stream[start - 1]
    follows_noun = before.is_word and before.key not in cursor.lexicon.small_words
    if stream[start].key in cursor.lexicon.negating:
        is_marked = index > start + 1 or stream.attached(index)
        return cursor.is_digits(index) and (is_marked or (follows_noun and before.text[0].isupper()))
    return follows_noun or cursor.is_digits(index) or not before.is_word


def _number_and_year(cursor: Cursor, index: int) -> tuple[SpokenNumber, SpokenNumber | None] | None:
    stream = cursor.stream
    number = cursor.label(index)
    if not number or len(number.digits) > 6 or cursor.counts_something(number):
        return None
    link = stream.skip(number.end, ",")
    if stream[link].key not in cursor.lexicon.of:
        return number, None
    year = cursor.year(link + 1)
    if year and not cursor.counts_something(year) and stream[year.end].key != "/":
        return number, year
    return None if cursor.is_number(link + 1) else (number, None)


def _written(cursor: Cursor, number: SpokenNumber, year: SpokenNumber | None) -> tuple[str, int]:
    if year:
        return cursor.style.case.format(number=number.digits, year=year.digits) + cursor.ending(
            year
        ), year.end
    label = cursor.style.case.partition("{")[0]
    return label + number.digits + cursor.ending(number), number.end
