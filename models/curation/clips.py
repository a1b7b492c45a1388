"""A manifest's row on its way to the training set, the test set or the rejected ones."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import msgspec

Cause = Literal[
    "incomplete row",
    "duplicate",
    "unreadable audio",
    "silent audio",
    "audio too long",
    "wrong script",
    "text does not fit audio",
    "text too long",
    "words changed",
    "no rich text",
    "shared speaker",
    "shared sentence",
    "not a true pair",
]


class Rejection(msgspec.Struct, frozen=True, gc=False):
    cause: Cause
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
