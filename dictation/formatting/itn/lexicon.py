"""One language's written forms: its `forms.toml` over the English one, and the user's over both."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from graphlib import CycleError, TopologicalSorter
from itertools import product
from string import ascii_lowercase
from typing import NamedTuple

import msgspec
import regex
from rapidfuzz.distance import Levenshtein

from dictation.formatting.itn.grammar import Pattern
from dictation.formatting.itn.templates import Templates
from dictation.formatting.sounds import SHORTEST_KEY, SoundAlikes, sound_key
from dictation.formatting.style import Style
from dictation.formatting.tokens import Phrases, TokenStream, fold, tokenise
from scribe_live.language.registry import load_language
from scribe_live.numbers.lexicon import lexicon as number_lexicon

MIXED_IN = "en"
"""Courts mix this language's legal terms into every other."""

BUILT_IN = frozenset(
    {
        *("number", "ordinal", "sum", "number_start", "groups", "number_word", "ending"),
        *("word", "mark", "letter", "attached", "command", "sentence_start", "written"),
    }
)
"""The rules that `Reader` answers in code."""

Slips = tuple[tuple[str, str], ...]


class _Table(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A string lists words with spaces between."""


class Misheard(_Table, frozen=True):
    """A word that is a number word between certain neighbours. Among those, # is any number."""

    heard: str
    means: str
    after: str = ""
    before: str = ""


class NumberWords(_Table, frozen=True):
    starters: str = ""
    """Words that are no number alone, but may start one: "a lakh"."""
    unfinished: str = ""
    """Endings which show that more of the number follows."""
    misheard: tuple[Misheard, ...] = ()
    slips: Slips = ()
    """How the recogniser misspells a number word or a letter's name: a pattern, and what it writes."""
    ending_drops: str = ""
    ending_joint: str = ""
    """How a case ending is written after digits: without its first vowel, and after a hyphen."""


class FormFile(_Table, frozen=True):
    forms: dict[str, str | list[str]] = {}
    parts: dict[str, str | list[str]] = {}
    words: dict[str, str] = {}
    letters: dict[str, str] = {}
    """The names of Latin letters in the language's own script."""
    numbers: NumberWords = NumberWords()


class Rule(NamedTuple):
    pattern: Pattern
    template: str


class WordList(NamedTuple):
    """A phrase's value is what it is written as. An empty one keeps it as it was said."""

    marks: frozenset[str]
    phrases: tuple[Phrases[str], ...]
    by_sound: SoundAlikes[str]
    """For words that are spelt as no phrase is. They are written as listed."""

    def misspelt(self, stream: TokenStream, index: int) -> tuple[str, int] | None:
        found = self.by_sound.find(stream, index)
        if not found or any(end >= found.end for _, end in self.spelt(stream, index)):
            return None
        heard = [stream[at].key for at in range(index, found.end)]
        if found.edits and not _each_is_near(heard, fold(found.value).split()):
            return None
        return found.value, found.end

    def spelt(self, stream: TokenStream, index: int) -> list[tuple[str, int]]:
        """What each phrase here is written as, and the index after it."""
        return list(filter(None, (phrases.find(stream, index) for phrases in self.phrases)))


class Lexicon:
    """Raises ValueError, naming the rule, if one is faulty."""

    def __init__(self, language: str, bundled: Sequence[FormFile], own: FormFile, style: Style) -> None:
        files = [*bundled, own]
        self.languages = tuple(dict.fromkeys((MIXED_IN, language)))
        self.numbers = bundled[-1].numbers
        self.starters = frozenset(fold(word) for file in files for word in file.numbers.starters.split())
        self.unfinished = tuple(fold(word) for file in files for word in file.numbers.unfinished.split())
        self.misheard = {
            word: it for file in files for it in file.numbers.misheard for word in it.heard.split()
        }
        letter_names = {key: names.split() for file in files for key, names in file.letters.items()}
        self.letters = {letter: letter.upper() for letter in ascii_lowercase}
        self.letters |= {fold(name): key for key, names in letter_names.items() for name in names}
        self._letter_names = {
            key: [spelling for name in names for spelling in _spellings(name, self.numbers.slips)]
            for key, names in letter_names.items()
        }

        shared = [load_language(code).forms for code in self.languages]
        listed: dict[str, dict[str, str]] = defaultdict(dict)
        listed["case_type"] = {said: written for said, written in style.case_types.items() if written}
        for forms in shared:
            listed["rupees"] |= dict.fromkeys(forms.rupees.split(), "")
            listed["list_word"] |= dict.fromkeys(forms.list_words, "")
            for number, names in enumerate(forms.months, 1):
                listed["month"] |= dict.fromkeys(names.split(), str(number))
        for name, words in (entry for file in files for entry in file.words.items()):
            listed[name] |= map(_entry, words.split())
        self.scales, self.rupees, self.small_words = (
            frozenset(map(fold, listed[name])) for name in ("scale", "rupees", "small_word")
        )
        self.lists = {name: self._word_list(entries) for name, entries in listed.items()}
        self.legal_terms = self.lists["legal_term"]
        self._misspelt_numbers = _misspelt_numbers(language, self.numbers.slips)
        self._number_key = number_lexicon(language).key

        self.templates = Templates(style, [names.split()[0].capitalize() for names in shared[-1].months])
        self.rules: dict[str, list[Rule]] = {}
        for name, texts in (entry for file in files for entry in (file.parts | file.forms).items()):
            added = [self._rule(name, text) for text in ([texts] if isinstance(texts, str) else texts)]
            self.rules[name] = self.rules.get(name, []) + added if added else []
        added_forms = (name for file in files[::-1] for name in file.forms if name not in bundled[0].forms)
        self.forms = tuple(dict.fromkeys([*added_forms, *bundled[0].forms]))
        literals = {word for rules in self.rules.values() for rule in rules for word in rule.pattern.words}
        self.words = {word: self._word_list(dict([_entry(word)])) for word in literals}
        self.shapes = {
            shape for rules in self.rules.values() for rule in rules for shape in rule.pattern.shapes
        }
        lists = (*self.lists.values(), *self.words.values())
        tables = (table for it in lists for table in it.phrases)
        self.known_sounds = {beginning for it in lists for beginning in it.by_sound.beginnings}
        self.known_words = {".", "-", *self.letters, *self.starters, *self.misheard}
        self.known_words.update(*(table.beginnings for table in tables))
        self.forms_by_first_word: dict[Hashable, list[str]] = {}
        """`Reader` fills this as it meets words."""
        self._check_references()

    def may_be_number(self, key: str) -> bool:
        """Whether this word's neighbours may make it part of a number."""
        return key in self.starters or key in self.misheard or self.respell(key) != key

    def respell(self, key: str) -> str:
        """The number word that this is a misspelling of, or else the word itself."""
        meant = self._misspelt_numbers.get(self._number_key(key))
        return meant if meant and sound_key(key) else key

    def _rule(self, name: str, text: str) -> Rule:
        pattern, _, template = text.partition("=>")
        try:
            rule = Rule(Pattern(pattern), template.strip())
            self.templates.check(rule.template, rule.pattern.fields)
        except ValueError as error:
            raise ValueError(f"in `{name}`, {error}") from None
        return rule

    def _check_references(self) -> None:
        uses = {
            name: {it for rule in rules for it in rule.pattern.rules} for name, rules in self.rules.items()
        }
        for name, used in uses.items():
            if unknown := used - BUILT_IN - self.rules.keys() - self.lists.keys():
                raise ValueError(f"in `{name}`, there is no <{min(unknown)}>")
        try:
            TopologicalSorter(uses).prepare()
        except CycleError as error:
            raise ValueError(f"`{error.args[1][0]}` refers to itself") from None

    def _word_list(self, entries: Mapping[str, str]) -> WordList:
        """An entry with capitals is an abbreviation, which may have dots or be spelt in the own script."""
        plain = {said: written for said, written in entries.items() if said == said.lower()}
        spelt = {said: written for said, written in entries.items() if said not in plain}
        for said, written in list(spelt.items()):
            letters = "".join(token.text for token in tokenise(said) if token.is_word).upper()
            if len(letters) <= 4:
                names = (self._letter_names.get(letter, ()) for letter in letters)
                spelt |= {" ".join(spelling): written for spelling in product(*names)}
        tables = [Phrases(table, dotted=table is spelt) for table in (plain, spelt) if table]
        # Initials and short words sound like everyday words: शीशी is not C.C., and पेशे is not पैसे.
        long = (said for said in plain if len(sound_key(fold(said).replace(" ", ""))) > SHORTEST_KEY)
        by_sound = SoundAlikes({said: plain[said] or said for said in long})
        return WordList(frozenset(plain.keys() & {".", "-"}), tuple(tables), by_sound)


def _each_is_near(heard: Sequence[str], listed: Sequence[str]) -> bool:
    """A word that differs by more than one letter is another word: सहायता is not संहिता."""
    return len(heard) == len(listed) and all(
        Levenshtein.distance(sound_key(one), sound_key(other)) <= 1
        for one, other in zip(heard, listed, strict=True)
    )


def _spellings(word: str, slips: Slips) -> set[str]:
    spellings = {word}
    for pattern, written in slips:
        spellings |= {regex.sub(pattern, written, spelling) for spelling in spellings}
    return spellings


@cache
def _misspelt_numbers(language: str, slips: Slips) -> dict[str, str]:
    """Number words by their misspellings, with those that are run together: एकसो is "एक-सौ"."""
    if not slips:
        return {}
    known = number_lexicon(language)
    values, scales, adjusters = (
        [
            (heard, word)
            for words in table.values()
            for word in words.split()
            for heard in _spellings(word, slips)
        ]
        for table in (known.data.values, known.data.scales, known.data.adjusters)
    )
    joined = [(one + other, f"{value}-{scale}") for (one, value), (other, scale) in product(values, scales)]
    meant: dict[str, list[str]] = defaultdict(list)
    for heard, word in (*values, *scales, *adjusters, *joined):
        meant[heard].append(word)
    return {
        heard: words[0]
        for heard, words in meant.items()
        if heard not in words and (not words[1:] or len({known.read(word) or word for word in words}) == 1)
    }


def _entry(text: str) -> tuple[str, str]:
    said, _, written = text.replace("_", " ").partition("=")
    return (said, written or said * (said != said.lower())) if said else (text, "")
