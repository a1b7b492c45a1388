"""The words that signal a written form, from `languages/<code>/forms.toml` and the scorer's own lists."""

from collections.abc import Callable, Iterable, Mapping
from itertools import product
from typing import TypeVar

import msgspec

from dictation.formatting.patterns import Pattern
from dictation.formatting.style import Style
from dictation.formatting.tokens import Phrases, fold, tokenise
from scribe_live.language.registry import load_language

MIXED_IN = "en"
"""Courts mix this language's legal terms into every other."""

T = TypeVar("T")
Words = tuple[str, ...]


class _Table(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A string lists words with spaces between; a list holds phrases or patterns."""


class Misheard(_Table, frozen=True):
    """A word that is a number word between certain neighbours. Among those, # is any number."""

    heard: str
    means: str
    after: str
    before: str


class NumberWords(_Table, frozen=True):
    starters: str = ""
    """Words that are no number alone, but may start one: "a lakh"."""
    scales: str = ""
    before_bare_scale: str = ""
    """With no multiplier, a scale counts only after these: the word before may be a misspelt number."""
    vague: str = ""
    ranges: str = ""
    counted: str = ""
    """A number before one of these counts it, and names nothing."""
    unfinished: str = ""
    """Endings which show that more of the number follows."""
    misheard: tuple[Misheard, ...] = ()
    ending_drops: str = ""
    ending_joint: str = ""
    ordinal_ending: str = ""


class ProvisionWords(_Table, frozen=True):
    styled: dict[str, str] = {}
    """Cues, with the setting that writes each."""
    capitalised: str = ""
    kept: Words = ()
    plurals: str = ""
    only_before: dict[str, str] = {}
    """Cues that count only with a certain word after their number."""
    follows_number: str = ""
    """Cues that may come after an ordinal."""
    parts: Words = ()
    under: str = ""
    read_with: Words = ()
    statutes: Words = ()
    after_small_letter: str = ""
    sure_above: int = 0
    likely: Words = ()
    """A number up to `sure_above` is a provision only where one of these patterns fits."""
    doubtful: Words = ()
    """Where one of these fits, the same goes for any number below a hundred."""
    never: Words = ()


class ReferenceWords(_Table, frozen=True):
    witnesses: Words = ()
    objects: Words = ()
    exhibits: Words = ()
    kept_exhibits: Words = ()
    number: Words = ()
    own_number: Words = ()
    negating: str = ""
    """Short forms of "number" that are also a negation."""
    of: str = ""
    not_cases: str = ""
    courts: Words = ()


class DateWords(_Table, frozen=True):
    cues: str = ""
    article: str = ""
    zeros: str = ""
    links: Words = ()
    separators: str = ""


class TimeWords(_Table, frozen=True):
    cues: str = ""
    am: Words = ()
    pm: Words = ()
    parts_of_day: Words = ()
    clock: Words = ()
    past: dict[str, int] = {}
    """Phrases before an hour, with the minutes that they add."""
    hours: Words = ()
    minutes: Words = ()


class MoneyWords(_Table, frozen=True):
    spellings: str = ""
    inflected: str = ""
    paise: str = ""
    closers: str = ""
    starts_clause: str = ""
    """Before these, the words after a comma may be a new sum: "Rs. 1 lakh, 50,000 was paid"."""
    never: Words = ()
    never_with: dict[str, Words] = {}
    """Patterns that hold only for a sum that starts with these words."""


class FormWords(_Table, frozen=True):
    small_words: str = ""
    """Words that are never names."""
    letters: dict[str, str] = {}
    numbers: NumberWords = NumberWords()
    provisions: ProvisionWords = ProvisionWords()
    references: ReferenceWords = ReferenceWords()
    dates: DateWords = DateWords()
    times: TimeWords = TimeWords()
    money: MoneyWords = MoneyWords()


class Lexicon:
    """The words of a language and of the one mixed into it, ready to look up."""

    def __init__(self, language: str, files: Mapping[str, FormWords], style: Style) -> None:
        self.languages = tuple(files)
        self.own = files[language]
        self.keeps_own_words = language != MIXED_IN
        self._files = list(files.values())
        shared = [load_language(code).forms for code in files]
        self.small_words = self._words(lambda file: file.small_words)
        self.letters = {
            fold(name): letter
            for file in self._files
            for letter, names in file.letters.items()
            for name in names.split()
        }

        self.starters = self._words(lambda file: file.numbers.starters)
        self.scales = self._words(lambda file: file.numbers.scales)
        self.before_bare_scale = self._words(lambda file: file.numbers.before_bare_scale)
        self.vague = self._words(lambda file: file.numbers.vague)
        self.ranges = self._words(lambda file: file.numbers.ranges)
        misheard = self._all(lambda file: file.numbers.misheard)
        self.misheard = {word: entry for entry in misheard for word in entry.heard.split()}
        self.unfinished = tuple(self._words(lambda file: file.numbers.unfinished))

        self.rupee_signs = frozenset("₹₨")
        self.rupees = frozenset(fold(word) for forms in shared for word in forms.rupees.split())
        self.rupees |= self._words(lambda file: file.money.spellings)
        self.inflected_rupees = self._words(lambda file: file.money.inflected)
        self.paise = self._words(lambda file: file.money.paise)
        self.closers = self._words(lambda file: file.money.closers)
        self.starts_clause = self._words(lambda file: file.money.starts_clause)
        self.not_money = self._patterns(lambda file: file.money.never)
        idioms = self._all(lambda file: file.money.never_with.items())
        self.idioms = Phrases({words: [*map(Pattern, patterns)] for words, patterns in idioms})

        self.months = {
            fold(name): number
            for forms in shared
            for number, names in enumerate(forms.months, 1)
            for name in names.split()
        }
        self.month_names = [names.split()[0].capitalize() for names in shared[-1].months]
        self.date_cues = self._words(lambda file: file.dates.cues)
        self.date_article = self._words(lambda file: file.dates.article)
        self.date_zeros = self._words(lambda file: file.dates.zeros)
        self.date_links = self._phrases(lambda file: file.dates.links)
        self.date_separators = self._words(lambda file: file.dates.separators)

        self.time_cues = self._words(lambda file: file.times.cues)
        halves = {name: style.am for file in self._files for name in file.times.am}
        halves |= {name: style.pm for file in self._files for name in file.times.pm}
        self.halves = Phrases(halves, dotted=True)
        self.parts_of_day = self._phrases(lambda file: file.times.parts_of_day)
        self.clock = self._phrases(lambda file: file.times.clock)
        self.past = Phrases({key: value for file in self._files for key, value in file.times.past.items()})
        self.hours = self._phrases(lambda file: file.times.hours)
        self.minutes = self._phrases(lambda file: file.times.minutes)

        counted = self._words(lambda file: file.numbers.counted)
        self.counted = counted | self.rupees | self.inflected_rupees | self.paise

        self.styled = {cue: name for file in self._files for cue, name in file.provisions.styled.items()}
        self.capitalised = self._words(lambda file: file.provisions.capitalised)
        cues = {
            cue: file.provisions
            for file in self._files
            for cue in (*file.provisions.styled, *file.provisions.capitalised.split(), *file.provisions.kept)
        }
        self.provisions = Phrases({cue: words.sure_above for cue, words in cues.items()})
        self.only_before = dict(self._all(lambda file: file.provisions.only_before.items()))
        self.plurals = self._words(lambda file: file.provisions.plurals)
        self.follows_number = self._words(lambda file: file.provisions.follows_number)
        self.parts = self._phrases(lambda file: file.provisions.parts)
        self.under = self._words(lambda file: file.provisions.under)
        self.read_with = self._phrases(lambda file: file.provisions.read_with)
        self.list_words = Phrases.of(word for forms in shared for word in forms.list_words)
        self.statutes = self._spelt({name: name for name in self._all(lambda f: f.provisions.statutes)})
        self.after_small_letter = self._words(lambda file: file.provisions.after_small_letter)
        self.likely_provision = self._patterns(lambda file: file.provisions.likely)
        self.doubtful_provision = self._patterns(lambda file: file.provisions.doubtful)
        self.not_provision = self._patterns(lambda file: file.provisions.never)

        self.witnesses = self._spelt({name: name for name in self._all(lambda f: f.references.witnesses)})
        self.objects = self._spelt({name: name for name in self._all(lambda f: f.references.objects)})
        self.courts = self._spelt({name: name for name in self._all(lambda f: f.references.courts)})
        self.case_types = self._spelt({said: kind for said, kind in style.case_types.items() if kind})
        self.exhibits = self._phrases(lambda file: file.references.exhibits)
        self.kept_exhibits = self._phrases(lambda file: file.references.kept_exhibits)
        self.number = self._phrases(lambda file: file.references.number + file.references.own_number)
        self.own_number = self._phrases(lambda file: file.references.own_number)
        self.negating = self._words(lambda file: file.references.negating)
        self.of = self._words(lambda file: file.references.of)
        self.not_cases = self._words(lambda file: file.references.not_cases)

    def _all(self, pick: Callable[[FormWords], Iterable[T]]) -> list[T]:
        return [item for file in self._files for item in pick(file)]

    def _words(self, pick: Callable[[FormWords], str]) -> frozenset[str]:
        return frozenset(map(fold, self._all(lambda file: pick(file).split())))

    def _phrases(self, pick: Callable[[FormWords], Words]) -> Phrases[str]:
        return Phrases.of(self._all(pick))

    def _patterns(self, pick: Callable[[FormWords], Words]) -> list[Pattern]:
        return [Pattern(text) for text in self._all(pick)]

    def _spelt(self, abbreviations: Mapping[str, str]) -> Phrases[str]:
        """Each abbreviation in Latin letters, and by the names of its letters in the own script."""
        spellings = dict(abbreviations)
        for said, written in abbreviations.items():
            letters = "".join(token.text for token in tokenise(said) if token.is_word)
            names = [self.own.letters.get(letter, "").split() for letter in letters.upper()]
            if len(letters) <= 4:
                spellings |= {" ".join(spelling): written for spelling in product(*names)}
        return Phrases(spellings, dotted=True)
