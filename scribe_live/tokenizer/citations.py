"""Witnesses, exhibits, provisions and case numbers: one key for every house style of the same reference."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from string import ascii_lowercase, ascii_uppercase

import msgspec
import regex

from scribe_live.language.forms import any_of, every_language, merged, provision_words
from scribe_live.language.normalise import ascii_digits, word_key
from scribe_live.language.registry import read_data
from scribe_live.tokenizer.numerals import DASH, END, GAP, START, Match, spaced_key
from scribe_live.tokenizer.tokens import Token

_BETWEEN = rf"(?:\.?{GAP}(?:{DASH}{GAP})?)"
_HIGHEST_ROMAN = 51
_NUMBER_WORD = r"(?:nos?\.?|numbers?)"


class CitationData(msgspec.Struct, frozen=True):
    cases: str
    cases_in_full: dict[str, str]
    reporters: str
    roman_numbered: str
    phrases: list[list[str]]
    statutes: dict[str, list[list[str]]]


@cache
def citation_data() -> CitationData:
    return read_data(CitationData, "citations.toml")


def _initial(letters: str) -> str:
    spoken = [name for name, letter in merged("initials").items() if letter in letters]
    return rf"(?P<initial>[{letters}]|{any_of(spoken)})"


@cache
def cue_pattern() -> str:
    """What a list of provisions follows, in any domain."""
    return (
        rf"(?P<under>u/|under\s+)?(?<!['’.])(?P<word>{any_of(provision_words())})"
        r"(?<!(?<!/)\bs(?!\.))"  # a lone s needs its dot
        rf"(?:\.|:|{DASH})?(?={GAP}(?:{_NUMBER_WORD}{GAP})?\d)"
    )


@cache
def patterns() -> dict[str, str]:
    """The references of the legal domain, by name, in the order in which they are tried."""
    data = citation_data()
    number = rf"(?:{_NUMBER_WORD}{GAP})?(?P<number>\d++)(?![.,:]\d{{3}})"
    witness = rf"{_initial('pdcr')}\.?{GAP}{_initial('w')}"
    exhibit = any_of(
        ["ex", "exs", "ext", "exts", "exh", "exhibit", "exhibits"]
        + [word for forms in every_language() for word in forms.exhibit.split()]
    )
    sub_mark = rf"(?:/(?P<sub>[a-z]|\d++){END}|{GAP}\((?P<sub>[a-z]|\d++)\)|(?P<sub>[a-z]){END})?"
    kinds = sorted([*data.cases.split(), *data.cases_in_full], key=len, reverse=True)
    kind = "|".join(regex.escape(each).replace(r"\.", r"\.? ?") for each in kinds)
    reporter = any_of(data.reporters.split())
    return {
        "exhibit": rf"{exhibit}{_BETWEEN}(?:{_NUMBER_WORD}{GAP})?"
        rf"(?:(?:{witness}|{_initial(ascii_lowercase)}){_BETWEEN})?{number}{sub_mark}",
        "witness": rf"(?:{witness}|{_initial('m')}\.?{GAP}{_initial('o')})(?P<plural>\.?s)?{_BETWEEN}{number}"
        rf"|(?P<initial>(?-i:A))(?:\.|{DASH})?(?P<number>\d\d?){END}(?![.,:/-]\d)",
        "abbreviated": rf"(?P<short>{any_of(merged('abbreviations'))}){_BETWEEN}{number}{sub_mark}",
        "case": rf"(?=(?-i:\p{{Lu}})|crime|case)(?P<kind>{kind}){GAP}"
        rf"(?:{_NUMBER_WORD}:?{GAP})?(?P<number>\d++)"
        rf"{GAP}(?:/|of){GAP}(?P<year>\d{{4}}|\d\d)(?![./]?\d)",
        "citation": rf"(?:\(\d{{4}}\)|\d{{4}}){GAP}(?:\(\d\d?\){GAP}|\d\d?{GAP})?(?-i:{reporter}){GAP}\d++"
        rf"|(?-i:AIR|A\.I\.R\.){GAP}\d{{4}}{GAP}(?-i:\p{{Lu}})[a-z.]{{1,7}}{GAP}\d++",
        "numbered": rf"(?:(?-i:Nos?)\.?|nos?\.|numbers?)(?={GAP}\d)",
    }


def _letters(found: Match) -> str:
    return "".join(merged("initials").get(key, key) for key in map(word_key, found.captures("initial")))


def _marked(name: str, found: Match) -> str:
    parts = [name, _letters(found), ascii_digits(found["number"])]
    return " ".join(filter(None, parts)) + (f"({word_key(found['sub'])})" if found["sub"] else "")


def _kind_key(kind: str) -> str:
    return "".join(filter(str.isalpha, kind.lower()))


@cache
def _short_kinds() -> dict[str, str]:
    return {_kind_key(full): _kind_key(short) for full, short in citation_data().cases_in_full.items()}


def _case(found: Match) -> str:
    written = _kind_key(found["kind"])
    kind = _short_kinds().get(written, written)
    return ascii_digits(f"{kind} {found['number']}/{found['year']}")


KEYS: dict[str, Callable[[Match], str]] = {
    "exhibit": partial(_marked, "exhibit"),
    "witness": partial(_marked, ""),
    "abbreviated": lambda found: _marked(merged("abbreviations")[word_key(found["short"])], found),
    "case": _case,
    "citation": lambda found: ":".join(regex.findall(r"\w+", word_key(found[0]).replace(".", ""))),
    "numbered": lambda found: "numbers" if "s" in found[0].lower() else "number",
}


@cache
def _next_in_list() -> regex.Pattern[str]:
    words = [word for forms in every_language() for word in (*forms.list_words, *forms.range_words.split())]
    return regex.compile(
        rf"{GAP}(?:,?{GAP}{any_of(word for word in words if word != '-')}|,){GAP}"
        rf"(?P<item>(?:(?P<initial>[A-Z]{{1,2}}){DASH}?)?(?P<number>\d{{1,3}}+)(?:\((?P<sub>[a-z])\))?){END}"
        r"(?![.:/]\d|,\d{3})"
    )


def listed_after(first: Match, text: str) -> Iterator[Token]:
    """The later items of "PWs 1 to 5" and "Ex.P1, P2 and D3", each with the key that it has in full."""
    name, letters, at = "exhibit" if first["exhibit"] else "", _letters(first), first.end()
    # A bare number is an item only after a plural: "PW1 and 2 others" has one witness.
    plural = first["plural"] or (name and regex.match(r"(?i)ex\w*s\b", first[0]))
    while (found := _next_in_list().match(text, at)) and (name if found["initial"] else plural):
        if found["initial"] and len(found["initial"]) != len(letters):
            return
        letters = (found["initial"] or letters).lower()
        key = " ".join(filter(None, [name, letters, ascii_digits(found["number"])]))
        key += f"({found['sub']})" if found["sub"] else ""
        yield Token(found["item"], *found.span("item"), "entity", key, "", "reference")
        at = found.end()


def roman(number: int) -> str:
    """Up to 89, which covers the orders, chapters and schedules of the codes."""
    tens = ["", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX"]
    return tens[number // 10] + ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"][number % 10]


# A single letter is more often an initial or a pronoun.
ROMAN_NUMBERS = {roman(number): number for number in range(2, 40) if len(roman(number)) > 1}


def lettered_references() -> Iterator[tuple[str, str]]:
    """The spellings and keys of references that may have no digit: Exhibit A, Order XXI."""
    for letter in ascii_uppercase:
        for word in ("Exhibit ", "exhibit ", "Exhibit-", "Ex.", "Ext.", "Exh."):
            yield word + letter, f"exhibit {letter.lower()}"
    for word in citation_data().roman_numbered.split():
        for number in range(1, _HIGHEST_ROMAN + 1):
            yield from ((f"{word} {form}", f"{word.lower()} {number}") for form in (roman(number), number))


def cue_key(found: Match) -> str:
    key = provision_words()[word_key(found["word"])]
    # "u/s" does not say whether one section follows or several.
    return f"under {key.removesuffix('s')}" if found["under"] else key


@cache
def _provision_patterns() -> tuple[regex.Pattern[str], regex.Pattern[str], regex.Pattern[str]]:
    local = any_of(merged("section_letters"))
    letter = (
        rf"(?:{DASH}?(?P<letter>[a-z]{{1,2}}(?<!st|nd|rd|th)|{local})"
        rf"| ?{DASH}? ?(?P<letter>(?-i:[A-HJ-Z])|{local})(?![.'’/]\p{{L}})){END}"
        r"| ?\((?P<letter>(?-i:[A-Z]))\)"
    )
    division = rf",?{GAP}{any_of(word for forms in every_language() for word in forms.divisions)}{END}{GAP}"
    item = (
        rf"{GAP}(?P<item>(?P<number>\d++(?:\.\d++)?)(?![.:]\d)(?!st|nd|rd|th)(?:{letter})?"
        rf"(?:(?:{division}| ?)\((?P<sub>\d\d?[a-z]?|[a-z]{{1,4}})\)|{division}(?P<sub>\d\d?|[a-z]){END})*)"
    )
    words = any_of(word for forms in every_language() for word in forms.list_words)
    separator = rf"{GAP}(?:,?{GAP}{words}|[,/]|{DASH})(?={GAP}\d(?![\d,]*,0))"
    plural = [word for word in provision_words() if not word.isascii()]
    backwards = rf"\d{{1,3}}(?:,\d{{1,3}})++{GAP}(?:of{GAP}(?:the{GAP})?)?(?:I\.?P\.?C|BNS|{any_of(plural)})"
    compile_pattern = partial(regex.compile, flags=regex.IGNORECASE)
    return compile_pattern(item), compile_pattern(separator), compile_pattern(START + backwards)


def starts_provisions(text: str, at: int) -> bool:
    """Whether "302,307" at `at` is a list because the statute or the word for sections follows it."""
    return _provision_patterns()[2].match(text, at) is not None


def provisions(text: str, at: int) -> Iterator[Token]:
    """The numbers of a list such as "147,148, 120-B and 13(1)(d)", whose commas never group digits."""
    item, separator, _ = _provision_patterns()
    while found := item.match(text, at):
        letter = word_key(found["letter"] or "")
        key = spaced_key(found["number"] + merged("section_letters").get(letter, letter))
        key += "".join(f"({word_key(sub)})" for sub in found.captures("sub"))
        yield Token(found["item"], found.start("item"), found.end(), "numeral", key)
        more = separator.match(text, found.end())
        if not more:
            return
        at = more.end()
