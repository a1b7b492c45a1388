"""A word's risk, which is the chance that it is wrong, and which risks deserve a mark.

The risk is a logistic regression on the evidence. `python -m benchmarks.marks` fits the weights in risk.toml.
"""

import math
import tomllib
from functools import lru_cache
from importlib.resources import files

from dictation.formatting import are_ordinary
from scribe_live.language.normalise import text_key
from scribe_live.language.sentences import CLOSING_MARKS
from scribe_live.numbers import is_negation, is_number_word

FITTED: dict[str, dict[str, float]] = tomllib.loads((files("dictation.document") / "risk.toml").read_text())
Evidence = dict[str, float]

_LEAST = 0.002  # Probabilities are stored to three places.


def log_odds(probability: float) -> float:
    return math.log((probability + _LEAST) / (1 - probability + _LEAST))


def risk_from(evidence: Evidence, weights: dict[str, float]) -> float:
    total = weights["bias"] + sum(weights[name] * value for name, value in evidence.items())
    return round(1 / (1 + math.exp(-total)), 3)


class FirstHearing:
    """Weighs each word as it becomes final. Errors come in bursts, so the word before it counts too."""

    def __init__(self) -> None:
        self._last_doubt = 0.0

    def evidence(self, text: str, probability: float) -> Evidence | None:
        """Call it once for each word, in order. A mark alone has none."""
        if (is_rare := _is_rare(text)) is None:
            return None
        evidence = {"sureness": log_odds(probability), "rare": is_rare, "previous": self._last_doubt}
        self._last_doubt = 1 - probability
        return evidence

    def risk(self, text: str, probability: float) -> float:
        evidence = self.evidence(text, probability)
        return risk_from(evidence, FITTED["first"]) if evidence else 0.0


def deserves_mark(text: str, risk: float, hearing: str = "first") -> bool:
    """A wrong number or negation changes a case, so it is marked at a lower risk."""
    marks = FITTED["marks"]
    return risk >= marks[hearing] or (risk >= marks["critical"] and _is_critical(text))


@lru_cache(maxsize=1 << 14)
def _is_rare(text: str) -> bool | None:
    """Only English has a list of everyday words."""
    if not any(map(str.isalnum, text)):
        return None
    key = text_key(text)
    return key.isascii() and key.isalpha() and not are_ordinary([key])


@lru_cache(maxsize=1 << 14)
def _is_critical(text: str) -> bool:
    words = text.lower().strip(CLOSING_MARKS + " ").replace("-", " ").split()
    return any(map(str.isdigit, text)) or any(is_number_word(w, "en") or is_negation(w, "en") for w in words)
