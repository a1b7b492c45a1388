"""The error vector with its trend, the cost of correction, and the critical errors."""

from collections import deque
from collections.abc import Iterator

from dictation.protocol.events import Corrections, Estimate, Scored
from scribe_live import CATEGORIES, Category, CriticalError, Score
from tui.output.score import duration
from tui.screen import palette
from tui.screen.layout.cells import clipped
from tui.screen.widgets.pane import Pane, Row, prose, spread

_BARS = "▁▂▃▄▅▆▇█"
_STEP_TOKENS = 6
_RECENT_STEPS = 3
_MOST_STEPS = 12
_FULL_BAR = 0.2
_NOTICEABLE = 0.01
_ROOMY = 32


class Trend:
    """The rates over the last few words, at steps along the dictation. A long one's totals hardly move."""

    def __init__(self) -> None:
        nothing = (0, dict.fromkeys(CATEGORIES, 0))
        self._steps = deque([nothing], maxlen=_MOST_STEPS + _RECENT_STEPS)

    def add(self, score: Score) -> None:
        steps = self._steps
        while len(steps) > 1 and (steps[-1][0] >= score.tokens or steps[-1][0] - steps[-2][0] < _STEP_TOKENS):
            steps.pop()
        if score.tokens > steps[-1][0]:
            steps.append((score.tokens, score.errors))

    def recent(self, category: Category) -> list[float]:
        steps = list(self._steps)
        pairs = ((steps[max(0, at - _RECENT_STEPS)], steps[at]) for at in range(1, len(steps)))
        return [max(0, now[1][category] - was[1][category]) / (now[0] - was[0]) for was, now in pairs]


class Scoreboard(Pane):
    def __init__(self, scripted: bool, review_key: str) -> None:
        super().__init__("Against the script" if scripted else "Estimate")
        self._scope = "Critical errors" if scripted else "Critical, last check"
        self._waiting = (
            "The rates appear as you read."
            if scripted
            else "An estimate of the errors appears as you dictate.\n\nCorrect the text, then press "
            f"{review_key}. All before the cursor counts as checked, and your corrections give its score."
        )
        self._trend = Trend()
        self._estimate: Estimate | None = None
        self.score: Scored | Corrections | None = None
        self.critical: list[CriticalError] = []

    def show(self, score: Scored | Corrections, critical: list[CriticalError]) -> None:
        self.score, self.critical = score, critical
        self._trend.add(score)
        self._retitle()

    def show_estimate(self, estimate: Estimate) -> None:
        self._estimate = estimate
        self._retitle()

    def _retitle(self) -> None:
        """Once all the text is checked, nothing is left to estimate."""
        if self._estimate:
            self.border_title = (
                self.score.label
                if self._is_measured and isinstance(self.score, Corrections)
                else self._estimate.label
            )
        self.redraw()

    @property
    def _is_measured(self) -> bool:
        return not self._estimate or self._estimate.checked == 1

    def lay_out(self, width: int, height: int) -> list[Row]:
        if self._estimate and not self._is_measured:
            rows = list(_estimated(self._estimate, width))
            return [*rows, [], *self._critical(width, height - len(rows) - 1)] if self.score else rows
        if not self.score or not self.score.tokens:
            return prose(self._waiting, palette.QUIET, width)
        rows = [*self._rates(self.score, width), [], *_cost(self.score, width), []]
        return [*rows, *self._critical(width, height - len(rows))]

    def _rates(self, score: Score, width: int) -> Iterator[Row]:
        steps = min(_MOST_STEPS, width - 22)
        for category in CATEGORIES:
            colour, rate = palette.CATEGORY[category], score.rates[category]
            recent = self._trend.recent(category)[-steps:]
            bars = "".join(_BARS[min(7, -int(-7 * each // _FULL_BAR))] for each in recent)
            change = recent[-1] - rate if recent else 0
            arrow = "↑" if change > _NOTICEABLE else "↓" if change < -_NOTICEABLE else "→"
            yield spread(
                [(category[0].upper(), f"bold reverse {colour}"), (f" {category:<11}{rate:6.1%}", "")],
                [(bars, colour), (f" {arrow}", palette.QUIET)],
                width,
            )
        total = [(f"  {'all':<11}{score.wer_s:6.1%}", "bold")]
        yield spread(total, [(f"{score.tokens:,} tokens" * (width >= _ROOMY), palette.QUIET)], width)
        asides = {"skipped": score.skipped, "repeated": score.repeated, "off script": score.off_script}
        if apart := ", ".join(f"{count:,} {name}" for name, count in asides.items() if count):
            yield from prose(f"Not counted: {apart}", palette.ACCENT, width)

    def _critical(self, width: int, height: int) -> Iterator[Row]:
        """The newest first."""
        if not self.critical:
            yield [(f"✓ {self._scope}: 0", palette.GOOD)]
            return
        yield [(f"! {self._scope}: {len(self.critical):,}", f"bold {palette.BAD}")]
        for error in self.critical[: -max(1, (height - 1) // 2) - 1 : -1]:
            said = clipped(error.reference or "nothing", width - len(error.kind) - 1)
            yield spread([(said, "")], [(error.kind, palette.QUIET)], width)
            yield [(clipped(f" → {error.heard or 'nothing'}", width), palette.BAD)]


def _estimated(estimate: Estimate, width: int) -> Iterator[Row]:
    for category in CATEGORIES:
        initial = (category[0].upper(), f"bold reverse {palette.CATEGORY[category]}")
        yield [initial, (f" {category:<11}{estimate.rates[category]:6.1%}", "")]
    yield [(f"  {'all':<11}{estimate.wer_s:6.1%}", "bold")]
    yield []
    yield from _times(estimate, width)
    yield []
    note = f"Estimated, with no script. Your corrections replace it: {estimate.checked:.0%} is checked."
    yield from prose(note, palette.QUIET, width)


def _times(score: Score | Estimate, width: int) -> Iterator[Row]:
    longest = max(score.correction_seconds, score.typing_seconds, 1)
    room = width - 20
    for name, seconds, colour in (
        ("To correct", score.correction_seconds, palette.WARNING),
        ("To type", score.typing_seconds, palette.ACCENT),
    ):
        filled = round(room * seconds / longest)
        bar = [("━" * filled, colour), ("─" * (room - filled), palette.FAINT)]
        yield [(f"{name:<10}{seconds / 60:5.1f} min ", ""), *bar]


def _cost(score: Score, width: int) -> Iterator[Row]:
    yield from _times(score, width)
    if score.correction_seconds and width >= _ROOMY:
        quickest, slowest = map(duration, score.correction_range)
        yield [(f"Correcting: {quickest} to {slowest}", palette.QUIET)]
    least, most = score.minutes_saved_range
    colour = palette.GOOD if least > 0 else palette.BAD if most < 0 else palette.WARNING
    yield [(score.verdict.capitalize(), f"bold {colour}")]
