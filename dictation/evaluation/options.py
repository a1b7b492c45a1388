"""How the rows of a set that have audio are transcribed."""

from collections.abc import Callable
from pathlib import Path

import msgspec

from dictation.evaluation.transcripts import Transcripts
from scribe_live.evaluation.measure import Track


class TranscribeOptions(msgspec.Struct, frozen=True, kw_only=True):
    model: str | None
    beam: int
    style: Path | None
    vocabulary: Path | None
    afresh: bool
    kept: Transcripts
    track: Track
    notice: Callable[[str], None]
