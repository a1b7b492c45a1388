"""Rich text is a transcript with punctuation and written forms. It must keep the verbatim text's words."""

from collections.abc import Sequence

import regex

from models.curation.manifest import Rejection
from scribe_live import Token, compare
from scribe_live.alignment.edits import adjacent_runs
from scribe_live.scoring.critical import states_number
from scribe_live.tokenizer.domains import Domain

_SHORT_SECONDS = 2
_SHORT_WORDS = 2
_CLOSING_MARK = regex.compile(r"(?!(?<=\.[a-zA-Z])\.)[\s.?!।॥|…]+(?=[\"'”’)]*$)")
_IS_SAID = regex.compile(r"[\p{S}%&@#]")
_ALL_CAPITALS = regex.compile(r"(?=.*[A-Z]{4})[A-Z\d'-]+(?: [A-Z\d'-]+){2,}")
_SPELT = regex.compile(r"(?<=(?:^| )[a-z]) (?=[a-z](?: |$))")


def check_form_only(verbatim: str, rich: str, language: str, domain: Domain) -> Rejection | None:
    if rich == verbatim:
        return None
    comparison = compare(verbatim, rich, language, domain)
    said, written = comparison.reference, comparison.hypothesis
    changes = [(error.reference, error.heard) for error in comparison.critical]
    for run in adjacent_runs(comparison.edits):
        span, written_span = (run[0].start, run[-1].end), (run[0].heard_start, run[-1].heard_end)
        before, after = said.tokens[slice(*span)], written.tokens[slice(*written_span)]
        if _words(before) != _words(after) and not _is_one_number(before, after, comparison.method.language):
            changes.append((said.quote(*span), written.quote(*written_span)))
    if not changes:
        return None
    return Rejection("words changed", "{!r} became {!r} in {!r}.".format(*changes[0], rich))


def _is_one_number(said: Sequence[Token], written: Sequence[Token], language: str) -> bool:
    """Whether number words became one bare figure. Its value is checked with the critical errors.

    Two words may be a rough count: "two three days" is not 23 days.
    """
    if said and written and said[0].key == written[0].key:  # The word before only gained a capital.
        said, written = said[1:], written[1:]
    is_bare_figure = _words(written).isdigit()
    return is_bare_figure and len(said) != 2 and all(states_number(token, language) for token in said)


def in_ordinary_case(verbatim: str) -> str:
    """Some corpora, such as LibriSpeech, write all in capitals. A model would learn that."""
    if not _ALL_CAPITALS.fullmatch(verbatim):
        return verbatim
    return regex.sub(r"\bi\b", "I", verbatim.lower())


def _words(tokens: Sequence[Token]) -> str:
    """Letters that were spelt out, as in "I P C", are one word."""
    keys = [token.key for token in tokens if token.category != "punctuation" or _IS_SAID.search(token.key)]
    return _SPELT.sub("", " ".join(keys))


def is_very_short(text: str, seconds: float) -> bool:
    return seconds < _SHORT_SECONDS or len(text.split()) <= _SHORT_WORDS


def without_closing_mark(text: str) -> str:
    """The dot of "p.m." is no closing mark."""
    return _CLOSING_MARK.sub("", text)
