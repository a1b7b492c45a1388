"""Scans text into words, marks, numerals and legal references, before any vocabulary is applied."""

from collections.abc import Iterator
from functools import cache, lru_cache

import msgspec
import regex

from scribe_live.language.normalise import normalise
from scribe_live.tokenizer import citations, numerals
from scribe_live.tokenizer.tokens import Category, Token

_LETTERS = r"[\p{L}\p{M}\p{No}\p{Nl}][\p{L}\p{M}\p{No}\p{Cf}]*+"
_ACRONYM = r"\p{Lu}\.(?: ?\p{Lu}\.)++(?!\p{Lu}\b)|\p{Lu}(?:\.\p{Lu})++(?![\p{L}\p{M}])\.?"
_PLAIN = regex.compile(
    rf"{_ACRONYM}|{_LETTERS}(?:[-'’\u2010\u2011]{_LETTERS})*+|\d++|\.{{3}}|-{{2,3}}|[।|]{{2}}|[^\s\p{{Cf}}\p{{Cc}}]"
)
# The hyphen in "2010-ൽ" is a matter of style, so the numeral takes it in.
_BEFORE_CASE_ENDING = regex.compile(numerals.DASH + r"(?!\p{Latin})[\p{L}\p{M}]")
_DIGIT = regex.compile(r"\d")
_INITIAL = regex.compile(r"\p{Lu}\.")
_LONGEST_CHUNK = 64
_SENTENCE_GOES_ON = regex.compile(r"[^\S\n]*+[\p{Ll}\d,;:.]")
# No form has more characters than this before its first digit.
_LONGEST_LEAD = 36
_FORM_NAMES = (*numerals.KEYS, *citations.KEYS, "cue")


@lru_cache(maxsize=1 << 16)
def _classify(text: str) -> tuple[str, Category, str, str]:
    """The text is returned too, so that a long document holds each distinct word once."""
    cased = normalise(text)
    if not any(map(str.isalnum, cased)) and not regex.match(r"\p{M}", cased):
        return text, "punctuation", cased, cased
    cased = cased.replace(".", "").replace(" ", "")
    return text, "numeral" if cased.isnumeric() else "lexical", cased.lower(), cased


def split_last_dot(token: Token, text: str) -> list[Token]:
    """The dot that ends an abbreviation is a token of its own where it may end the sentence too."""
    if _SENTENCE_GOES_ON.match(text, token.end):
        return [token]
    dot = token.end - 1
    word = Token(token.text[:-1], token.start, dot, token.category, token.key, token.cased, token.role)
    return [word, Token(".", dot, token.end, "punctuation", ".", ".", "optional")]


@lru_cache(maxsize=1 << 16)
def _parts(chunk: str) -> tuple[tuple[str, int, int, Category, str, str], ...] | None:
    """The fields of the tokens between two spaces, or None if they may depend on the text that follows."""
    if len(chunk) > _LONGEST_CHUNK or ("." in chunk and _INITIAL.search(chunk)):
        return None
    if chunk.isascii() and chunk.isalpha():
        return ((chunk, 0, len(chunk), "lexical", chunk.lower(), chunk),)
    parts, end = [], 0
    for written in _PLAIN.findall(chunk):
        start = chunk.find(written, end)
        end = start + len(written)
        written, category, key, cased = _classify(written)
        parts.append((written, start, end, category, key, cased))
    return tuple(parts)


def _add_plain(tokens: list[Token], text: str, at: int, end: int) -> None:
    for chunk in text[at:end].split(" "):
        parts = _parts(chunk)
        if parts is None:
            _add_in_context(tokens, text, at, end)
            return
        for written, start, stop, category, key, cased in parts:
            tokens.append(Token(written, at + start, at + stop, category, key, cased))
        at += len(chunk) + 1


def _add_in_context(tokens: list[Token], text: str, start: int, end: int) -> None:
    for written in _PLAIN.findall(text, start, end):
        start = text.find(written, start)
        written, category, key, cased = _classify(written)
        stop = start + len(written)
        token = Token(written, start, stop, category, key, cased)
        if category == "lexical" and written[-1] == ".":
            tokens += split_last_dot(token, text)
        else:
            tokens.append(token)
        start = stop


@cache
def _forms(legal: bool) -> regex.Pattern[str]:
    named = {"cue": citations.cue_pattern(), **(citations.patterns() if legal else {}), **numerals.patterns()}
    choices = "|".join(f"(?P<{name}>{pattern})" for name, pattern in named.items())
    # A form begins at the start of a word, or at a digit or sign that is glued to one.
    return regex.compile(rf"(?:{numerals.START}(?=\S)|(?<!\d)(?=[\d₹$£€]))(?:{choices})", regex.IGNORECASE)


def _form_tokens(found: numerals.Match, text: str, legal: bool) -> list[Token]:
    start, end = found.span()
    name = next(name for name in _FORM_NAMES if (legal or name not in citations.KEYS) and found[name])
    if name == "cue":
        key = citations.cue_key(found)
        cue = Token(found[0], start, end, "entity" if legal else "lexical", key, "", "reference")
        return [cue, *citations.provisions(text, end)]
    if name in citations.KEYS:
        reference = Token(found[0], start, end, "entity", citations.KEYS[name](found), "", "reference")
        return [reference, *(citations.listed_after(found, text) if name in ("witness", "exhibit") else ())]
    if name == "numeral" and "," in found[0] and citations.starts_provisions(text, start):
        return list(citations.provisions(text, start))
    token = Token(found[0], start, end, "numeral", numerals.KEYS[name](found))
    return split_last_dot(token, text) if found["dot"] else [token]


def _all_forms(text: str, legal: bool) -> Iterator[Token]:
    """Every form holds a digit or stands just before one, so only the text near digits is searched."""
    at = 0
    while digit := _DIGIT.search(text, at):
        found = _forms(legal).search(text, max(at, digit.start() - _LONGEST_LEAD))
        if not found:
            return
        tokens = _form_tokens(found, text, legal)
        yield from tokens
        at = tokens[-1].end if tokens else found.end()


def scan(text: str, legal: bool) -> list[Token]:
    tokens: list[Token] = []
    at = 0
    for token in _all_forms(text, legal):
        if at < token.start:
            _add_plain(tokens, text, at, token.start)
        if _BEFORE_CASE_ENDING.match(text, token.end):
            token = msgspec.structs.replace(token, text=text[token.start : token.end + 1], end=token.end + 1)
        tokens.append(token)
        at = token.end
    _add_plain(tokens, text, at, len(text))
    return tokens
