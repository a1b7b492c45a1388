"""Write the clips of stored dictations, and a manifest that also lists what was left out."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from sqlite3 import Connection

import msgspec

from dictation.document.entries import Details
from dictation.formatting.conventions import conventions_for
from dictation.journal import audio as audio_table
from dictation.journal import sqlite
from dictation.journal.clips import CLIPS, MANIFEST, note_clips
from dictation.journal.journal import AUDIO, Folder
from dictation.training_data.labels import NEVER_REVIEWED, LabelWord, reviewed_text, script_text
from dictation.training_data.segmentation import (
    QUIET,
    Passage,
    is_cut_in_speech,
    join_short,
    passages,
    spoken_in,
    with_commands,
)
from dictation.training_data.spoken_words import Speech
from models.audio import quietest, to_pcm, to_wav
from models.curation.filters import MOST_TOKENS, WINDOW_SECONDS
from models.languages import language_of
from models.recogniser import Audio, to_samples, to_seconds
from scribe_live.errors import ScribeError
from scribe_live.files.atomic import write_whole

log = logging.getLogger(__name__)

_MODES = ("transcribe", "verbatim")
_MARGIN = to_samples(0.4)
_WORD_TIME_ERROR = to_samples(0.15)


@contextmanager
def exported_pairs(folders: Iterable[Folder], out: Path) -> Iterator[Path]:
    """A manifest of the pairs, which replaces an earlier export only if the block ends without an error."""
    out.mkdir(mode=0o700, parents=True, exist_ok=True)
    (out / CLIPS).mkdir(mode=0o700, exist_ok=True)
    manifest, wanted = out / f"new-{MANIFEST}", set((out / CLIPS).iterdir())
    try:
        rows: list[dict[str, object]] = []
        for folder in folders:
            try:
                rows += list(_rows(folder, out))
            except sqlite.DamagedError as error:
                log.warning("%s It is left out.", error)
        if not rows:
            raise ScribeError("No stored dictation has both audio and text. `scribe-live list` shows them.")
        write_whole(manifest, msgspec.json.Encoder().encode_lines(rows))
        yield manifest
        manifest.replace(out / MANIFEST)
        wanted = {out / str(row["audio_filepath"]) for row in rows if "audio_filepath" in row}
    finally:
        manifest.unlink(missing_ok=True)
        for clip in set((out / CLIPS).glob("????????-*.wav")) - wanted:
            clip.unlink()


def choose_passages(speech: Speech, details: Details, language: str) -> list[tuple[str, Passage]]:
    """Those in that language, each with the source of its text.

    Someone has listened to reviewed text, so it beats the script.
    """
    longest = to_samples(min(WINDOW_SECONDS - 2, MOST_TOKENS / language_of(language).token_rate))

    def cut(words: list[LabelWord]) -> list[Passage]:
        stretches = spoken_in(language, with_commands(words, speech.spoken_commands), details)
        return [passage for each in stretches for passage in join_short(passages(each, longest), longest)]

    dictated = cut(reviewed_text(speech, language))
    if not details.script:
        return [("review", passage) for passage in dictated]
    reviewed = [passage for passage in dictated if NEVER_REVIEWED not in passage.doubts]
    read = cut(script_text(speech, details.script, language))
    read = [passage for passage in read if not any(passage.overlaps(other.times) for other in reviewed)]
    asides = [
        passage
        for passage in dictated
        if NEVER_REVIEWED in passage.doubts and not any(passage.overlaps(other.times) for other in read)
    ]
    return [("script", each) for each in read] + [("review", each) for each in reviewed + asides]


def _rows(folder: Folder, out: Path) -> Iterator[dict[str, object]]:
    details = folder.details()
    if details.mode not in _MODES or not (length := folder.audio_length()):
        why = "has no audio" if details.mode in _MODES else f"was made in the mode {details.mode!r}"
        log.info("Dictation %s is left out: it %s.", folder.id, why)
        return
    for language in details.languages:
        yield from _rows_in(language, folder, details, length, out)


def _rows_in(
    language: str, folder: Folder, details: Details, length: int, out: Path
) -> Iterator[dict[str, object]]:
    commands = conventions_for(language, details.style).command_file
    speech = Speech((entry for _, entry in folder.entries()), commands)
    with sqlite.explained(folder.path):
        connection = sqlite.connect(folder.path / AUDIO)
    with closing(connection):
        note_clips(folder, out)
        for source, passage in choose_passages(speech, details, language):
            row: dict[str, object] = {
                "text": passage.text,
                "language": language,
                "speaker": details.owner or None,
                "dictation": folder.id,
                "mode": details.mode,
                "text_from": source,
                "heard_at": round(to_seconds(passage.times[0]), 2),
            }
            if any(passage.overlaps((gap.start - _MARGIN, gap.end + _MARGIN)) for gap in speech.gaps):
                yield row | {"left_out": "gap: Speech in it, or right beside it, gave no words."}
                continue
            if doubts := passage.doubts or ["reworded: It was typed."] * (not speech.between(*passage.times)):
                yield row | {"left_out": doubts[0]}
                continue
            with sqlite.explained(folder.path):
                audio = _cut_out(passage, speech, connection, length)
            if is_cut_in_speech(audio):
                yield row | {"left_out": "no pause: Speech or loud noise runs on where it would be cut."}
                continue
            # Named by its place in the audio, it can never take the name of a clip with other words.
            name = f"{CLIPS}/{folder.id}-{passage.times[0]:010}-{len(audio)}.wav"
            write_whole(out / name, to_wav(to_pcm(audio)), sync=False)
            yield {"audio_filepath": name, "duration": round(to_seconds(len(audio)), 3)} | row


def _cut_out(passage: Passage, speech: Speech, connection: Connection, length: int) -> Audio:
    """Word times are rough. Where another word is near, the cut goes at the quietest moment between them."""
    read = partial(audio_table.read, connection)

    def cut_between(end: int, start: int) -> int:
        low, high = max(0, min(end, start) - _WORD_TIME_ERROR), max(end, start) + _WORD_TIME_ERROR
        return low + quietest(read(low, high), QUIET)

    start, end = passage.times
    earlier, later = speech.silence_around(start, end)
    first = start - _MARGIN if not earlier or start - earlier > 2 * _MARGIN else cut_between(earlier, start)
    last = end + _MARGIN if not later or later - end > 2 * _MARGIN else cut_between(end, later)
    first = max(0, first, start - _MARGIN)
    return read(first, max(first + 1, min(last, end + _MARGIN, length)))
