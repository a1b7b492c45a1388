"""The same word in two scripts: a loanword, a name, or a word as people romanise it.

Nothing here compares two words of one script, so मारा never meets मरा.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

import regex

from scribe_live.language.negation import is_negation
from scribe_live.language.normalise import word_key
from scribe_live.meaning.rules.spelling_variants import usual_spelling
from scribe_live.meaning.rules.word_lists import compiled_rules, every_list, is_common, lists, pattern
from scribe_live.meaning.rules.words import Text, Word
from scribe_live.scripts import BUNDLED, romanise, sound_out
from scribe_live.scripts.tables import language_of_word

_LONGEST_RUN = 3
_LONGEST_WORD = 60
# Shorter English words sound like too many native ones.
_SHORTEST_GUESS = 4
_LONG_VOWELS = {"aa": "AA", "ee": "(?:II|EE)", "ii": "II", "oo": "(?:UU|OO)", "uu": "UU"}
_LATIN_VOWEL = regex.compile("|".join([*_LONG_VOWELS, "[aeo][iu]", "[aeiou]"]))
# A vowel, or else the letter that carries one: a consonant with none of its own, or a last virama.
_NATIVE_VOWEL = regex.compile(
    r"[\p{InSC=Vowel_Independent}\p{InSC=Vowel_Dependent}]|\p{InSC=Virama}$"
    r"|\p{InSC=Consonant}(?!\p{InSC=Nukta}?[\p{InSC=Vowel_Dependent}\p{InSC=Virama}])"
)
_HIDDEN_VOWEL = regex.compile(r"(?<=[aeiou].*[^aeiou])a(?=[^aeiou])|(?<=[^aeiou][^aeiouh])a$")


_Run = tuple[int, list[Word]]


@lru_cache(maxsize=1 << 15)
def _loose(latin: str, language: str) -> str:
    """One spelling for the ways in which people write the same sounds."""
    for before, after in (*compiled_rules("latin_rules", language), *compiled_rules("latin_rules", "all")):
        latin = before.sub(after, latin)
    return latin


def _lengthens(latin: str, native: str) -> bool:
    """People write a long vowel short, but never a short one long: "maara" is not मरा."""
    written = _LATIN_VOWEL.findall(latin)
    if _LONG_VOWELS.keys().isdisjoint(written):
        return False
    names = (unicodedata.name(letter, "") for letter in _NATIVE_VOWEL.findall(native))
    # In order, each written vowel takes one of the word's. Those that are not said are passed over.
    return not all(
        any(regex.search(f" {_LONG_VOWELS.get(vowel, '.*')}$", name) for name in names) for vowel in written
    )


@cache
def _listed() -> dict[str, frozenset[str]]:
    found: dict[str, set[str]] = {}
    for code, each in every_list().items():
        for english, spellings in each.english.items():
            for spelling in spellings.split():
                found.setdefault(usual_spelling(word_key(spelling), code), set()).add(english)
    return {spelling: frozenset(english) for spelling, english in found.items()}


@lru_cache(maxsize=1 << 15)
def _plain(key: str) -> str:
    return regex.sub(r"[-. ']", "", key.lower())


def _keys(words: Sequence[Word]) -> tuple[str, ...]:
    return tuple(_plain(word.key) for word in words)


@lru_cache(maxsize=1 << 15)
def _as_english(native: str, language: str) -> frozenset[str]:
    loan = BUNDLED.find(native)
    found = {loan.mixed, loan.romanised} if loan else set()
    found |= _listed().get(usual_spelling(native, language), frozenset())
    return frozenset(_plain(usual_spelling(word.lower(), "en")) for word in found)


@lru_cache(maxsize=1 << 15)
def _as_sounds(words: tuple[str, ...], language: str) -> frozenset[str]:
    spoken = "".join(sound_out(word) for word in words).lower()
    # People leave out a last nasal dot (nahi), and the half u of a last virama (Palakkad).
    has_weak_end = words[-1][-1] in "\u0901\u0902\u0d4d" and spoken.endswith(("n", "u"))
    forms = (spoken, spoken[: -1 if has_weak_end else None])
    return frozenset(_loose(each, rules) for each in forms for rules in (language, "all"))


@lru_cache(maxsize=1 << 15)
def _readings(latin: str, language: str) -> frozenset[str]:
    """With and without a vowel that is written but not said: Kamala, Krishna."""
    silent = _HIDDEN_VOWEL.finditer(latin) if lists(language).silent_vowel else ()
    spellings = (latin, *(latin[: found.start()] + latin[found.end() :] for found in silent))
    return frozenset(_loose(each, language) for each in spellings)


def is_romanised(latin: str, native: Sequence[str], language: str) -> bool:
    same_sounds = not _readings(latin, language).isdisjoint(_as_sounds(tuple(native), language))
    return same_sounds and not _lengthens(latin, "".join(native))


@lru_cache(maxsize=1 << 12)
def _english_sounds(english: str) -> regex.Pattern[str]:
    """A pattern for the ways in which an English spelling may be said."""
    pieces, at = [], 0
    while at < len(english):
        options = ((before.match(english, at), after) for before, after in compiled_rules("sounds", "en"))
        found, sounds = next(((found, after) for found, after in options if found), (None, ""))
        sounds = sounds if found else regex.escape(english[at])
        # Malayalam and Kannada double many a consonant of a borrowed word.
        pieces.append(f"(?:{sounds})" + "{1,2}" * (english[at] not in "aeiouy"))
        at = found.end() if found else at + 1
    return regex.compile("".join(pieces))


def _may_be_borrowed(run: Sequence[Word], text: Text) -> bool:
    """Whether an English word's sounds may be guessed. With a name or a romanised word that is unsafe."""
    is_romanised_text = text.language != "en" and text.text.isascii()
    word = run[0]
    if len(run) > 1 or len(word.key) < _SHORTEST_GUESS or not word.text.islower() or is_romanised_text:
        return False
    return is_common(word.key, "en") or pattern("looks_english", "en").search(word.key) is not None


