"""Domain vocabularies: bundled, the user's own files in scribe-eval's format, or plain lists of terms."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import msgspec
import regex

from scribe_live.errors import ScribeError
from scribe_live.files.text import read_text
from scribe_live.language.registry import DATA


class Vocabulary(msgspec.Struct, frozen=True, cache_hash=True):
    """Terms that count as entities. `references` turns on the rules for witnesses, exhibits and cases."""

    name: str
    terms: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    case_sensitive: bool = False
    references: bool = False
    opposites: tuple[str, ...] = ()

    @classmethod
    def from_terms(cls, terms: Iterable[str], name: str = "terms") -> "Vocabulary":
        return cls(name, tuple(term.strip() for term in terms if term.strip()))

    @classmethod
    def from_text(cls, text: str, name: str = "vocabulary") -> "Vocabulary":
        """Parse the text of a domain file. It reads no file; `name` is what messages call it."""
        settings: dict[str, str] = {}
        terms: list[str] = []
        patterns: list[str] = []
        opposites: list[str] = []
        for number, whole in enumerate(text.removeprefix("\ufeff").splitlines(), start=1):
            line = whole.partition("#")[0].strip()
            where = f"{name}, line {number}"
            if line.startswith("@"):
                key, colon, value = line[1:].partition(":")
                if not colon:
                    raise ScribeError(f"{where}: {line!r} has no colon. Write a setting as '@name: value'.")
                settings[key.strip().lower()] = value.strip()
                if key.strip().lower() == "opposites":
                    opposites.append(_checked_opposites(value.strip(), where))
            elif line[:6].upper() == "REGEX:":
                patterns.append(_checked(line[6:].strip(), where))
            elif line:
                terms.append(line)
        if not terms and not patterns and not opposites:
            raise ScribeError(f"{name} has no terms. Put one term on each line.")
        case_sensitive = settings.get("case_sensitive", "").lower() in ("true", "yes", "1")
        name = settings.get("name", name)
        return cls(name, tuple(terms), tuple(patterns), case_sensitive, opposites=tuple(opposites))


OneDomain = str | os.PathLike[str] | Vocabulary
Domain = OneDomain | Sequence[OneDomain] | None


def _checked(pattern: str, where: str) -> str:
    try:
        regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ScribeError(f"{where}: the pattern {pattern!r} is not valid ({error}). Correct it.") from None
    if not pattern:
        raise ScribeError(f"{where}: no pattern follows 'REGEX:'. Add one, or remove the line.")
    return pattern


def _checked_opposites(line: str, where: str) -> str:
    if "|" not in line or not all(side.strip(" ,*") for side in line.split("|")):
        raise ScribeError(
            f"{where}: opposites need two sides. Write them as '@opposites: solvent | bankrupt'."
        )
    return line


def own_opposites(vocabularies: Iterable[Vocabulary]) -> tuple[str, ...]:
    return tuple(line for vocabulary in vocabularies for line in vocabulary.opposites)


@cache
def bundled_domains() -> tuple[str, ...]:
    return tuple(sorted(entry.name.removesuffix(".txt") for entry in (DATA / "domains").iterdir()))


@cache
def _bundled(name: str) -> Vocabulary:
    vocabulary = Vocabulary.from_text((DATA / "domains" / f"{name}.txt").read_text(encoding="utf-8"), name)
    return msgspec.structs.replace(vocabulary, references=name == "legal")


def load_domain(domain: Domain) -> tuple[Vocabulary, ...]:
    """The vocabularies for a bundled name, a path, "none", a vocabulary, or a sequence of these."""
    if domain is None:
        return ()
    if isinstance(domain, Vocabulary):
        return (domain,)
    if not isinstance(domain, str | os.PathLike):
        return tuple(vocabulary for each in domain for vocabulary in load_domain(each))
    if isinstance(domain, str) and domain.lower() == "none":
        return ()
    if isinstance(domain, str) and domain.lower() in bundled_domains():
        return (_bundled(domain.lower()),)
    if not os.path.exists(domain):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        names = ", ".join(bundled_domains())
        raise ScribeError(f"There is no domain {str(domain)!r}. Use {names}, none, or a vocabulary file.")
    return (Vocabulary.from_text(read_text(Path(domain)), str(domain)),)
