"""What each output mode asks of the recogniser. For the text, see `dictation.formatting.modes`."""

from collections.abc import Callable

from msgspec.structs import replace

from dictation.engines.engine import Engine
from dictation.recognition.chunk_policy import ChunkPolicy
from dictation.recognition.commit_policy import NO_AUDIO, CommitPolicy
from dictation.recognition.policy import Policy
from models.recogniser import BEAM, Request
from models.store.cache import is_conformer_named
from models.store.profile import trained_to_translate
from scribe_live.errors import ScribeError
from scribe_live.modes import Mode, keeps_number_words
from scribe_live.scripts import mix_codes, romanise

RESPELLINGS: dict[Mode, Callable[[str], str]] = {"translit": romanise, "codemix": mix_codes}


def check_mode(model: str, mode: Mode, translates: bool | None = None) -> None:
    """Refuse a mode that the model cannot do. Without `translates`, its canonical name decides."""
    if mode == "translate" and not (trained_to_translate(model) if translates is None else translates):
        raise ScribeError(
            f"The model {model} was not trained to translate. Use --model small, medium or large-v3. "
            "With a server, give that option to `scribe-live serve`."
        )
    if keeps_number_words(mode) and is_conformer_named(model):
        raise ScribeError(
            f"The model {model} writes numbers in digits, and {mode} mode needs the words that were said. "
            "Use a Whisper model, such as the language's default."
        )


def request_for(language: str, mode: Mode) -> Request:
    """The template for every pass: a request that lacks only its audio."""
    return Request(
        audio=NO_AUDIO,
        language=language,
        translate=mode == "translate",
        digits=not keeps_number_words(mode),
    )


def policy_for(engine: Engine, mode: Mode, start: int = 0, context: str = "") -> Policy:
    """`context` is the end of the document, and `start` the sample at which the audio goes on."""
    check_mode(engine.model, mode)
    template = request_for(engine.language, mode)
    if mode == "translate":
        return ChunkPolicy(replace(template, beam=BEAM), None, start)
    # Romanised context would lead the recogniser out of the language's own script.
    return transcription_policy(engine, template, mode, start, "" if mode == "translit" else context)


def transcription_policy(
    engine: Engine, template: Request, mode: Mode, start: int = 0, context: str = ""
) -> Policy:
    policy = (
        ChunkPolicy(template, engine.cost, start, context)
        if engine.decodes_once
        else CommitPolicy(template, start, context, engine.streams)
    )
    policy.respell = RESPELLINGS.get(mode, str)
    return policy
