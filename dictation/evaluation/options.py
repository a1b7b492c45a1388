"""How the rows of a set that have audio are transcribed."""

from collections.abc import Callable
from pathlib import Path

import msgspec

from scribe_live.evaluation.measure import Track
from scribe_live.files.cache import Cache
from scribe_live.paths import home_path


def transcript_cache() -> Cache:
    """Lets a stopped evaluation resume. Discard its entries once the run has its answer."""
    return Cache(home_path() / "evaluations" / "v1", keep_days=30)


class TranscribeOptions(msgspec.Struct, frozen=True, kw_only=True):
    model: str | None
    beam: int
    style: Path | None
    vocabulary: Path | None
    afresh: bool
    cache: Cache
    track: Track
    notice: Callable[[str], None]
