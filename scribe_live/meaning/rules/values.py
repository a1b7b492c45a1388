"""Number words, in their own script or romanised, to figures."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise

import msgspec
import regex

from scribe_live.language.normalise import word_key
from scribe_live.language.registry import known_languages, load_language, word_language
from scribe_live.language.sentences import ends_sentence
from scribe_live.meaning.rules.spelling_variants import SPELLING
from scribe_live.meaning.rules.transliteration import is_romanised
from scribe_live.meaning.rules.word_lists import every_list, listed, lists
from scribe_live.meaning.rules.words import Reading, Text, Word, is_mark, tokens_of
from scribe_live.numbers import parse_digits, parse_number
from scribe_live.numbers.lexicon import lexicon, scale_words
from scribe_live.tokenizer.citations import provision_words, roman
from scribe_live.tokenizer.numerals import any_of, clock_words, months, units


@cache
def _words_of_values(language: str) -> list[str]:
    data, forms = lexicon(language).data, load_language(language).forms
    tables = (data.values, data.scales, data.adjusters, data.ordinals)
    groups = [words for table in tables for words in table.values()]
    return " ".join([*groups, *forms.months, forms.rupees, forms.clock, *forms.percent]).split()


@lru_cache(maxsize=1 << 14)
def _own_script(key: str, language: str) -> str:
    """The number word that a romanised word stands for: सौ for "sau"."""
    found = [word for word in _words_of_values(language) if is_romanised(key, [word], language)]
    numbers = {number.value if (number := parse_number([word], language)) else None for word in found}
    return found[0] if len(numbers) == 1 and key not in listed("not_numbers") else key


@cache
def _english_numbers() -> dict[str, str]:
    tables = (each.english_numbers for each in every_list().values())
    return {
        word_key(word): name for table in tables for name, words in table.items() for word in words.split()
    }


@cache
def _listed_numbers() -> dict[str, str]:
    tables = [each.numbers for each in every_list().values()]
    words = {word: value for table in tables for value, words in table.items() for word in words.split()}
    return words | {roman(number): str(number) for number in range(2, 40) if len(roman(number)) > 1}


def _runs(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    """A mark ends a number, bar a hyphen and the comma of "one lakh, fifty thousand". So does a figure."""
    start = 0
    for at, (word, following) in enumerate(pairwise(words), start=1):
        marked = word.after not in ("", "-") and not (
            word.after == "," and scale_words().get(word.key, 0) > 100
        )
        links = (
            following.key in scale_words() or following.key in lexicon(following.language).data.point.split()
        )
        if marked or (word.figure and not links):
            yield words[start:at]
            start = at
    yield words[start:]


def _is_a_guess(keys: Sequence[str], language: str, at: int, end: int) -> bool:
    """ "two three days" and दस पंद्रह लोग give a rough count, not 23 and 1015."""
    first = parse_number(keys[at:end], language)
    second = first and parse_number(keys[at + first.length : end], language)
    if not first or not second or at + first.length + second.length < end:
        return False
    if at and (keys[at - 1] in provision_words() or keys[at - 1] in ("number", "no")):
        return False
    is_year = first.value in (19, 20) and not units().keys() & keys[end : end + 1]
    return first.value < second.value <= 2 * first.value and not is_year


def _in_figures(run: Sequence[Word], language: str, in_groups: bool) -> Iterator[tuple[int, int, str]]:
    romanised = language != "en"
    keys = [
        _own_script(word.key, language) if romanised and word.key.isascii() and not word.figure else word.key
        for word in run
    ]
    keys = [_english_numbers().get(key, key) for key in keys]
    at = 0
    while at < len(run):
        spelt = at + (run[at].figure and at + 1 < len(run))
        spoken_in = (
            word_language(keys[spelt], language) if keys[spelt] != run[spelt].key else run[spelt].language
        )
        number = parse_number(keys, spoken_in, at)
        digits = parse_digits(keys, spoken_in, at) if in_groups else None
        plain = _listed_numbers().get(run[at].text if run[at].text.isupper() else keys[at])
        length, written, ending = 1, plain or keys[at], ""
        if number and not (number.length == 1 and run[at].figure) and keys[at - 1 : at + 1] != ["no", "one"]:
            length, written, ending = (
                number.length,
                f"{number.value:f}" + "th" * number.ordinal,
                number.ending,
            )
        if digits and (size := digits.length - bool(digits.letter)) > length:
            spoken = not any(word.figure for word in run[at : at + size])
            if spoken and not _is_a_guess(keys, spoken_in, at, at + size):
                length, written, ending = size, digits.digits, digits.ending
        if written != run[at].key or length > 1:
            yield run[at].start, run[at + length - 1].end, f"{written} {ending}".strip()
        at += length


def in_figures(text: Text, in_groups: bool) -> Iterator[tuple[int, int, str]]:
    """Each span of characters that spells a number, and its figures. `in_groups`, "four ninety" is 490."""
    for run in _runs(text.words):
        yield from _in_figures(run, text.language, in_groups)


def forms_agree(said: Word, heard: Word, key: str) -> bool:
    """दूसरा and दूसरी have one value, but are different words."""
    if said.language != heard.language or not lists(said.language).gendered_numbers:
        return True
    ends = [lexicon(word.language).key(word.key).rstrip("\u0902")[-1:] for word in (said, heard)]
    return not (key.endswith("th") or key == "#0.5") or ends[0] == ends[1] or said.figure or heard.figure


VALUE = "the same value in another form"
_SHORTEST_PIECE = 20
_DIGIT = regex.compile(r"\d")
_ORDINAL = regex.compile(r"(?<=\d) ?(?:st|nd|rd|th)$")
_CLOCK_SUM = regex.compile(r"(\d+):(-?\d+)")
# A telephone or account number in groups, or any number digit by digit.
_SERIAL = regex.compile(
    r"(?<![\d,.:/-])(?:(?=(?:[ -]?\d){10})\d{2,6}(?:[ -]\d{2,6})+|\d(?:[ -]\d){3,})(?![,.:/]?\d)"
)

Span = tuple[int, int]


class Value(msgspec.Struct, frozen=True, gc=False):
    """Words `start:end` state one value, with its unit. `keys` are the ways of reading it."""

    start: int
    end: int
    keys: tuple[str, ...]
    unit: str = ""


class _Version(msgspec.Struct, frozen=True):
    """For each character, `owners` has the span of the words that it stands for, if any."""

    text: str
    owners: list[Span | None]

    def span(self, start: int, end: int) -> Span | None:
        owners = [owner for owner in self.owners[start:end] if owner]
        return (owners[0][0], owners[-1][1]) if owners else None

    def replaced(self, changes: Iterable[tuple[int, int, str]]) -> "_Version":
        pieces: list[str] = []
        owners: list[Span | None] = []
        at = 0
        for start, end, new in changes:
            pieces += [self.text[at:start], new]
            owners += self.owners[at:start] + [self.span(start, end)] * len(new)
            at = end
        return _Version("".join(pieces) + self.text[at:], owners + self.owners[at:])


def _as_written(text: Text) -> _Version:
    owners: list[Span | None] = [None] * len(text.text)
    for at, word in enumerate(text.words):
        owners[word.start : word.end] = [(at, at + 1)] * (word.end - word.start)
    return _Version(regex.sub(r"\s", " ", text.text), owners)


@cache
def _rules(name: str) -> list[tuple[regex.Pattern[str], str]]:
    endings = [word for code in known_languages() for word in lexicon(code).data.digit_ordinals.split()]
    names = {
        "{month}": any_of(months()),
        "{clock}": any_of(clock_words()),
        "{unit}": any_of(units()),
        "{ordinal}": any_of(word for word in endings if not word.isascii()),
    }
    edge = r"[\p{L}\p{M}\d]"
    return [
        (regex.compile(rf"(?<!{edge}|\d[.,:/-])(?:{filled})(?!{edge}|[.,:/-]\d)", regex.IGNORECASE), after)
        for each in every_list().values()
        for before, after in getattr(each, name)
        for filled in [regex.sub(r"\{[a-z]+\}", lambda found: names[found[0]], before)]
    ]


def _clock(found: regex.Match[str]) -> str:
    """5:-15 is a quarter to five."""
    hour, minute = divmod(int(found[1]) * 60 + int(found[2]), 60)
    return f"{hour or 12}:{minute:02}"


def _rewritten(versions: list[_Version], name: str, words: Sequence[Word]) -> list[_Version]:
    """Each version under each rule alone, and under all of them in turn."""

    def apply(version: _Version, before: regex.Pattern[str], after: str) -> _Version:
        changes = [
            (*found.span(), _CLOCK_SUM.sub(_clock, found.expand(after)))
            for found in before.finditer(version.text)
            if (span := version.span(*found.span()))
            and not (name == "spoken_forms" and any(word.figure for word in words[slice(*span)]))
        ]
        return version.replaced(changes) if changes else version

    made = {version.text: version for version in versions}
    for version in versions:
        all_rules = version
        for rule in _rules(name):
            alone = apply(version, *rule)
            all_rules = alone if all_rules is version else apply(all_rules, *rule)
            made |= {alone.text: alone, all_rules.text: all_rules}
    return list(made.values())


def _without_link(key: str) -> str:
    """The ending of അഞ്ചിൽ is that of 5-ൽ."""
    return (
        key[1:]
        if len(key) > 1 and any(key[0] == each.linking_vowel for each in every_list().values())
        else key
    )


def _readings(version: _Version) -> Iterator[Reading]:
    groups: list[tuple[int, int, list[str], bool]] = []
    for token in tokens_of(version.text):
        span = version.span(token.start, token.end)
        if is_mark(token) or not span:
            continue
        key = _without_link(_ORDINAL.sub("th", token.key))
        if groups and span[0] < groups[-1][1]:
            start, _, keys, cited = groups.pop()
            groups.append((start, span[1], [*keys, key], cited))
        else:
            groups.append((*span, [key], token.role == "reference"))
    for start, end, keys, cited in groups:
        if _DIGIT.search(key := " ".join(keys)):
            yield Reading(start, end, f"#{key}", VALUE)
        elif cited:
            yield Reading(start, end, key, SPELLING)


def _longest_first(
    readings: Iterable[Reading], words: Sequence[Word], every: Iterable[Reading]
) -> list[Value]:
    keys: dict[Span, list[str]] = {}
    for reading in every:
        keys.setdefault((reading.start, reading.end), []).append(reading.key[1:])
    values: list[Value] = []
    for start, end in sorted(
        {(each.start, each.end) for each in readings}, key=lambda span: (span[0], -span[1])
    ):
        if not values or values[-1].end <= start:
            unit = units().get(words[end].key, "") if end < len(words) and not words[end - 1].after else ""
            values.append(Value(start, end + bool(unit), tuple(keys[start, end]), unit))
    return values


def _read_piece(text: Text) -> tuple[list[Value], list[Reading]]:
    words, written = text.words, _as_written(text)
    plain, grouped = (written.replaced(in_figures(text, in_groups)) for in_groups in (False, True))
    if not _DIGIT.search(plain.text):
        return [], []
    serials = grouped.replaced(
        (*found.span(), regex.sub("[ -]", "", found[0])) for found in _SERIAL.finditer(grouped.text)
    )
    likely = _rewritten([plain, grouped, serials], "spoken_forms", words)
    found = {each.text: list(_readings(each)) for each in _rewritten(likely, "other_forms", words)}
    readings = list(dict.fromkeys(reading for each in found.values() for reading in each))
    numbers = [reading for reading in readings if reading.reason == VALUE]
    stated = [reading for version in likely for reading in found[version.text] if reading.reason == VALUE]
    with_endings = [
        Reading(each.start, each.end + 1, f"{each.key} {_without_link(words[each.end].key)}", VALUE)
        for each in numbers
        if each.end < len(words) and lists(words[each.end].language).linking_vowel
    ]
    return _longest_first(stated, words, numbers), readings + with_endings


def _pieces(text: Text) -> Iterator[tuple[int, Text]]:
    """A long text, cut where no value can cross. Each piece then needs only a few versions."""
    words, first = text.words, 0
    for end in range(1, len(words) + 1):
        last = words[end - 1]
        if end == len(words) or (
            end - first > _SHORTEST_PIECE and ends_sentence(last.text + last.after, words[end].text)
        ):
            start, stop = words[first].start, words[end].start if end < len(words) else len(text.text)
            moved = [
                msgspec.structs.replace(word, start=word.start - start, end=word.end - start)
                for word in words[first:end]
            ]
            yield first, Text(text.text[start:stop], moved, text.language)
            first = end


def read_values(text: Text) -> tuple[list[Value], list[Reading]]:
    """The values that the text states, in order, and every reading by which another text may match them."""
    values: list[Value] = []
    readings: list[Reading] = []
    for first, piece in _pieces(text):
        stated, found = _read_piece(piece)
        values += [Value(first + each.start, first + each.end, each.keys, each.unit) for each in stated]
        readings += [Reading(first + each.start, first + each.end, each.key, each.reason) for each in found]
    return values, readings
