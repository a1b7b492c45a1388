"""This case's names and terms, spelt as they are listed."""

import gzip
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import msgspec

from dictation.formatting.tokens import TokenStream, tokenise

_ORDINARY_WORDS = Path(__file__).parent / "languages" / "en" / "ordinary-words.txt.gz"


class Term(msgspec.Struct, frozen=True):
    written: str
    spoken: tuple[str, ...] = ()


@cache
def ordinary_words() -> frozenset[str]:
    return frozenset(gzip.decompress(_ORDINARY_WORDS.read_bytes()).decode().split())


def are_ordinary(words: Iterable[str]) -> bool:
    """Whether all these lower-case words are everyday English."""
    return ordinary_words().issuperset(words)


class Terms:
    def __init__(self, terms: Iterable[Term] = ()) -> None:
        terms = list(terms)
        # A listed spelling comes last, so that it is never taken for another term's spoken form.
        forms = [(spoken, term.written) for term in terms for spoken in term.spoken]
        forms += [(term.written, term.written) for term in terms]
        self._written = {_keys(form): written.strip() for form, written in forms if form.strip()}
        self._beginnings = {keys[:size] for keys in self._written for size in range(1, len(keys) + 1)}
        if terms:
            ordinary_words()  # Loaded now, so that no word waits for it.

    def find(self, stream: TokenStream, start: int, *, opens_sentence: bool) -> tuple[str, int] | None:
        """The longest term that starts here, and the index after it."""
        found, end = None, start
        keys: tuple[str, ...] = ()
        while (keys := (*keys, stream[end].key.removesuffix("'s"))) in self._beginnings:
            end += 1
            if keys in self._written:
                found = keys, end
            if stream[end - 1].key.endswith("'s"):
                break
        if not found:
            return None
        keys, end = found
        written = self._written[keys]
        if stream.attached(end) and stream[end].is_word:
            return None
        looks_like_name = stream[start].text[0].isupper() and stream[start - 1].is_word and not opens_sentence
        is_plain_speech = len(keys) == 1 or keys == _keys(written)
        if is_plain_speech and not looks_like_name and are_ordinary(keys):
            return None
        if opens_sentence and written.islower() and stream[start].text[0].isupper():
            written = written[0].upper() + written[1:]
        if stream[end - 1].key.endswith("'s") and not written.endswith(("'s", "’s")):
            written += stream[end - 1].text[-2:]
        return written, end


def _keys(text: str) -> tuple[str, ...]:
    return tuple(token.key for token in tokenise(text))
