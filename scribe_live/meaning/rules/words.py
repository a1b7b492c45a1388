"""A text as the judge reads it: words, each with the punctuation that follows it."""

from collections.abc import Iterator, Sequence

import msgspec
import regex

from scribe_live.language.negation import is_negation
from scribe_live.language.normalise import word_key
from scribe_live.meaning.rules.word_lists import every_list, is_common, language_of, listed
from scribe_live.tokenizer.domains import Vocabulary
from scribe_live.tokenizer.tokenizer import tokenizer_for
from scribe_live.tokenizer.tokens import Token

_REFERENCES_ALONE = (Vocabulary("references", references=True),)
_SYMBOL = regex.compile(r"[%&@#§](?!.)|(?![|`^~])\p{S}")
_PIECE = regex.compile(r"[^-\u2010\u2011]+")
_PLAIN_WORD = regex.compile(r"\p{L}+")
_DIGIT = regex.compile(r"\d")


class Word(msgspec.Struct, gc=False):
    """`figure` is a word with digits, and `cited` a legal reference or the word that introduces one."""

    text: str
    start: int
    end: int
    key: str
    language: str
    figure: bool = False
    cited: bool = False
    after: str = ""


class Reading(msgspec.Struct, frozen=True, gc=False):
    """Words `start:end` stand for `key`. Two stretches with one key are the same, for this `reason`."""

    start: int
    end: int
    key: str
    reason: str


class Text(msgspec.Struct, frozen=True):
    """`language` is the row's, except that a translation into English is English."""

    text: str
    words: list[Word]
    language: str

    def quote(self, start: int, end: int) -> str:
        if start >= end:
            return ""
        return " ".join(self.text[self.words[start].start : self.words[end - 1].end].split())

    def negates(self, word: Word) -> bool:
        language = self.language if word.key.isascii() else word.language
        return not word.figure and is_negation(word.key, language)


def tokens_of(text: str) -> list[Token]:
    """Tokenise with no vocabulary, so that the words of a term can be forgiven one by one."""
    return tokenizer_for(_REFERENCES_ALONE)(text)


def is_mark(token: Token) -> bool:
    return token.category == "punctuation" and not _SYMBOL.match(token.key)


def _words(token: Token, language: str) -> Iterator[Word]:
    if token.category != "lexical" or "-" not in token.key:
        figure, cited = _DIGIT.search(token.key) is not None, token.role == "reference"
        yield Word(
            token.text, token.start, token.end, token.key, language_of(token.key, language), figure, cited
        )
        return
    for piece in _PIECE.finditer(token.text):
        key, end = word_key(piece[0]), token.start + piece.end()
        hyphen = "-" * (end < token.end)
        yield Word(piece[0], token.start + piece.start(), end, key, language_of(key, language), after=hyphen)


def _is_english(words: Sequence[Word]) -> bool:
    spelt = [word for word in words if not word.figure]
    common = sum(is_common(word.key, "en") for word in spelt)
    return all(word.language == "en" for word in spelt) and 2 * common > len(spelt)


def romanised_language(text: str) -> str:
    """The language of a text in Latin letters: English, unless a quarter of its words show another."""
    # A word with a capital is no sign: it may be a name, such as Diya.
    words = _PLAIN_WORD.findall(text)
    signs = {code: sum(map(listed("romanised_signs", code).__contains__, words)) for code in every_list()}
    likeliest = max(signs, key=signs.__getitem__)
    return likeliest if signs[likeliest] >= max(1, len(words) / 4) else "en"


def read_words(text: str, language: str) -> Text:
    words: list[Word] = []
    for token in tokens_of(text):
        if not is_mark(token):
            words += _words(token, language)
        elif words:
            words[-1].after += token.key.replace("？", "?")
    return Text(text, words, "en" if _is_english(words) else language)
