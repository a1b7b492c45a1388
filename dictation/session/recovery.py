"""Transcribe what a crash left in a stored dictation, with no server."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from dictation.document.entries import Details
from dictation.engines.engine import Engine
from dictation.journal.journal import Folder
from dictation.session.core import CaseOptions
from dictation.session.durable import SessionOptions
from dictation.session.live import LiveDictation
from dictation.settings import chosen
from models.lineup import choose_model, default_model, for_recordings
from models.recogniser import to_seconds
from models.store.cache import Prepared, find
from scribe_live.errors import ScribeError

log = logging.getLogger(__name__)


def catch_up(folder: Folder, model: str | None = None) -> None:
    """With the model that it was dictated with, unless another is named or that one is gone.

    Only a model that the user names is ever downloaded. It is for the dictation's own language.
    """
    with folder.locked():
        details, missing = folder.details(), folder.audio_length() - folder.transcribed_to()
    if missing > 0:
        engine = _engine(details, details.language, model)
        log.info("Transcribing the last %.1f s of stored audio first.", to_seconds(missing))
        asyncio.run(transcribe_rest(engine, folder, partial(_engine, details)))


def _engine(details: Details, language: str, model: str | None = None) -> Engine:
    first = [details.model] * (language == details.language)
    used = first + [use.name for use in details.models if details.switch_at(use.start).language == language]
    names = *used[-1:], chosen(language, None)[1], default_model(language)
    installed = next(filter(None, map(_installed, filter(None, names))), None)
    if not (prepared := choose_model(language, model) if model else installed):
        raise ScribeError(f"No model is on this machine. Run: scribe-live models --language {language}")
    return Engine(for_recordings(prepared), language)


def _installed(model: str) -> Prepared | None:
    with suppress(ScribeError):  # It may have been a folder.
        return find(model)
    return None


async def transcribe_rest(
    engine: Engine, folder: Folder, engine_for: Callable[[str], Engine] | None = None
) -> None:
    options = SessionOptions(
        language=engine.language, model=engine.model, resume=folder.id, mode=folder.details().mode
    )
    dictation = LiveDictation(engine, options, CaseOptions(), lambda _: None, engine_for)
    await asyncio.gather(dictation.run(), dictation.stop())
