"""Case numbers and citations: O.S. No. 199/2000, 2024 INSC 835."""

from dictation.formatting.itn.cursor import Parts, Place, Spoken


def read_case(place: Place, start: int) -> Parts | None:
    return _with_type(place, start) or _from_number_word(place, start)


def read_citation(place: Place, start: int) -> Parts | None:
    heard = place.heard
    year = place.year(start)
    if not year or place.continues_a_number(start):
        return None
    court = place.lexicon.courts.find(heard, heard.skip(year.end, ","))
    number = place.label(heard.skip(court[1], ".", ",")) if court else None
    if not court or not number or len(number.digits) > 5 or place.counts_something(number):
        return None
    text = place.style.citation.format(year=year.digits, court=court[0], number=number.digits)
    return [(text + place.ending(number), number.end)]


def _with_type(place: Place, start: int) -> Parts | None:
    heard = place.heard
    found = place.lexicon.case_types.find(heard, start)
    if not found:
        return None
    kind, after_kind = found
    said = heard.text(start, after_kind)
    after_kind = heard.skip(after_kind, ".") if "." in kind else after_kind
    after_kind = heard.skip(after_kind, ",")
    index = place.after_filler(after_kind)
    says_number = place.lexicon.number.find(heard, after_kind) is not None
    # "As", "St" and "I a" are also words.
    is_spelt = said.isupper() or "." in said or not said.isascii()
    is_word = said.lower() in place.lexicon.small_words or said.replace(" ", "") == "Ia"
    if not is_spelt and (is_word or not says_number):
        return None
    numbered = _number_and_year(place, index)
    if not numbered or (numbered[1] is None and not (is_spelt and says_number)):
        return None
    text, end = _written(place, *numbered)
    if not heard[after_kind].gap:
        return [(f"{kind} {text}", end)]
    return [(kind, after_kind), (text, end)]


def _from_number_word(place: Place, start: int) -> Parts | None:
    """For a type of case that is not listed, or is named in the language's own words."""
    heard, lexicon = place.heard, place.lexicon
    if not lexicon.number.find(heard, start) or heard[start - 1].key in lexicon.not_cases:
        return None
    index = place.after_filler(start)
    if not _names_a_case(place, start, index):
        return None
    number, year = _number_and_year(place, index) or (None, None)
    if not number or not year:
        return None
    if lexicon.own_number.find(heard, start):
        return [
            (heard.text(start, index), index),
            (f"{number.digits}/{year.digits}{place.ending(year)}", year.end),
        ]
    return [_written(place, number, year)]


def _names_a_case(place: Place, start: int, index: int) -> bool:
    """As "no one of 2000" and "was number one of two thousand" do not."""
    heard, before = place.heard, place.heard[start - 1]
    follows_noun = before.is_word and before.key not in place.lexicon.small_words
    if heard[start].key in place.lexicon.negating:
        is_marked = index > start + 1 or heard.attached(index)
        return place.is_digits(index) and (is_marked or (follows_noun and before.text[0].isupper()))
    return follows_noun or place.is_digits(index) or not before.is_word


def _number_and_year(place: Place, index: int) -> tuple[Spoken, Spoken | None] | None:
    heard = place.heard
    number = place.label(index)
    if not number or len(number.digits) > 6 or place.counts_something(number):
        return None
    link = heard.skip(number.end, ",")
    if heard[link].key not in place.lexicon.of:
        return number, None
    year = place.year(link + 1)
    if year and not place.counts_something(year) and heard[year.end].key != "/":
        return number, year
    return None if place.is_number(link + 1) else (number, None)


def _written(place: Place, number: Spoken, year: Spoken | None) -> tuple[str, int]:
    if year:
        return place.style.case.format(number=number.digits, year=year.digits) + place.ending(year), year.end
    label = place.style.case.partition("{")[0]
    return label + number.digits + place.ending(number), number.end
