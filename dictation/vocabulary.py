"""This case's vocabulary: its file, and additions to it."""

from collections.abc import Iterable
from pathlib import Path

import regex

from dictation.orders import MOST_TERMS
from dictation.writing import Term
from scribe_live import read_script
from scribe_live.errors import ScribeError

_LONGEST = 200
_LAYOUT = "Put one term on each line, as 'Written' or 'Written = spoken, spoken'."


def read_terms(path: Path) -> tuple[Term, ...]:
    if path.suffix.lower() == ".csv":  # Nothing tells its title or header from a name.
        raise ScribeError(f"{path} is a table. Save the names alone as .txt, .docx or .odt. {_LAYOUT}")
    terms = []
    for number, line in enumerate(read_script(path, allow_empty=True).splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        written, *rest = regex.split(r"[=\t]", line.strip(), maxsplit=1)
        if not written.strip():
            raise ScribeError(f"{path}, line {number}, has no written form. {_LAYOUT}")
        terms.append(Term(written, tuple(regex.split(r"[,;=\t]", "".join(rest)))))
    if not terms:
        raise ScribeError(f"{path} has no terms. {_LAYOUT}")
    return with_terms((), terms)


def with_terms(known: Iterable[Term], added: Iterable[Term]) -> tuple[Term, ...]:
    """Each written form once, with all its spoken forms."""
    spoken: dict[str, list[str]] = {}
    for term in (*known, *added):
        written, *forms = (" ".join(form.split()) for form in (term.written, *term.spoken))
        if not any(map(str.isalnum, written)) or max(map(len, (written, *forms))) > _LONGEST:
            raise ScribeError(f"{written[:40]!r} is no term. Give a name of 1 to {_LONGEST} letters.")
        spoken.setdefault(written, []).extend(filter(None, forms))
    if len(spoken) > MOST_TERMS:
        raise ScribeError(f"The vocabulary has over {MOST_TERMS} terms. Keep to the names in this case.")
    return tuple(Term(written, tuple(dict.fromkeys(forms))) for written, forms in spoken.items())
