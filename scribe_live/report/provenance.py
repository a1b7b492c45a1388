"""The models, settings and hashes that are needed to repeat a run."""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec

from scribe_live.evaluation.measure import Measurement
from scribe_live.files.cache import digest
from scribe_live.modes import Mode
from scribe_live.scoring.cost import CostModel


class Transcription(msgspec.Struct, frozen=True, kw_only=True):
    """How the hypotheses of some rows were made here. `models` has the SHA-256 of each model's weights."""

    rows: int
    models: dict[str, str]
    beam: int
    audio_sha256: str
    settings_sha256: str
    versions: dict[str, str]


class System(msgspec.Struct, frozen=True, kw_only=True):
    """`hypotheses` are given only if some were made here, since the set does not have them."""

    name: str
    hypotheses_sha256: str
    transcription: Transcription | None = None
    hypotheses: list[str] | None = None


class RunInfo(msgspec.Struct, frozen=True, kw_only=True):
    """`judge` has the fields of `scribe_live.meaning.JudgeInfo`."""

    set: str
    references_sha256: str
    mode: Mode
    language: str | None
    vocabularies: dict[str, str]
    paper: bool
    costs: CostModel
    judge: dict[str, Any] | None
    signatures: dict[str, str]
    version: str
    scorer_sha256: str
    date: str


def files_digest(roots: Iterable[Path]) -> str:
    """Of the code and data in these files and folders, which may change while the version does not."""
    total = hashlib.sha256()
    for root in roots:
        for path in [root] if root.is_file() else sorted(root.rglob("*")):
            if path.suffix in (".py", ".toml", ".txt", ".tsv") and path.is_file():
                total.update(f"{path.relative_to(root).as_posix()}\0".encode() + path.read_bytes())
    return total.hexdigest()


def describe_system(name: str, hypotheses: Sequence[str], transcription: Transcription | None) -> System:
    return System(
        name=name,
        hypotheses_sha256=digest(hypotheses),
        transcription=transcription,
        hypotheses=list(hypotheses) if transcription else None,
    )


def describe_run(name: str, measurement: Measurement) -> RunInfo:
    scoring = measurement.scoring
    return RunInfo(
        set=name,
        references_sha256=digest([row.reference for row in measurement.rows]),
        mode=scoring.mode,
        language=scoring.language,
        vocabularies={
            each.name: digest((each.terms, each.patterns, *each.opposites)) for each in scoring.vocabularies
        },
        paper=scoring.paper,
        costs=scoring.costs,
        judge=msgspec.structs.asdict(scoring.judge.info) if scoring.judge else None,
        signatures=measurement.signatures,
        version=version("scribe-live"),
        scorer_sha256=files_digest([Path(__file__).parents[1]]),
        date=datetime.now(UTC).isoformat(timespec="seconds"),
    )
