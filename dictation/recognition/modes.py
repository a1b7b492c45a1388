"""What an output mode asks of the recogniser. What it asks of the text is in `dictation.writing`."""

from collections.abc import Callable

from dictation.recognition.commit_policy import NO_AUDIO, CommitPolicy
from dictation.recognition.engine import Engine
from dictation.recognition.translation_policy import TranslationPolicy
from models.recogniser import Recogniser, Request
from models.store.profile import trained_to_translate
from scribe_live.errors import ScribeError
from scribe_live.modes import Mode, keeps_number_words
from scribe_live.scripts import mix_codes, romanise

_RESPELLINGS: dict[Mode, Callable[[str], str]] = {"translit": romanise, "codemix": mix_codes}


def check_mode(model: Engine | Recogniser | str, mode: Mode) -> None:
    """Refuse a mode that the model cannot do. A model that is not loaded yet goes by its canonical name."""
    if mode != "translate":
        return
    if isinstance(model, Engine):
        model = model.model
    name, able = (
        (model, trained_to_translate(model)) if isinstance(model, str) else (model.name, model.translates)
    )
    if not able:
        raise ScribeError(
            f"The model {name} was not trained to translate. Use --model small, medium or large-v3. "
            "With a server, give that option to `scribe-live serve`."
        )


def request_for(language: str, mode: Mode) -> Request:
    """What every pass asks, before it is given its audio."""
    return Request(
        audio=NO_AUDIO,
        language=language,
        translate=mode == "translate",
        digits=not keeps_number_words(mode),
    )


def policy_for(engine: Engine, mode: Mode, start: int = 0, context: str = "") -> CommitPolicy:
    """`context` is the end of the document, and `start` the sample at which the audio goes on."""
    check_mode(engine, mode)
    asking = request_for(engine.language, mode)
    if mode == "translate":
        return TranslationPolicy(asking, start)
    # Romanised context would lead the recogniser out of the language's own script.
    policy = CommitPolicy(asking, start, "" if mode == "translit" else context)
    policy.respell = _RESPELLINGS.get(mode, str)
    return policy
