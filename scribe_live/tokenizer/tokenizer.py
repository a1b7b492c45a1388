"""Splits text into typed tokens, with each term of the vocabularies as a single entity."""

from collections.abc import Sequence
from functools import lru_cache

import msgspec
import regex

from scribe_live.errors import ScribeError
from scribe_live.tokenizer.citations import citation_data, lettered_references
from scribe_live.tokenizer.domains import Domain, Vocabulary, load_domain
from scribe_live.tokenizer.scanner import scan, split_last_dot
from scribe_live.tokenizer.tokens import Token

_BARE_SPACE = regex.compile(r"(?:\\[^ ]|\[(?:\\.|[^\]])*\])(*SKIP)(*FAIL)|(?:\\? )+(?![*+?{])")
_PATTERN_SECONDS = 5


class _Term(msgspec.Struct, frozen=True):
    """`cased` is set where letter case must match; `alias` is the key of a reference with many spellings."""

    cased: tuple[str, ...] | None = None
    alias: str = ""


class _Node(msgspec.Struct):
    children: dict[str, "_Node"] = {}
    terms: list[_Term] = []


def _joined(parts: Sequence[Token], cased: bool) -> str:
    """Dots and dashes in a term are style, unless they stand between two numbers."""
    kept = [
        part
        for at, part in enumerate(parts)
        if part.key not in (".", "-")
        or (0 < at < len(parts) - 1 and parts[at - 1].category == parts[at + 1].category == "numeral")
    ]
    return " ".join((part.cased or part.key) if cased else part.key for part in kept or parts)


class Tokenizer:
    """Call it with a text. Where terms overlap, the first wins, and of those the longest."""

    def __init__(self, vocabularies: tuple[Vocabulary, ...]) -> None:
        self._legal = any(vocabulary.references for vocabulary in vocabularies)
        self._root = _Node()
        self._patterns: list[regex.Pattern[str]] = []
        if self._legal:
            data = citation_data()
            for spellings in data.phrases + [name for names in data.statutes.values() for name in names]:
                alias = _joined(scan(spellings[0], legal=False), cased=False)
                for spelling in spellings:
                    self._add(spelling, case_sensitive=spelling == "v.", alias=alias)
                    self._add(spelling.removesuffix(".") if len(spelling) > 2 else "", alias=alias)
                    initials, _, rest = spelling.partition(" ")
                    if initials.isupper() and initials.isalpha() and rest:  # N.I. Act
                        self._add(f"{'.'.join(initials)}. {rest}", alias=alias)
            for spelling, alias in lettered_references():
                self._add(spelling, case_sensitive=True, alias=alias)
        for vocabulary in vocabularies:
            for term in vocabulary.terms:
                self._add(term, vocabulary.case_sensitive)
            flags = regex.POSIX | (0 if vocabulary.case_sensitive else regex.IGNORECASE)
            # A space in a pattern also matches a line break.
            wrapping = (_BARE_SPACE.sub(r"\\s+", pattern) for pattern in vocabulary.patterns)
            self._patterns += [regex.compile(pattern, flags) for pattern in wrapping]

    def _add(self, term: str, case_sensitive: bool = False, alias: str = "") -> None:
        # The comma keeps the last dot of "I.P.C." from being read as the end of a sentence.
        for parts in (scan(term + ",", self._legal)[:-1], scan(term, self._legal)):
            node = self._root
            for part in parts:
                node = node.children.setdefault(part.key, _Node())
            if parts:
                node.terms.append(
                    _Term(tuple(part.cased for part in parts) if case_sensitive else None, alias)
                )

    def __call__(self, text: str) -> list[Token]:
        tokens = scan(text, self._legal)
        first_words = self._root.children
        ends = self._pattern_ends(text, tokens) if self._patterns else {}
        if not ends and first_words.keys().isdisjoint([token.key for token in tokens]):
            return tokens
        starts = [at for at, token in enumerate(tokens) if token.key in first_words or at in ends]
        merged: list[Token] = []
        done = 0
        for start in starts:
            if start < done:
                continue
            end, alias = self._longest_term(tokens, start)
            if ends.get(start, 0) > end:
                end, alias = ends[start], ""
            if end > start:
                merged += tokens[done:start] + _entity(text, tokens[start:end], alias)
                done = end
        return merged + tokens[done:]

    def _longest_term(self, tokens: list[Token], start: int) -> tuple[int, str]:
        node, found = self._root, (start, "")
        for at in range(start, len(tokens)):
            child = node.children.get(tokens[at].key)
            if child is None:
                break
            node = child
            for term in node.terms:
                if term.cased is None or term.cased == tuple(part.cased for part in tokens[start : at + 1]):
                    found = (at + 1, term.alias)
                    break
        return found

    def _pattern_ends(self, text: str, tokens: list[Token]) -> dict[int, int]:
        """For each token at which a pattern matches whole tokens, the end of the longest match."""
        starts = {token.start: at for at, token in enumerate(tokens)}
        stops = {token.end: at + 1 for at, token in enumerate(tokens)}
        ends: dict[int, int] = {}
        for pattern in self._patterns:
            try:
                for found in pattern.finditer(text, overlapped=True, timeout=_PATTERN_SECONDS):
                    if found.start() in starts and found.end() in stops:
                        start = starts[found.start()]
                        ends[start] = max(ends.get(start, 0), stops[found.end()])
            except TimeoutError:
                raise ScribeError(
                    f"The vocabulary pattern {pattern.pattern!r} takes too long to match. Simplify it."
                ) from None
        return ends


def _entity(text: str, parts: list[Token], alias: str) -> list[Token]:
    start, end = parts[0].start, parts[-1].end
    if alias:
        token = Token(text[start:end], start, end, "entity", alias, "", "reference")
    else:
        role = "reference" if any(part.role == "reference" for part in parts) else parts[0].role
        cased = _joined(parts, cased=True) if all(part.cased for part in parts) else ""
        token = Token(text[start:end], start, end, "entity", _joined(parts, cased=False), cased, role)
    return split_last_dot(token, text) if len(parts) > 1 and parts[-1].key == "." else [token]


@lru_cache(maxsize=16)
def tokenizer_for(vocabularies: tuple[Vocabulary, ...]) -> Tokenizer:
    return Tokenizer(vocabularies)


def tokenize(text: str, domain: Domain = "legal") -> list[Token]:
    return tokenizer_for(load_domain(domain))(text)
