"""Written forms. Each reader looks at one place in the heard text, and answers only when it is sure."""

from dictation.formatting.itn.cases import read_case, read_citation
from dictation.formatting.itn.cursor import Parts, Place
from dictation.formatting.itn.dates import read_date
from dictation.formatting.itn.exhibits import read_exhibit, read_object, read_witness
from dictation.formatting.itn.money import read_money
from dictation.formatting.itn.provisions import read_ordinal_provision, read_provision, read_statute
from dictation.formatting.itn.times import read_time

__all__ = ["Place", "read_form"]

_READERS = (
    read_provision,
    read_exhibit,
    read_witness,
    read_object,
    read_case,
    read_statute,
    read_date,
    read_citation,
    read_time,
    read_money,
    read_ordinal_provision,
)


def read_form(place: Place, index: int) -> Parts | None:
    """The form that starts at `index`, as parts in order: each has its text and the index after it."""
    heard = place.heard
    is_inside_word = heard.attached(index) and (heard[index - 1].is_word or heard.is_hyphen(index - 1))
    if is_inside_word and place.page.last.kind != "form" and heard[index].is_word:
        return None
    if place.is_number(index) and place.is_number(index - 1) and place.continues_a_number(index):
        return None
    return next(filter(None, (read(place, index) for read in _READERS)), None)
