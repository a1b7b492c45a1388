"""The checks that reject a row as unfit to train on: for its audio, script, markup, pace or length."""

from functools import cache
from pathlib import Path

import numpy as np
import regex

from models.audio import stream_audio
from models.curation.manifest import Clip, Rejection
from models.recogniser import SAMPLE_RATE
from models.store.tokenizer import stock_tokenizer
from scribe_live.errors import ScribeError
from scribe_live.files.legacy_fonts import refuse_legacy_text
from scribe_live.language.registry import load_language

WINDOW_SECONDS = 30
MOST_TOKENS = 448 - 5
"""The decoder's length, less the four tokens that set the task and the one that ends the text."""
_SILENCE = 0.001
_tokenizer = cache(stock_tokenizer)  # All multilingual sizes spell text alike.
_MOST_LETTERS_A_SECOND = 28
_FEWEST_LETTERS_A_SECOND = 1
_LEAST_OWN_SCRIPT = 0.25
_LETTER = regex.compile(r"[\p{L}\p{M}\p{N}]")
_MARKUP = regex.compile(r"<[^<>]{1,40}>|\[[^\[\]]{1,40}\]|\{[^{}]{1,40}\}|&#?\w+;|\*\*|\p{Cc}")


def measure_audio(path: Path) -> float | Rejection:
    """The clip's seconds. The whole clip is decoded, since a header can promise more than the file holds."""
    samples, peak = 0, 0.0
    faults: list[str] = []
    try:
        for block in stream_audio(path, SAMPLE_RATE, notify=faults.append):
            samples += len(block)
            if peak < _SILENCE:
                peak = float(np.abs(block).max(initial=0))
            if samples > WINDOW_SECONDS * SAMPLE_RATE:
                return Rejection("audio too long", f"Whisper hears {WINDOW_SECONDS} s at most. Cut the clip.")
    except ScribeError as error:
        faults.append(str(error))
    if faults:
        return Rejection("unreadable audio", faults[0])
    return samples / SAMPLE_RATE if peak >= _SILENCE else Rejection("silent audio", "The clip has no sound.")


@cache
def _script_patterns(language: str) -> tuple[str, regex.Pattern[str], regex.Pattern[str]] | None:
    if not (script := load_language(language).script):
        return None
    foreign = rf"[\p{{L}}--[\p{{{script}}}\p{{Latin}}\p{{Common}}]]+|\ufffd"
    return script, regex.compile(rf"\p{{{script}}}"), regex.compile(foreign, regex.V1)


def check_script(text: str, language: str) -> Rejection | None:
    """Latin may stand beside the language's own script, as English terms do in court."""
    try:
        refuse_legacy_text(text, "The text")
    except ScribeError as error:
        return Rejection("wrong script", str(error))
    if not (patterns := _script_patterns(language)):
        return None
    script, own, foreign = patterns
    if found := foreign.search(text):
        return Rejection("wrong script", f"The language is {language}, but {found[0]!r} is not {script}.")
    if len(own.findall(text)) < _LEAST_OWN_SCRIPT * len(regex.findall(r"[\p{L}\p{M}]", text)):
        return Rejection("wrong script", f"The language is {language}, but little of the text is {script}.")
    return None


def check_markup(text: str) -> Rejection | None:
    if found := _MARKUP.search(text):
        return Rejection("markup", f"{found[0]!r} is nothing that is said. Take it out of the text.")
    return None


def check_pace(clip: Clip) -> Rejection | None:
    letters = len(_LETTER.findall(clip.verbatim))
    if _FEWEST_LETTERS_A_SECOND * (clip.seconds - 3) <= letters <= _MOST_LETTERS_A_SECOND * clip.seconds:
        return None
    amount = "many" if letters > clip.seconds else "few"
    return Rejection(
        "text does not fit audio", f"{letters} letters are too {amount} for {clip.seconds:.1f} s."
    )


def check_length(text: str) -> Rejection | None:
    if (count := len(_tokenizer().encode(f" {text}").ids)) <= MOST_TOKENS:
        return None
    return Rejection("text too long", f"It takes {count} tokens, and the decoder holds {MOST_TOKENS}.")
