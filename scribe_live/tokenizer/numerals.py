"""Dates, times, amounts and other numerals: one token and one key for every style of the same value."""

from collections.abc import Callable
from decimal import Decimal
from functools import cache

import regex

from scribe_live.language.forms import any_of, clock_words, every_language, months, units
from scribe_live.language.normalise import ascii_digits, word_key
from scribe_live.numbers.lexicon import scale_words

Match = regex.Match[str]

START = r"(?<![\p{L}\p{M}\d])"
END = r"(?![\p{L}\p{M}\d])"
DASH = r"[-\u2010-\u2013]"
# Spaces with at most one line break: a form may wrap, but never spans two paragraphs.
GAP = r"(?:[^\S\n]{0,4}+\n?+[^\S\n]{0,8}+)"
NO_MORE_DIGITS = r"(?![.,:/-]?\d)"
GROUPED = r"(?:(?!0)(?:\d{1,3}(?:,\d{3})++|\d{1,2}(?:,\d\d)+,\d{3})(?!,?\d)|\d++)"
_DECIMAL = rf"{GROUPED}(?:\.\d++)?"
_LETTER_DIGIT_EDGE = regex.compile(r"(?<=\d)-?(?=\p{L})|(?<=[\p{L}\p{M}])-?(?=\d)")


def spaced_key(text: str) -> str:
    """498-A and 498A both give "498 a", which also lets them equal the two tokens of 498 A."""
    return _LETTER_DIGIT_EDGE.sub(" ", word_key(text))


@cache
def patterns() -> dict[str, str]:
    """By name, in the order in which they are tried. They are matched without regard to case."""
    forms = every_language()
    ordinal = any_of(word for each in forms for word in each.ordinal_endings.split())
    rupee_words = [word for each in forms for word in each.rupees.split()]
    rupees = any_of(rupee_words) + r"(?![\p{L}\p{M}])"
    short_rupees = any_of(word for word in rupee_words if len(word) <= 3)
    percent = any_of(word for each in forms for word in each.percent) + END
    clock = any_of(clock_words())
    year_word = rf"(?:{any_of(word for each in forms for word in each.year_words.split())}{GAP})?"
    paisa = any_of(word for word, unit in units().items() if unit == "paisa")
    paise = rf"(?:,?{GAP}(?:and{GAP})?(?P<paise>\d\d?){GAP}{paisa}{END})?"
    month = rf"(?P<month>{any_of(months())}){END}\.?"
    day = rf"(?P<day>\d\d?)(?!\d){ordinal}?"
    year = rf"(?P<year>\d{{4}}){NO_MORE_DIGITS}"
    scale = any_of(scale_words()) + END
    scaled = rf"(?:(?P<part>{_DECIMAL}){GAP}(?P<scale>{scale})(?:{GAP}(?=\d[\d.]*{GAP}{scale}))?)+"
    # The rest of "1 lakh 50,000". A short or ungrouped number after a sum may begin something else.
    scaled += rf"(?:{GAP}(?=\d\d?,\d{{3}}(?!,)|\d+{GAP}{rupees})(?P<part>{_DECIMAL}){NO_MORE_DIGITS})?"
    amount = rf"(?:{scaled}|(?P<part>{_DECIMAL})(?![.:/]\d))"
    only = r"(?: ?/[-\u2013=](?!\d))"
    suffix = rf"(?:{ordinal}{END}|{DASH}?[a-z]{END}(?!['’.]\p{{L}}))?"
    bare_month = rf"(?!(?-i:ma[ry]))(?P<month>{any_of(months())}){END}"
    the = r"(?:the\s{1,4}+)?+"
    return {
        "date": rf"{the}(?:(?P<day>\d\d?)(?P<mark>[./]|{DASH})(?P<month>\d\d?)(?P=mark)"
        r"(?P<year>\d{4}|\d\d)(?![./]?\d)"
        rf"|(?P<year>\d{{4}})(?P<mark>[-/])(?P<month>\d\d)(?P=mark)(?P<day>\d\d){NO_MORE_DIGITS}"
        rf"|{day}(?:{GAP}(?:day{GAP})?of)?(?:{DASH}|/|{GAP}){month}(?:{DASH}|/|,?{GAP}){year_word}{year}"
        rf"|{month}{GAP}{the}{day},?{GAP}{year}"
        rf"|(?P<year>\d{{4}}){GAP}{year_word}(?=\P{{Latin}}){month}{GAP}(?P<day>\d\d?){NO_MORE_DIGITS})",
        "day_of_month": rf"{the}(?:{day}(?:{GAP}(?:day{GAP})?of)?{GAP}{bare_month}"
        rf"|{bare_month}{GAP}{day}{END}{NO_MORE_DIGITS})",
        "time": rf"(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))?{GAP}(?P<half>[ap])(?:\. ?m(?P<dot>\.)?| ?m){END}"
        rf"|(?P<hour>\d\d?)(?::|\.(?=[0-5]\d{GAP}{clock}))(?P<minute>\d\d)(?![:.]?\d)",
        "money": rf"(?:(?:(?P<sign>[$£€])|[₹₨]|{rupees}\.?|(?-i:Re)\.(?= ?1\b)){GAP}{amount}{only}?"
        rf"(?:{GAP}{rupees}(?!\.?{GAP}\d))?"
        rf"|{amount}(?:{only}?{GAP}(?:[₹₨](?! ?\d)|(?!{short_rupees}\.?{GAP}\d){rupees}"
        rf"(?:(?<={START}..)(?P<dot>\.))?)|{only})){paise}",
        "percent": rf"(?P<part>{_DECIMAL}){GAP}(?:%|{percent})",
        "scaled": scaled,
        "numeral": rf"(?:(?<![^\s(])[-\u2212](?=\d)|(?<!\S)\.(?=\d))?{GROUPED}(?:(?:[./:]|{DASH})\d++)*"
        rf"[¼-¾²³]?{suffix}(?: ?\((?:\d\d?|[a-z]{{1,4}})\))*",
        "code": rf"\p{{Latin}}++(?:{DASH}\p{{Latin}}++)*{DASH}?\d"
        rf"(?:[\p{{Latin}}\d]|{DASH}(?=[\p{{Latin}}\d])|\.(?=\d))*",
    }


