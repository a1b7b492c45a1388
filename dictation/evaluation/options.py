"""The options for transcribing those rows of a set that have audio."""

from collections.abc import Callable
from pathlib import Path

import msgspec

from scribe_live.evaluation.measure import Track
from scribe_live.files.cache import Cache
from scribe_live.paths import home_path


def transcript_cache() -> Cache:
    """Lets a stopped evaluation resume. Discard its entries once the run has its answer."""
    return Cache(home_path() / "evaluations" / "v1", keep_days=30)


class SystemOptions(msgspec.Struct, frozen=True, kw_only=True):
    model: str | None
    beam: int
    style: Path | None
    vocabulary: Path | None
    afresh: bool
    """Transcribe even the rows that have a hypothesis."""
    cache: Cache
    track: Track
    notice: Callable[[str], None]
