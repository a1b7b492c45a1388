"""English words in Indian scripts: the bundled lists, and the user's additions."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache

import msgspec
import regex

from scribe_live.language.normalise import normalise
from scribe_live.language.registry import read_data
from scribe_live.scripts.sounds import sound_out
from scribe_live.scripts.tables import language_of_word, latin_table

_PLURAL = "s"
_LONGEST_ENDING = 16


class Loan(msgspec.Struct, frozen=True):
    """A loanword, with its native ending if it has one: as it was joined on, and as it stands apart."""

    english: str
    joined: str = ""
    apart: str = ""

    @property
    def mixed(self) -> str:
        if self.apart == _PLURAL:
            return _plural(self.english)
        return f"{self.english}-{self.apart}" if self.apart else self.english

    @property
    def romanised(self) -> str:
        if self.apart in (_PLURAL, ""):
            return self.mixed
        # Without the hyphen, "case-il" would read as one English word.
        return (
            self.english
            + "-" * (not regex.search("[b-df-hj-np-tv-z]$", self.english))
            + sound_out(self.joined)
        )


def _plural(word: str) -> str:
    if regex.search("(?:ss|us|x|ch|sh)$", word):
        return word + "es"
    if regex.search("[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word.removesuffix("s") + "s"


def _spellings(listed: str) -> list[str]:
    return [spelling.strip() for spelling in listed.split(",") if spelling.strip()]


def check_loanwords(own: Mapping[str, str]) -> None:
    for english, listed in own.items():
        if not regex.fullmatch(r"\p{Latin}[\p{Latin}\d .'’&/-]*", english):
            raise ValueError(
                f'the loanword "{english}" must be in Latin letters, with its spellings after the ='
            )
        for spelling in _spellings(listed):
            if not language_of_word(spelling):
                raise ValueError(
                    f'"{spelling}", for the loanword "{english}", must be one word in an Indian script, '
                    "with a comma before the next"
                )


class _LoanwordList:
    """One language's list."""

    def __init__(self, language: str, own: Mapping[str, str]) -> None:
        rules = latin_table(language).loanwords
        self._same = [(regex.compile(pattern), written) for pattern, written in rules.same]
        bundled = read_data(dict[str, str], language, "loanwords.toml")
        dropped = {english.lower() for english, listed in own.items() if not _spellings(listed)}
        self._english = {
            self._key(spelling): english
            for english, listed in (*bundled.items(), *own.items())
            for spelling in _spellings(listed)
            if english.lower() not in dropped
        }
        self._native = set(map(self._key, rules.native))
        # By the end of an inflected word: the end of its listed spelling, and its ending.
        self._endings: dict[str, list[tuple[str, str, str]]] = defaultdict(list)
        for declension in rules.declensions:
            for end, joints in declension.stems.items():
                for joint in joints:
                    for joined, apart in declension.endings.items():
                        self._endings[self._key(joint + joined)].append((end, joined, apart))

    def find(self, word: str) -> Loan | None:
        key = self._key(word)
        if key in self._english:
            return Loan(self._english[key])
        if key in self._native:
            return None
        for cut in range(len(key) - 1, max(0, len(key) - _LONGEST_ENDING), -1):
            for end, joined, apart in self._endings.get(key[cut:], ()):
                if english := self._english.get(key[:cut] + end):
                    return Loan(english, joined, apart)
        return None

    def _key(self, word: str) -> str:
        word = normalise(word)
        for pattern, written in self._same:
            word = pattern.sub(written, word)
        return word


class Loanwords:
    def __init__(self, own: Mapping[str, str] = {}) -> None:
        """`own` gives further English words their spellings, with commas between. "" drops a word."""
        self._lists = cache(lambda language: _LoanwordList(language, own))

    def find(self, word: str) -> Loan | None:
        language = language_of_word(word)
        return self._lists(language).find(word) if language else None


BUNDLED = Loanwords()
