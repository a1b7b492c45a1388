"""The steps of curation, in order."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from models.curation.filters import (
    check_length,
    check_markup,
    check_pace,
    check_script,
    measure_audio,
)
from models.curation.manifest import Clip, Rejection
from models.curation.output import Summary, summarise, write_sets
from models.curation.rich_text import check_form_only, is_very_short, without_closing_mark
from models.curation.split import default_test_rows, part_inner_sentences, sentence_keys, split
from scribe_live.language.normalise import text_key
from scribe_live.tokenizer.domains import Domain

Enricher = Callable[[Sequence[Clip]], Iterable[str | Rejection]]
"""Gives the rich text of each clip's verbatim text."""
Progress = Callable[[Sequence[Clip], str], Iterable[Clip]]

_CROSSING = {
    "shared speaker": "Its speaker is in the test set, and its sentence is not.",
    "shared sentence": "Its sentence would be in both the training and the test set.",
}


@dataclass(frozen=True, kw_only=True)
class Method:
    enrich: Enricher
    domain: Domain = "legal"
    test_rows: int | None = None
    seed: int = 0
    progress: Progress = lambda clips, _: clips


def curate(clips: Sequence[Clip], out: Path, method: Method) -> Summary:
    _screen(clips, method)
    _enrich([clip for clip in _kept(clips) if not clip.is_rich], method)
    for clip in _kept(clips):
        if is_very_short(clip.verbatim, clip.seconds):
            clip.text = without_closing_mark(clip.text)
        clip.rejection = check_markup(clip.text) or check_length(clip.text)
    split_by, sets = _divide(_kept(clips), method)
    sets["rejected"] = [clip for clip in clips if clip.rejection]
    summary = summarise(sets, split_by, method.seed)
    write_sets(out, sets, summary)
    return summary


def _kept(clips: Sequence[Clip]) -> list[Clip]:
    return [clip for clip in clips if not clip.rejection]


def _screen(clips: Sequence[Clip], method: Method) -> None:
    used: set[Path] = set()
    for clip in method.progress(_kept(clips), "Checking the audio"):
        assert clip.audio
        if refusal := check_script(clip.verbatim, clip.language):
            clip.rejection = refusal
        elif isinstance(measured := measure_audio(clip.audio), Rejection):
            clip.rejection = measured
        else:
            clip.seconds = measured
            clip.rejection = check_pace(clip)
        if not clip.rejection:
            if (file := clip.audio.resolve()) in used:
                clip.rejection = Rejection("duplicate", "An earlier row has the same audio file.")
            used.add(file)


def _enrich(clips: Sequence[Clip], method: Method) -> None:
    for clip, rich in zip(method.progress(clips, "Making the text rich"), method.enrich(clips), strict=True):
        if isinstance(rich, Rejection):
            clip.rejection = rich
        else:
            clip.text = " ".join(rich.split())
            clip.rejection = check_form_only(clip.verbatim, clip.text, clip.language, method.domain)


def _sentences_in(clip: Clip) -> frozenset[str]:
    # A dictation may say "Full stop." or "Question." in every row.
    return sentence_keys(clip.text, 3 if clip.dictation else 1) | {text_key(clip.verbatim)}


def _divide(clips: Sequence[Clip], method: Method) -> tuple[str, dict[str, list[Clip]]]:
    sentences = [text_key(clip.text) for clip in clips]
    groupings = {
        "speaker": [clip.speaker.casefold() for clip in clips],
        "dictation": [clip.dictation for clip in clips],
    }
    split_by = next((name for name, groups in groupings.items() if len(set(groups)) > 1), "sentence")
    wanted = method.test_rows or default_test_rows(len(clips))
    sides = split(groupings.get(split_by, sentences), sentences, wanted, method.seed)
    sides = part_inner_sentences(sides, [_sentences_in(clip) for clip in clips])
    sets: dict[str, list[Clip]] = {"train": [], "test": []}
    for clip, side in zip(clips, sides, strict=True):
        if side == "train" or side == "test":
            sets[side].append(clip)
        else:
            clip.rejection = Rejection(side, _CROSSING[side].replace("speaker", split_by))
    return split_by, sets
