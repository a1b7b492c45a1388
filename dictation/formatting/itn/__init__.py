"""Inverse text normalisation: from spoken forms to written ones, such as "section three not two" to 302.

Each reader looks at one token through a `Cursor`, and answers only when it is sure. To add a written form,
write a reader, list it in `_READERS`, and put its words in `languages/<code>/forms.toml`.
"""

from dictation.formatting.itn.cases import read_case, read_citation
from dictation.formatting.itn.cursor import Cursor, Parts
from dictation.formatting.itn.dates import read_date
from dictation.formatting.itn.exhibits import read_exhibit, read_object, read_witness
from dictation.formatting.itn.money import read_money
from dictation.formatting.itn.provisions import read_ordinal_provision, read_provision, read_statute
from dictation.formatting.itn.times import read_time

__all__ = ["Cursor", "read_form"]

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


def read_form(cursor: Cursor, index: int) -> Parts | None:
    """The form that starts at `index`, as parts in order: each has its text and the index after it."""
    stream = cursor.stream
    is_inside_word = stream.attached(index) and (stream[index - 1].is_word or stream.is_hyphen(index - 1))
    if is_inside_word and cursor.output.last.kind != "form" and stream[index].is_word:
        return None
    if cursor.is_number(index) and cursor.is_number(index - 1) and cursor.continues_a_number(index):
        return None
    return next(filter(None, (read(cursor, index) for read in _READERS)), None)
