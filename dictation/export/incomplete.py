"""What can still be exported of a dictation that is damaged, or has audio that is not transcribed."""

from dataclasses import replace

from msgspec import structs

from dictation.document.entries import Untranscribed
from dictation.document.gaps import note_for, run_for
from dictation.document.runs import Run
from dictation.export.transcript import Transcript
from dictation.journal.journal import TEXT, Folder
from dictation.protocol.fields import Fields


def with_rest_as_gap(transcript: Transcript, folder: Folder) -> Transcript:
    """A note stands for the stored audio that is not transcribed, so that the file does not look whole."""
    rest = Untranscribed(folder.transcribed_to(), folder.audio_length(), "no_words")
    if rest.end <= rest.start:
        return transcript
    return replace(transcript, runs=[*transcript.runs, run_for(rest, f" {note_for(rest)}")])


def from_plain_copy(folder: Folder, heading: str, fields: Fields) -> Transcript:
    """The copy has no times and no details."""
    text = (folder.path / TEXT).read_text("utf-8", "replace").removesuffix("\n")
    details = structs.replace(folder.guessed_details(text), heading=heading, fields=fields)
    return Transcript(folder.id, details, [Run(text, text, 0, 0)])
