"""Number words, in their own script or romanised, to figures."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise

from scribe_live.forms import units
from scribe_live.languages import load_language, word_language
from scribe_live.meaning.lists import every_list, listed, lists
from scribe_live.meaning.other_script import is_romanised
from scribe_live.meaning.words import Text, Word
from scribe_live.numbers import parse_digits, parse_number
from scribe_live.numbers.lexicon import lexicon, scale_words
from scribe_live.references import provision_words, roman
from scribe_live.spelling import word_key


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
