"""What a client says. Audio goes as binary messages of 16-bit little-endian mono samples."""

from typing import Annotated

import msgspec

from dictation.formatting import Term
from dictation.protocol.events import PROTOCOL_VERSION
from dictation.protocol.fields import Fields
from dictation.protocol.operations import (
    MOST_TERMS,
    Count,
    LanguageCode,
    Operation,
    Short,
)
from dictation.session.core import CaseOptions
from scribe_live import CostModel
from scribe_live.errors import ScribeError
from scribe_live.modes import Mode

PATH = "/v1/dictate"
NUMBER_BYTES = 8
"""Numbered audio begins with the number of its first sample, as an unsigned little-endian integer."""


class _Message(
    msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="type", tag=str.lower
):
    pass


class Start(_Message, frozen=True, kw_only=True):
    """The first message."""

    protocol: int = PROTOCOL_VERSION
    sample_rate: Annotated[int, msgspec.Meta(ge=8_000, le=384_000)] = 16_000
    language: LanguageCode | None = None
    other_language: LanguageCode | None = None
    """Its model is loaded ahead of a `switch`. To have none loaded, give the dictation's own language."""
    script: str | None = None
    """The text that will be read aloud. It is used for the score, and never for recognition."""
    domains: tuple[str, ...] = ("legal",)
    """Bundled vocabularies for the score, by name."""
    domain_files: tuple[str, ...] = ()
    """The content of the user's own vocabularies. The server reads no path for a client."""
    resume: Short | None = None
    """The id of a stored dictation to go on with. Its name, heading and style stay unless given."""
    name: Short | None = None
    heading: Annotated[str, msgspec.Meta(max_length=5000)] | None = None
    """The case heading of an export. It may have several lines."""
    fields: Fields | None = None
    """The kind of paper, and its fields. On a resumed dictation, the empty ones stay as they were."""
    terms: Annotated[tuple[Term, ...], msgspec.Meta(max_length=MOST_TERMS)] = ()
    """This case's vocabulary."""
    style: Annotated[str, msgspec.Meta(max_length=100_000)] | None = None
    """The content of a TOML style file."""
    costs: CostModel | None = None
    mode: Mode | None = None
    """By default `transcribe`, or that of the resumed dictation."""
    listed: bool = False
    """It is a case of a cause list. In a daily order, a phrase such as "next case" then gives a `cue`."""
    client: Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9_-]{8,64}$")] | None = None
    """A random key, the same on each connection of one client. With it, audio is numbered."""
    follow: Short | None = None
    """The id of a dictation to read and edit, while another client sends its audio."""
    since: Count | None = None
    """After a cut: the last revision that the client applied."""
    afresh: bool = False
    """With `since`: the client holds no audio, and will number what it sends from the new `position`."""

    @property
    def continues(self) -> bool:
        """Whether the client goes on with the sample numbers of an earlier connection."""
        return bool(self.client) and self.since is not None and not self.afresh

    def case_options(self) -> CaseOptions:
        return CaseOptions(
            terms=self.terms,
            listed=self.listed,
            script=self.script,
            domains=self.domains,
            domain_files=self.domain_files,
            costs=self.costs or CostModel(),
        )


class Pause(_Message, frozen=True):
    """No audio will come for a while: make the words so far final."""


class Stop(_Message, frozen=True):
    """No more audio will come: send the last words, then `done`."""


Message = Start | Pause | Stop | Operation

_decoder = msgspec.json.Decoder(Message)


def parse_message(text: str) -> Message:
    try:
        message: Message = _decoder.decode(text)
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise ScribeError(
            f"A message was not understood: {error}. See the protocol page of the docs."
        ) from None
    return message
