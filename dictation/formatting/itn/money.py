"""Sums of money: "rupees one lakh fifty thousand" is Rs. 1,50,000/-."""

from decimal import Decimal

from dictation.formatting.itn.cursor import Parts, Place, Spoken
from dictation.formatting.patterns import any_fits, starts_sentence

_LARGEST = 10**15


def read_money(place: Place, start: int) -> Parts | None:
    key, lexicon = place.heard[start].key, place.lexicon
    if key in lexicon.rupees or key in lexicon.rupee_signs:
        return _word_first(place, start)
    return _amount_first(place, start)


def _word_first(place: Place, start: int) -> Parts | None:
    heard, lexicon = place.heard, place.lexicon
    if place.is_number(start - 1) and place.page.last.kind == "heard" and len(heard[start].key) > 3:
        return None  # The word belongs to the number before it.
    first = heard.skip(start + 1, ".") if len(heard[start].key) <= 3 else start + 1
    amount = _amount(place, first)
    if not amount or amount.ending or place.runs_on(amount.end) or _tops_a_range(place, amount):
        return None
    if heard.attached(amount.end) and heard[amount.end].is_word:
        return None
    if heard[amount.end].key in lexicon.vague:
        return None
    repeats_word = heard[amount.end].key in lexicon.rupees and not place.is_number(amount.end + 1)
    value, end = _with_paise(place, amount.value, amount.end + repeats_word)
    if end == amount.end and not _ends_sum(place, first, amount):
        return None
    if lexicon.keeps_own_words and not heard[start].key.isascii():
        if "{word}" in place.style.own_money:
            return [(heard.text(start, first), first), (_figures(place, amount.value), amount.end)]
        return [(_in_style(place.style.own_money, place, value), end)]
    return [(_in_style(place.style.money, place, value), _past_dash(place, end))]


def _amount_first(place: Place, start: int) -> Parts | None:
    heard, lexicon = place.heard, place.lexicon
    amount = _amount(place, start)
    if not amount:
        return None
    after = amount.end if amount.ending else _past_dash(place, amount.end)
    word, end = (amount.ending, after) if amount.ending else (heard[after].text, after + 1)
    key = amount.ending or heard[after].key
    is_inflected = key in lexicon.inflected_rupees
    if not is_inflected and key not in lexicon.rupees:
        return None
    if len(key) <= 3 and key.isascii() and place.is_number(heard.skip(end, ".")):
        return None  # "In 2010 Rs. 500 was paid."
    if place.continues_a_number(start) or any_fits(lexicon.not_money, heard, place.page, start, end):
        return None
    if (idiom := lexicon.idioms.find(heard, start)) and any_fits(idiom[0], heard, place.page, start, end):
        return None
    if _is_split_at_comma(place, start) and place.page.latest(2)[0].kind == "heard":
        return None
    if place.meant(start) in lexicon.scales and not _may_start_bare(place, start):
        return None
    if key.isascii():
        value, end = _with_paise(place, amount.value, end)
        return [(_in_style(place.style.money, place, value), end)]
    template = "{amount} {word}" if is_inflected else place.style.own_money
    parts = [(_in_style(template, place, amount.value, word), end)]
    paise = place.whole_number(end)
    if paise and heard[paise.end].key in lexicon.paise:
        parts.append((paise.digits, paise.end))
    return parts


def _amount(place: Place, index: int) -> Spoken | None:
    amount = place.number(index, commas=True)
    if not amount or amount.ordinal or amount.value >= _LARGEST or amount.value * 100 % 1:
        return None
    has_leading_zero = place.heard[index].key.startswith("0") and amount.value >= 1
    is_fraction_in_words = amount.value < 1 and not place.is_digits(index)
    return None if has_leading_zero or is_fraction_in_words else amount


def _may_start_bare(place: Place, start: int) -> bool:
    before = place.heard[start - 1]
    return not before.is_word or before.key in place.lexicon.before_bare_scale or starts_sentence(place.page)


def _ends_sum(place: Place, first: int, amount: Spoken) -> bool:
    """With no word after it, a sum's last words may belong to what follows: "Rs. 5 lakh and 20 cows"."""
    heard, lexicon, end = place.heard, place.lexicon, amount.end
    if end == first + 1 and place.is_digits(first):
        return not _is_split_at_comma(place, end + 1)
    keys = [heard[at].key for at in range(first, end)]
    if amount.value < 10:
        return heard[end].key in lexicon.closers
    if "," in keys and heard[end].key in lexicon.starts_clause:
        return False
    if len(keys) > 2 and amount.value % 10 and heard[end].key == "of":
        return False
    is_joined = any(key == "," or key in lexicon.ranges for key in keys if key != "-")
    is_round = amount.value % 100 == 0 or lexicon.scales.isdisjoint(keys)
    return not place.counts_something(amount) and ((is_round and not is_joined) or place.ends_phrase(end))


def _is_split_at_comma(place: Place, index: int) -> bool:
    """Whether digits here may be the rest of those before a comma: "1, 50,000"."""
    heard = place.heard
    is_short = place.is_digits(index - 2) and len(heard[index - 2].key) <= 3
    return is_short and heard[index - 1].key == "," and place.is_digits(index) and len(heard[index].key) >= 3


def _tops_a_range(place: Place, amount: Spoken) -> bool:
    """In "Rs. 5 to 10 lakh", the five is five lakh."""
    heard = place.heard
    top = place.number(amount.end + 1) if heard[amount.end].key in place.lexicon.ranges else None
    return bool(top and top.value > amount.value and heard[top.end].key not in place.lexicon.rupees)


def _with_paise(place: Place, rupees: Decimal, index: int) -> tuple[Decimal, int]:
    heard, lexicon = place.heard, place.lexicon
    at = heard.skip(index, "and", ",")
    word_first = heard[at].key in lexicon.paise
    paise = place.whole_number(at + word_first)
    if not paise or paise.value > 99 or rupees % 1:
        return rupees, index
    if word_first or heard[paise.end].key in lexicon.paise:
        return rupees + paise.value / 100, paise.end + (not word_first)
    return rupees, index


def _past_dash(place: Place, index: int) -> int:
    heard = place.heard
    return index + 2 if heard[index].key == "/" and heard[index + 1].key in ("-", "–", "=") else index


def _figures(place: Place, value: Decimal) -> str:
    paise = int(value % 1 * 100)
    return place.style.grouped(int(value)) + (f".{paise:02}" if paise else "")


def _in_style(template: str, place: Place, value: Decimal, word: str = "") -> str:
    # The closing "/-" says that there are no paise.
    template = template.replace("/-", "") if value % 1 else template
    return template.format(amount=_figures(place, value), word=word)
