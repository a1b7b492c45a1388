"""A manifest's row on its way to the training set, the test set or the rejected ones."""

from collections.abc import Mapping
from pathlib import Path

import msgspec


class Rejection(msgspec.Struct, frozen=True, gc=False):
    """docs/curation.md lists the causes."""

    cause: str
    detail: str


class Clip(msgspec.Struct, kw_only=True, gc=False):
    """`fields` is the row as it was given. The steps fill in the rest."""

    fields: Mapping[str, object]
    audio_name: str = ""
    audio: Path | None = None
    verbatim: str = ""
    text: str = ""
    is_rich: bool = False
    language: str = ""
    speaker: str = ""
    dictation: str = ""
    seconds: float = 0
    rejection: Rejection | None = None