class _NativeWords:
    """The runs of words in one language's script, by how they sound and by the English that they spell."""

    def __init__(self, runs: Sequence[_Run], language: str) -> None:
        self._language = language
        self._by_english: dict[str, list[_Run]] = defaultdict(list)
        self._by_sound: dict[str, list[_Run]] = defaultdict(list)
        for run in runs:
            keys = _keys(run[1])
            for english in _as_english("".join(keys), language):
                self._by_english[english].append(run)
            for sounds in _as_sounds(keys, language) if all(map(language_of_word, keys)) else ():
                self._by_sound[sounds].append(run)

    def like(self, latin: Sequence[Word], text: Text) -> Iterator[_Run]:
        written, letters = "".join(_keys(latin)), lists("en").letter_names
        yield from self._by_english.get(_plain(usual_spelling(written, "en")), ())
        for sounds in sorted(_readings(written, self._language)):
            alike = self._by_sound.get(sounds, ())
            yield from (run for run in alike if not _lengthens(written, "".join(_keys(run[1]))))
        if len(latin) == 1 and latin[0].text.isupper() and all(letter in letters for letter in written):
            yield from self._by_sound.get(
                _loose("".join(map(letters.__getitem__, written)), self._language), ()
            )
        if _may_be_borrowed(latin, text):
            for sounds in filter(_english_sounds(written).fullmatch, self._by_sound):
                # A listed loanword is the English word that the list says.
                yield from (run for run in self._by_sound[sounds] if not BUNDLED.find(run[1][0].key))


def _negations_agree(latin: Sequence[Word], native: Sequence[Word], texts: tuple[Text, Text]) -> bool:
    """ "no" is not नौ, and "nadi" is not न दी."""
    left, right = (any(map(text.negates, run)) for text, run in zip(texts, (latin, native), strict=True))
    return left == right or (len(latin) == len(native) == 1 and not is_negation(latin[0].key, "en"))


def _runs(text: Text, span: range) -> Iterator[_Run]:
    for start in span:
        for end in range(start + 1, min(start + _LONGEST_RUN, span.stop) + 1):
            run = text.words[start:end]
            if (
                run[-1].figure
                or len(run[-1].key) > _LONGEST_WORD
                or (len(run) > 1 and run[-2].after.strip("-"))
            ):
                break
            yield start, run


def _latin_matches(
    latin: Text, native: Text, left: range, right: range
) -> Iterator[tuple[int, int, int, int]]:
    # Only the first word need be Latin, since a loanword may keep its native ending: office-ൽ.
    mine = [run for run in _runs(latin, left) if run[1][0].key[0].isascii()]
    theirs = (
        [run for run in _runs(native, right) if all(word.language != "en" for word in run[1])] if mine else []
    )
    for language in sorted({words[0].language for _, words in theirs}):
        index = _NativeWords([run for run in theirs if run[1][0].language == language], language)
        for start, words in mine:
            for other_start, others in index.like(words, latin):
                if min(len(words), len(others)) == 1 and _negations_agree(words, others, (latin, native)):
                    yield start, start + len(words), other_start, other_start + len(others)


def script_matches(said: Text, heard: Text, left: range, right: range) -> Iterator[tuple[int, int, int, int]]:
    """Each span of the reference and of the hypothesis that are one word in two scripts."""
    yield from _latin_matches(said, heard, left, right)
    yield from ((a, b, c, d) for c, d, a, b in _latin_matches(heard, said, right, left))
    for i in left:
        for j in right:
            mine, theirs = said.words[i], heard.words[j]
            if mine.language != theirs.language and "en" not in (mine.language, theirs.language):
                same_loan = _as_english(mine.key, mine.language) & _as_english(theirs.key, theirs.language)
                if same_loan or sound_out(mine.key) == sound_out(theirs.key):
                    yield i, i + 1, j, j + 1


def in_one_script(said: str, heard: str) -> tuple[str, str]:
    """For counting characters: a wrong romanised word is wrong in a letter or two, not in all of them."""
    if said.isascii() == heard.isascii() or not (said and heard):
        return said, heard
    return romanise(said).lower(), romanise(heard).lower()
