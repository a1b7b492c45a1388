"""A score, and the counts that it is made from."""

import operator

import msgspec

from scribe_live.language.registry import load_language
from scribe_live.scoring.cost import CostModel
from scribe_live.scoring.critical import CriticalError
from scribe_live.tokenizer.tokens import Category


class Score(msgspec.Struct, frozen=True, kw_only=True, gc=False):
    """docs/reference/scoring.md describes each field."""

    tokens: int
    errors: dict[Category, int]
    rates: dict[Category, float]
    wer_s: float
    wer: float
    cer: float
    cer_scribe: float = 0
    sandhi: int
    unread: int = 0
    skipped: int = 0
    repeated: int = 0
    off_script: int = 0
    critical: list[CriticalError] = []
    correction_seconds: float
    correction_range: tuple[float, float]
    typing_seconds: float
    speaking_seconds: float
    minutes_saved_per_1000_words: float
    minutes_saved_range: tuple[float, float]
    verdict: str
    words: int
    language: str
    notes: list[str] = []


class Tally(msgspec.Struct, frozen=True, gc=False):
    """Counts that add up, over the stretches of a reading or the rows of a set."""

    tokens: int = 0
    lexical: int = 0
    punctuation: int = 0
    numeral: int = 0
    entity: int = 0
    sandhi: int = 0
    words: int = 0
    word_errors: int = 0
    characters: int = 0
    character_errors: int = 0
    key_characters: int = 0
    key_errors: int = 0
    correction_seconds: float = 0
    typing_seconds: float = 0
    repeated: int = 0
    off_script: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*map(operator.add, msgspec.structs.astuple(self), msgspec.structs.astuple(other)))


def _verdict(words: int, least: float, most: float) -> str:
    if not words:
        return "nothing scored yet"
    if least > 0:
        return "dictating saves time"
    return "dictating loses time" if most < 0 else "too close to call"


def language_notes(language: str) -> list[str]:
    if load_language(language).joins is not None:
        return []
    return [
        f"There are no rules for the language {language!r}: no sandhi (joined or split word) is forgiven, "
        "and its own negations and number words may be missed."
    ]


def make_score(tally: Tally, critical: list[CriticalError], language: str, costs: CostModel) -> Score:
    lexical, punctuation, numeral, entity = tally.lexical, tally.punctuation, tally.numeral, tally.entity
    tokens = max(1, tally.tokens)
    correcting, speaking = tally.correction_seconds, costs.speaking_seconds(tally.characters)
    quickest, slowest = correcting / costs.spread, correcting * costs.spread
    gain, scale = tally.typing_seconds - speaking, 1000 / 60 / tally.words if tally.words else 0
    least, most = (gain - slowest) * scale, (gain - quickest) * scale
    return Score(
        tokens=tally.tokens,
        errors={"lexical": lexical, "punctuation": punctuation, "numeral": numeral, "entity": entity},
        rates={
            "lexical": lexical / tokens,
            "punctuation": punctuation / tokens,
            "numeral": numeral / tokens,
            "entity": entity / tokens,
        },
        wer_s=(lexical + punctuation + numeral + entity) / tokens,
        wer=tally.word_errors / max(1, tally.words),
        cer=tally.character_errors / max(1, tally.characters),
        cer_scribe=tally.key_errors / max(1, tally.key_characters),
        sandhi=tally.sandhi,
        repeated=tally.repeated,
        off_script=tally.off_script,
        critical=critical,
        correction_seconds=correcting,
        correction_range=(quickest, slowest),
        typing_seconds=tally.typing_seconds,
        speaking_seconds=speaking,
        minutes_saved_per_1000_words=(gain - correcting) * scale,
        minutes_saved_range=(least, most),
        verdict=_verdict(tally.words, least, most),
        words=tally.words,
        language=language,
        notes=language_notes(language),
    )