def _month(found: Match) -> int:
    month = word_key(found["month"])
    return int(month) if month.isdigit() else months().get(month, 0)


def _date(found: Match) -> str:
    day, month = int(found["day"]), _month(found)
    if not (1 <= day <= 31 and 1 <= month <= 12):
        return word_key(found[0])
    return f"{day}/{month}/{ascii_digits(found['year'])}"


def _time(found: Match) -> str:
    hour, minute, half = int(found["hour"]), int(found["minute"] or 0), (found["half"] or "").lower()
    if 12 < hour < 24 and not half and minute < 60:
        hour, half = hour - 12, "p"
    return f"{hour}:{minute:02}" + (f" {half}m" if half else "")


def _amount(found: Match) -> str:
    parts = [ascii_digits(part).replace(",", "") for part in found.captures("part")]
    scales = [scale_words()[word_key(scale)] for scale in found.captures("scale")]
    if not scales:
        return parts[0].rstrip("0").rstrip(".") if "." in parts[0] else parts[0]
    scales += [1] * (len(parts) - len(scales))
    if scales != sorted(set(scales), reverse=True) or (scales[-1] == 1 and Decimal(parts[-1]) >= scales[-2]):
        return " ".join(word_key(found[0]).split())
    total = sum((Decimal(part) * scale for part, scale in zip(parts, scales, strict=True)), Decimal())
    return f"{total.normalize():f}"


def _money(found: Match) -> str:
    amount = (found["sign"] or "₹") + _amount(found)
    return f"{amount}.{int(found['paise']):02}".rstrip("0").rstrip(".") if found["paise"] else amount


def _numeral(found: Match) -> str:
    text = found[0].replace(",", "").replace(" ", "")
    if text.endswith(".00") and text[:-3].isdigit():
        text = text[:-3]
    key = spaced_key(text) if not text.endswith(("st", "nd", "rd", "th")) else word_key(text)
    return "0" + key if key.startswith(".") else key


KEYS: dict[str, Callable[[Match], str]] = {
    "date": _date,
    # Two slashes, so that the third of April is not three quarters.
    "day_of_month": lambda found: f"{int(found['day'])}//{_month(found)}",
    "time": _time,
    "money": _money,
    "percent": lambda found: _amount(found) + "%",
    "scaled": _amount,
    "numeral": _numeral,
    "code": lambda found: spaced_key(found[0]),
}
