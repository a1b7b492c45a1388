"""Score the old model and the new on recordings that neither was trained on."""

import logging
from collections.abc import Callable, Sequence

import msgspec

import scribe_live
from models.hardware import Share, usable_cores
from models.lineup import load_recogniser
from models.recogniser import Recogniser, Request, text_of, to_samples
from models.store.cache import Prepared
from models.training.data.corpus import Row, audio_of
from scribe_live import Domain, Score, ScribeError

log = logging.getLogger(__name__)

_LONGEST = to_samples(29.9)


class Marking(msgspec.Struct, frozen=True):
    language: str
    domain: Domain
    write: Callable[[str], str]
    """From the recogniser's words to written forms, as in a dictation. References get it too."""


class Result(msgspec.Struct, frozen=True):
    score: Score
    texts: list[str]


class Trial(msgspec.Struct, frozen=True):
    """`results` has "old" and "new", and "default" if a third model is in use for the language."""

    name: str
    references: list[str]
    results: dict[str, Result]


def run_trials(sets: dict[str, list[Row]], rivals: dict[str, Prepared], marking: Marking) -> list[Trial]:
    trials = [Trial(name, [marking.write(row.text) for row in rows], {}) for name, rows in sets.items()]
    for role, prepared in rivals.items():
        model = load_recogniser(prepared, Share(1, usable_cores()))
        for trial in trials:
            log.info("Scoring the %s model on %s (%d clips).", role, trial.name, len(trial.references))
            trial.results[role] = _result(model, sets[trial.name], marking)
    return trials


def _result(model: Recogniser, rows: Sequence[Row], marking: Marking) -> Result:
    texts = []
    for row, audio in zip(rows, audio_of(rows), strict=True):
        if len(audio) > _LONGEST + to_samples(0.1):
            raise ScribeError(f"{row.audio_filepath} is over 30 s long. Cut it, and repeat the command.")
        words = model.transcribe(Request(audio=audio[:_LONGEST], language=marking.language))
        texts.append(marking.write(text_of(words).strip()))
    pairs = [scribe_live.Row(marking.write(row.text), text) for row, text in zip(rows, texts, strict=True)]
    return Result(scribe_live.evaluate(pairs, marking.language, marking.domain).summary, texts)


def objection(trial: Trial) -> str | None:
    """Why the new model does not count as better, if it does not."""
    new = trial.results["new"].score
    for role, result in trial.results.items():
        other = result.score
        if role != "new" and new.wer_s >= other.wer_s:
            return f"its WER_S, {new.wer_s:.1%}, is no lower than the {role} model's, {other.wer_s:.1%}"
        if len(new.critical) > len(other.critical):
            return f"it made {len(new.critical)} critical errors, and the {role} model {len(other.critical)}"
    return None


def figures(score: Score) -> dict[str, str]:
    """The rows of a table that compares models."""
    return {
        **{category.capitalize(): f"{rate:.1%}" for category, rate in score.rates.items()},
        "WER_S": f"{score.wer_s:.1%}",
        "WER": f"{score.wer:.1%}",
        "CER": f"{score.cer:.1%}",
        "Critical errors": str(len(score.critical)),
        "Minutes to correct": f"{score.correction_seconds / 60:.1f}",
        "Minutes to type instead": f"{score.typing_seconds / 60:.1f}",
    }


def table(trial: Trial) -> list[list[str]]:
    """With its heading as the first row."""
    columns = [figures(result.score) for result in trial.results.values()]
    heading = [trial.name, *(role.capitalize() for role in trial.results)]
    return [heading, *([name, *(column[name] for column in columns)] for name in columns[0])]
