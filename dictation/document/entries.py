"""What the journal stores. Changing these changes the stored format: see docs/reference/files.md."""

from bisect import bisect_right
from typing import Literal

import msgspec

from dictation.formatting.kinds import KindChange
from dictation.protocol.events import Cause, GapReason
from dictation.protocol.fields import Fields
from scribe_live.modes import Mode


class Said(msgspec.Struct, frozen=True, array_like=True):
    """A word as recognised, with its leading space. Times are samples."""

    text: str
    start: int
    end: int
    probability: float


class Untranscribed(msgspec.Struct, frozen=True):
    """The speech of a gap. Times are samples."""

    start: int
    end: int
    reason: GapReason


class _Entry(msgspec.Struct, frozen=True, omit_defaults=True, tag_field="kind", tag=str.lower):
    pass


class Spoken(_Entry, frozen=True):
    """Words to append. The audio before sample `until` is transcribed."""

    words: tuple[Said, ...]
    until: int


class Changed(_Entry, frozen=True):
    start: int
    end: int
    text: str
    cause: Cause
    reverts: int | None = None
    """For an undo or a redo: the revision that it takes back."""
    ref: str | None = None
    """The operation that made it. One that is sent again after a reconnection is not applied twice."""
    gap: Untranscribed | None = None
    """`text` is the note for this gap, and is appended."""
    doubtful: bool = False
    """The formatter was unsure, so the words here are marked for review."""
    paragraph: KindChange | None = None
    """The kind of the paragraph in which `text` ends."""
    author: str = ""
    """Whose correction it is. An undo takes back only its author's corrections, and voice commands."""
    continues: bool = False
    """It is more of its author's last correction, so one undo takes back both."""


class Checked(_Entry, frozen=True):
    """The operator has reviewed this span, or has taken that mark off."""

    start: int
    end: int
    checked: bool = True


class Alternative(msgspec.Struct, frozen=True, array_like=True):
    """Another hearing has `text` for `replaces`, which starts `shift` code points into the word's run."""

    shift: int
    replaces: str
    text: str
    rank: int
    """The lower, the likelier."""


class Doubt(msgspec.Struct, frozen=True, array_like=True):
    """About the run that starts at `offset`."""

    offset: int
    risk: float
    marked: bool
    alternatives: tuple[Alternative, ...] = ()


class Doubted(_Entry, frozen=True):
    """Later evidence on words that are written. It may add a mark, and never takes one away."""

    doubts: tuple[Doubt, ...]


Entry = Spoken | Changed | Checked | Doubted

SpeakerState = Literal["dictating", "lost", "displaced"]
"""A `lost` client's connection failed. Another client has added audio after a `displaced` one."""


class ModelUse(msgspec.Struct, frozen=True):
    """This model wrote the words from sample `start` on. `revision` is its commit on the hub, if known."""

    name: str
    revision: str = ""
    start: int = 0


class LanguageSwitch(msgspec.Struct, frozen=True, omit_defaults=True):
    """This language was spoken from sample `start` on."""

    language: str
    start: int
    ref: str | None = None
    """The operation that made it. One that is sent again after a reconnection is not applied twice."""


class Locked(msgspec.Struct, frozen=True):
    """When the paper was finished. What changes after `revision` is listed as a correction."""

    time: float
    revision: int


class Details(msgspec.Struct, frozen=True, kw_only=True):
    created: float
    language: str
    """The one that it began in, and that of its paper."""
    switches: tuple[LanguageSwitch, ...] = ()
    model: str
    """The one that it began with."""
    models: tuple[ModelUse, ...] = ()
    name: str = ""
    heading: str = ""
    fields: Fields = Fields()
    locked: Locked | None = None
    style: str = ""
    """The content of the style file."""
    numbered_paragraphs: bool = True
    terms: dict[str, tuple[str, ...]] = {}
    """The spoken forms of each written one."""
    mode: Mode = "transcribe"
    script: str | None = None
    """The last script that was read aloud, for training data."""
    owner: str = ""
    """The name of the issued token that made it."""
    speakers: dict[str, SpeakerState] = {}
    """The clients that sent audio, or were about to, and have not stopped. Each is known by its key."""

    @property
    def languages(self) -> list[str]:
        """All that were spoken, its own first."""
        return list(dict.fromkeys([self.language, *(switch.language for switch in self.switches)]))

    def switch_at(self, sample: int) -> LanguageSwitch:
        """The one that is in force at this sample."""
        count = bisect_right(self.switches, sample, key=lambda switch: switch.start)
        return self.switches[count - 1] if count else LanguageSwitch(self.language, 0)

    def mode_for(self, language: str) -> Mode:
        """A translation takes the English in it down as it is said."""
        return "transcribe" if self.mode == "translate" and language == "en" != self.language else self.mode

    @property
    def numbered(self) -> bool:
        """A daily order is a few lines, which courts do not number."""
        return self.numbered_paragraphs and self.fields.paper != "order"
