"""The numbers, dates and amounts that a text states, with every reading by which another may match them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise

import msgspec
import regex

from scribe_live.language.forms import provision_words, units
from scribe_live.language.normalise import word_key
from scribe_live.language.registry import load_language, word_language
from scribe_live.language.sentences import ends_sentence
from scribe_live.meaning.rules.spelling_variants import SPELLING
from scribe_live.meaning.rules.transliteration import is_romanised
from scribe_live.meaning.rules.word_lists import every_list, listed, lists
from scribe_live.meaning.rules.words import Reading, Text, Word, is_mark, tokens_of
from scribe_live.numbers import parse_number
from scribe_live.numbers.figures import Rewriting, Span, read_figure, written_forms
from scribe_live.numbers.lexicon import lexicon, scale_words
from scribe_live.tokenizer.citations import ROMAN_NUMBERS

VALUE = "the same value in another form"
_SHORTEST_PIECE = 20
_DIGIT = regex.compile(r"\d")
_ORDINAL = regex.compile(r"(?<=\d) ?(?:st|nd|rd|th)$")
# A telephone or account number in groups, or any number digit by digit.
_SERIAL = regex.compile(
    r"(?<![\d,.:/-])(?:(?=(?:[ -]?\d){10})\d{2,6}(?:[ -]\d{2,6})+|\d(?:[ -]\d){3,})(?![,.:/]?\d)"
)


class Value(msgspec.Struct, frozen=True, gc=False):
    """Words `start:end` state one value, with its unit. `keys` are the ways of reading it."""

    start: int
    end: int
    keys: tuple[str, ...]
    unit: str = ""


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
    return words | {letters: str(number) for letters, number in ROMAN_NUMBERS.items()}


def _runs(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    """The runs of words between marks. A hyphen, and the comma of "one lakh, fifty thousand", end no run."""
    start = 0
    for at, (word, following) in enumerate(pairwise(words), start=1):
        marked = word.after not in ("", "-") and not (
            word.after == "," and scale_words().get(word.key, 0) > 100
        )
        if marked or (word.figure and following.figure):
            yield words[start:at]
            start = at
    yield words[start:]


def _is_rough_count(keys: Sequence[str], language: str, at: int, end: int) -> bool:
    """ "two three days" and दस पंद्रह लोग give a rough count, not 23 and 1015."""
    language = word_language(keys[at], language)
    first = parse_number(keys[at:end], language)
    second = first and parse_number(keys[at + first.length : end], language)
    if not first or not second or at + first.length + second.length < end:
        return False
    if at and (keys[at - 1] in provision_words() or keys[at - 1] in ("number", "no")):
        return False
    is_year = first.value in (19, 20) and not units().keys() & keys[end : end + 1]
    return first.value < second.value <= 2 * first.value and not is_year


def _in_figures(run: Sequence[Word], language: str, in_groups: bool) -> Iterator[tuple[int, int, str]]:
    """Each span of characters that spells a number, in its own script or another, and its figures."""
    romanised = language != "en"
    keys = [
        _own_script(word.key, language) if romanised and word.key.isascii() and not word.figure else word.key
        for word in run
    ]
    keys = [_english_numbers().get(key, key) for key in keys]
    language = next((word.language for word in run if word.language != "en"), language)
    at = 0
    while at < len(run):
        figure = read_figure(keys, at, language, in_groups)
        if figure and figure.kind == "groups":
            end = at + figure.length
            if any(word.figure for word in run[at:end]) or _is_rough_count(keys, language, at, end):
                figure = read_figure(keys, at, language)
        plain = _listed_numbers().get(run[at].text if run[at].text.isupper() else keys[at], keys[at])
        written, length = (figure.text, figure.length) if figure else (plain, 1)
        if written != run[at].key:
            yield run[at].start, run[at + length - 1].end, written
        at += length


def forms_agree(said: Word, heard: Word, key: str) -> bool:
    """दूसरा and दूसरी have one value, but are different words."""
    if said.language != heard.language or not lists(said.language).gendered_numbers:
        return True
    ends = [lexicon(word.language).key(word.key).rstrip("\u0902")[-1:] for word in (said, heard)]
    return not (key.endswith("th") or key == "#0.5") or ends[0] == ends[1] or said.figure or heard.figure


def _without_linking_vowel(key: str) -> str:
    """The ending of അഞ്ചിൽ is that of 5-ൽ."""
    return (
        key[1:]
        if len(key) > 1 and any(key[0] == each.linking_vowel for each in every_list().values())
        else key
    )


def _readings(version: Rewriting) -> Iterator[Reading]:
    groups: list[tuple[int, int, list[str], bool]] = []
    for token in tokens_of(version.text):
        span = version.words_at(token.start, token.end)
        if is_mark(token) or not span:
            continue
        key = _without_linking_vowel(_ORDINAL.sub("th", token.key))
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
    words = text.words
    written = Rewriting.of(text.text, [(word.start, word.end) for word in text.words])
    plain, grouped = (
        written.replaced(each for run in _runs(words) for each in _in_figures(run, text.language, in_groups))
        for in_groups in (False, True)
    )
    if not _DIGIT.search(plain.text):
        return [], []
    serials = grouped.replaced(
        (*found.span(), regex.sub("[ -]", "", found[0])) for found in _SERIAL.finditer(grouped.text)
    )
    likely = written_forms(
        [plain, grouped, serials], "spoken_forms", {at for at, word in enumerate(words) if word.figure}
    )
    found = {each.text: list(_readings(each)) for each in written_forms(likely, "other_forms")}
    readings = list(dict.fromkeys(reading for each in found.values() for reading in each))
    numbers = [reading for reading in readings if reading.reason == VALUE]
    stated = [reading for version in likely for reading in found[version.text] if reading.reason == VALUE]
    with_endings = [
        Reading(each.start, each.end + 1, f"{each.key} {_without_linking_vowel(words[each.end].key)}", VALUE)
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
