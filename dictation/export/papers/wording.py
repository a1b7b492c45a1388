"""The fixed words of the papers in each language, and the words that are looked for in their text."""

import tomllib
from datetime import date
from functools import cache
from itertools import pairwise
from pathlib import Path

import msgspec
import regex

from scribe_live.language.sentences import ends_sentence

_FILES = {file.stem: file for file in (Path(__file__).parent / "languages").glob("*.toml")}


class Wording(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    months: str
    weekdays: str
    ordinals: dict[str, str]
    witness_details: tuple[str, ...]
    witness_columns: tuple[str, ...]
    exhibit_columns: tuple[str, ...]
    object_columns: tuple[str, ...]
    correction_columns: tuple[str, ...]
    words: dict[str, str]
    cues: dict[str, str]

    def month(self, day: date) -> str:
        return self.months.split()[day.month - 1]

    def day_in_words(self, day: date) -> str:
        ordinal = self.ordinals.get(str(day.day), self.ordinals["other"])
        return self.words["day"].format(day=day.day, ordinal=ordinal, month=self.month(day), year=day.year)

    def date_in_words(self, day: date) -> str:
        weekday = self.weekdays.split()[day.weekday()]
        return self.words["date_in_words"].format(weekday=weekday, day=self.day_in_words(day))


@cache
def wording(language: str) -> Wording:
    base, own = (
        tomllib.loads(_FILES.get(code, _FILES["en"]).read_text("utf-8")) for code in ("en", language)
    )
    return msgspec.convert(base | own | {"words": base["words"] | own["words"]}, Wording)


def cues(name: str) -> list[str]:
    """That cue of every language that has it."""
    return [cue for language in sorted(_FILES) if (cue := wording(language).cues.get(name))]


def month_names() -> dict[str, int]:
    lists = (wording(language).months.lower().split() for language in _FILES)
    return {name: number for names in lists for number, name in enumerate(names, 1)}


def sentences_in(text: str) -> list[str]:
    words = regex.findall(r"\s*\S+", text)
    sentences = words[:1]
    for last, word in pairwise(words):
        if "\n" in word or ends_sentence(last, word):
            sentences.append(word.lstrip())
        else:
            sentences[-1] += word
    return sentences
