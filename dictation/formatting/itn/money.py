"""Sums of money: "rupees one lakh fifty thousand" is Rs. 1,50,000/-."""

from decimal import Decimal

from dictation.formatting.itn.cursor import Cursor, Parts, SpokenNumber
from dictation.formatting.patterns import any_fits, starts_sentence

_LARGEST = 10**15


def read_money(cursor: Cursor, start: int) -> Parts | None:
    key, lexicon = cursor.stream[start].key, cursor.lexicon
    if key in lexicon.rupees or key in lexicon.rupee_signs:
        return _word_first(cursor, start)
    return _amount_first(cursor, start)


def _word_first(cursor: Cursor, start: int) -> Parts | None:
    stream, lexicon = cursor.stream, cursor.lexicon
    if cursor.is_number(start - 1) and cursor.output.last.kind == "raw" and len(stream[start].key) > 3:
        return None  # The word belongs to the number before it.
    first = stream.skip(start + 1, ".") if len(stream[start].key) <= 3 else start + 1
    amount = _amount(cursor, first)
    if not amount or amount.ending or cursor.runs_on(amount.end) or _tops_a_range(cursor, amount):
        return None
    if stream.attached(amount.end) and stream[amount.end].is_word:
        return None
    if stream[amount.end].key in lexicon.vague:
        return None
    repeats_word = stream[amount.end].key in lexicon.rupees and not cursor.is_number(amount.end + 1)
    value, end = _with_paise(cursor, amount.value, amount.end + repeats_word)
    if end == amount.end and not _ends_sum(cursor, first, amount):
        return None
    if lexicon.keeps_own_words and not stream[start].key.isascii():
        if "{word}" in cursor.style.own_money:
            return [(stream.text(start, first), first), (_figures(cursor, amount.value), amount.end)]
        return [(_in_style(cursor.style.own_money, cursor, value), end)]
    return [(_in_style(cursor.style.money, cursor, value), _past_dash(cursor, end))]


def _amount_first(cursor: Cursor, start: int) -> Parts | None:
    stream, lexicon = cursor.stream, cursor.lexicon
    amount = _amount(cursor, start)
    if not amount:
        return None
    after = amount.end if amount.ending else _past_dash(cursor, amount.end)
    word, end = (amount.ending, after) if amount.ending else (stream[after].text, after + 1)
    key = amount.ending or stream[after].key
    is_inflected = key in lexicon.inflected_rupees
    if not is_inflected and key not in lexicon.rupees:
        return None
    if len(key) <= 3 and key.isascii() and cursor.is_number(stream.skip(end, ".")):
        return None  # "In 2010 Rs. 500 was paid."
    if cursor.continues_a_number(start) or any_fits(lexicon.not_money, stream, cursor.output, start, end):
        return None
    if (idiom := lexicon.idioms.find(stream, start)) and any_fits(
        idiom[0], stream, cursor.output, start, end
    ):
        return None
    if _is_split_at_comma(cursor, start) and cursor.output.latest(2)[0].kind == "raw":
        return None
    if cursor.meant(start) in lexicon.scales and not _may_start_bare(cursor, start):
        return None
    if key.isascii():
        value, end = _with_paise(cursor, amount.value, end)
        return [(_in_style(cursor.style.money, cursor, value), end)]
    template = "{amount} {word}" if is_inflected else cursor.style.own_money
    parts = [(_in_style(template, cursor, amount.value, word), end)]
    paise = cursor.whole_number(end)
    if paise and stream[paise.end].key in lexicon.paise:
        parts.append((paise.digits, paise.end))
    return parts


def _amount(cursor: Cursor, index: int) -> SpokenNumber | None:
    amount = cursor.number(index, commas=True)
    if not amount or amount.ordinal or amount.value >= _LARGEST or amount.value * 100 % 1:
        return None
    has_leading_zero = cursor.stream[index].key.startswith("0") and amount.value >= 1
    is_fraction_in_words = amount.value < 1 and not cursor.is_digits(index)
    return None if has_leading_zero or is_fraction_in_words else amount


def _may_start_bare(cursor: Cursor, start: int) -> bool:
    before = cursor.stream[start - 1]
    return (
        not before.is_word or before.key in cursor.lexicon.before_bare_scale or starts_sentence(cursor.output)
    )


def _ends_sum(cursor: Cursor, first: int, amount: SpokenNumber) -> bool:
    """With no word after it, a sum's last words may belong to what follows: "Rs. 5 lakh and 20 cows"."""
    stream, lexicon, end = cursor.stream, cursor.lexicon, amount.end
    if end == first + 1 and cursor.is_digits(first):
        return not _is_split_at_comma(cursor, end + 1)
    keys = [stream[at].key for at in range(first, end)]
    if amount.value < 10:
        return stream[end].key in lexicon.closers
    if "," in keys and stream[end].key in lexicon.starts_clause:
        return False
    if len(keys) > 2 and amount.value % 10 and stream[end].key == "of":
        return False
    is_joined = any(key == "," or key in lexicon.ranges for key in keys if key != "-")
    is_round = amount.value % 100 == 0 or lexicon.scales.isdisjoint(keys)
    return not cursor.counts_something(amount) and ((is_round and not is_joined) or cursor.ends_phrase(end))


def _is_split_at_comma(cursor: Cursor, index: int) -> bool:
    """Whether digits here may be the rest of those before a comma: "1, 50,000"."""
    stream = cursor.stream
    is_short = cursor.is_digits(index - 2) and len(stream[index - 2].key) <= 3
    return (
        is_short and stream[index - 1].key == "," and cursor.is_digits(index) and len(stream[index].key) >= 3
    )


def _tops_a_range(cursor: Cursor, amount: SpokenNumber) -> bool:
    """In "Rs. 5 to 10 lakh", the five is five lakh."""
    stream = cursor.stream
    top = cursor.number(amount.end + 1) if stream[amount.end].key in cursor.lexicon.ranges else None
    return bool(top and top.value > amount.value and stream[top.end].key not in cursor.lexicon.rupees)


def _with_paise(cursor: Cursor, rupees: Decimal, index: int) -> tuple[Decimal, int]:
    stream, lexicon = cursor.stream, cursor.lexicon
    at = stream.skip(index, "and", ",")
    word_first = stream[at].key in lexicon.paise
    paise = cursor.whole_number(at + word_first)
    if not paise or paise.value > 99 or rupees % 1:
        return rupees, index
    if word_first or stream[paise.end].key in lexicon.paise:
        return rupees + paise.value / 100, paise.end + (not word_first)
    return rupees, index


def _past_dash(cursor: Cursor, index: int) -> int:
    stream = cursor.stream
    return index + 2 if stream[index].key == "/" and stream[index + 1].key in ("-", "–", "=") else index


def _figures(cursor: Cursor, value: Decimal) -> str:
    paise = int(value % 1 * 100)
    return cursor.style.grouped(int(value)) + (f".{paise:02}" if paise else "")


def _in_style(template: str, cursor: Cursor, value: Decimal, word: str = "") -> str:
    # The closing "/-" says that there are no paise.
    template = template.replace("/-", "") if value % 1 else template
    return template.format(amount=_figures(cursor, value), word=word)
