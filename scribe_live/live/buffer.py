"""A text that grows and shrinks at its end, with its tokens kept up to date."""

import io
from bisect import bisect_left
from collections.abc import Callable

from scribe_live.language.sentences import SENTENCE_ENDS
from scribe_live.tokenizer.tokens import Passage, Token

# New text can change how this many tokens before it are read, as "Code" does for "Indian Penal".
_UNSETTLED_TOKENS = 12
_LONGEST_SEARCH = 64


class TextBuffer:
    """A word here is any token but punctuation. The marks after it, and a quote before, belong to it."""

    def __init__(self, tokenize: Callable[[str], list[Token]], language: str) -> None:
        self.language = language
        self.tokens: list[Token] = []
        self.words: list[Token] = []
        self.length = 0
        self._token_of_word: list[int] = []
        self._buffer = io.StringIO(newline="")
        self._tokenize = tokenize

    def slice(self, start: int, end: int) -> str:
        self._buffer.seek(start)
        return self._buffer.read(end - start)

    def replace_from(self, offset: int, text: str) -> int:
        """Replace everything from `offset` on. Returns how many words are unchanged."""
        self._buffer.seek(offset)
        self._buffer.truncate()
        self.length = offset + self._buffer.write(text)
        first = bisect_left(self.tokens, offset, key=lambda token: token.end) - _UNSETTLED_TOKENS
        floor = max(0, first - _LONGEST_SEARCH)
        while (
            first > floor and not self.tokens[first - 1].category == self.tokens[first].category == "lexical"
        ):
            first -= 1
        return self.retokenize(max(0, first))

    def retokenize(self, first: int = 0) -> int:
        base = self.tokens[first].start if first else 0
        fresh = self._tokenize(self.slice(base, self.length))
        if base:
            fresh = [
                Token(t.text, t.start + base, t.end + base, t.category, t.key, t.cased, t.role) for t in fresh
            ]
        same, shared = 0, min(len(fresh), len(self.tokens) - first)
        while same < shared and fresh[same] == self.tokens[first + same]:
            same += 1
        self.tokens[first + same :] = fresh[same:]
        kept = bisect_left(self._token_of_word, first + same)
        added = [
            at for at in range(first + same, len(self.tokens)) if self.tokens[at].category != "punctuation"
        ]
        self._token_of_word[kept:] = added
        self.words[kept:] = [self.tokens[at] for at in added]
        return kept

    def edge(self, word: int) -> int:
        """The index of the first token that belongs to this word."""
        if word >= len(self.words) and word:
            return len(self.tokens)
        if word <= 0:
            return 0
        at = first = self._token_of_word[word]
        while at > self._token_of_word[word - 1] + 1 and self.tokens[at - 1].end == self.tokens[at].start:
            at -= 1
        return at if self.tokens[at - 1].end < self.tokens[at].start else first

    def offset(self, token: int) -> int:
        return self.length if token >= len(self.tokens) else self.tokens[token].start if token else 0

    def text(self, start: int, end: int) -> str:
        """Words `start:end`, with their marks."""
        return self.slice(self.offset(self.edge(start)), self.offset(self.edge(end)))

    def begins_sentence(self, word: int) -> bool:
        if not 0 < word < len(self.words):
            return True
        marks = self.tokens[self._token_of_word[word - 1] + 1 : self._token_of_word[word]]
        return any(mark.key in SENTENCE_ENDS for mark in marks) or "\n\n" in self.slice(
            self.words[word - 1].end, self.words[word].start
        )

    def marks_at_end(self, token: int) -> int:
        """How many punctuation tokens stand just before this index."""
        word = bisect_left(self._token_of_word, token)
        return token - (self._token_of_word[word - 1] + 1 if word else 0)

    def passage(self, start: int, end: int) -> Passage:
        """Tokens `start:end` with their text."""
        if start == end:
            return Passage("", [], self.tokens[start - 1].end if start else 0)
        first = self.offset(start)
        return Passage(self.slice(first, self.offset(end)), self.tokens[start:end], first)
