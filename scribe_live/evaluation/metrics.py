"""The figures that a report can show, and which of them lead in each output mode."""

from typing import Literal

import msgspec

from scribe_live.modes import Mode


class Metric(msgspec.Struct, frozen=True):
    """A rate counts errors, so less is better. A share counts successes, as BLEU and COMET do."""

    label: str
    unit: Literal["rate", "share", "count", "bleu", "comet"] = "rate"

    @property
    def higher_is_better(self) -> bool:
        return self.unit not in ("rate", "count")

    @property
    def is_fraction(self) -> bool:
        return self.unit in ("rate", "share")

    def show(self, value: float | None) -> str:
        if value is None:
            return "–"
        if self.unit == "count":
            return f"{value:,.0f}" if value == int(value) else f"{value:,.2f}"
        return format(value, {"bleu": ".1f", "comet": ".3f"}.get(self.unit, ".1%"))

    def show_change(self, value: float) -> str:
        """A difference of two fractions is in points."""
        size = self.show(abs(value)).removesuffix("%")
        return size if not size.strip("0.") else ("−" if value < 0 else "+") + size


METRICS = {
    "wer_s": Metric("WER_S"),
    "lexical": Metric("Lexical"),
    "punctuation": Metric("Punctuation"),
    "numeral": Metric("Numeral"),
    "entity": Metric("Entity"),
    "wer": Metric("WER"),
    "cer": Metric("CER"),
    "cer_scribe": Metric("CER_SCRIBE"),
    "critical": Metric("Critical errors", "count"),
    "correction": Metric("Correcting ÷ typing"),
    "judged_wer": Metric("Judged WER"),
    "judged_cer": Metric("Judged CER"),
    "intent": Metric("Intent kept", "share"),
    "entity_score": Metric("Entities kept", "share"),
    "bleu": Metric("BLEU", "bleu"),
    "comet": Metric("COMET", "comet"),
}
JUDGED = ("judged_wer", "judged_cer", "intent", "entity_score")

# The metrics that lead the report in each mode.
# Those that were not measured drop out, so each list serves with a judge and without.
_LEADS: dict[Mode, tuple[str, ...]] = {
    "transcribe": ("judged_wer", "wer_s", "wer", "entity_score", "intent", "critical"),
    "verbatim": ("wer", "cer", "critical"),
    "translate": ("intent", "comet", "entity_score", "bleu", "critical"),
    "translit": ("judged_cer", "cer", "entity_score", "intent", "critical"),
    "codemix": ("judged_wer", "entity_score", "wer_s", "wer", "intent", "critical"),
}


def measured_metrics(mode: Mode, judged: bool, comet: bool) -> list[str]:
    """The names of the metrics that a run has, with the one that suits the mode first."""
    has = {"bleu": mode == "translate", "comet": comet} | dict.fromkeys(JUDGED, judged)
    first = next(name for name in _LEADS[mode] if has.get(name, True))
    return [name for name in dict.fromkeys([first, *METRICS]) if has.get(name, True)]


def leading(mode: Mode, names: list[str]) -> list[str]:
    return [name for name in _LEADS[mode] if name in names]
