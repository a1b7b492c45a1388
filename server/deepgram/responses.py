"""What the server says, in Deepgram's shapes. Older SDKs insist on every field."""

import hashlib
import uuid
from datetime import UTC, datetime
from http import HTTPStatus
from importlib.metadata import version
from pathlib import Path
from statistics import fmean
from typing import Any

import msgspec
import regex
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response

from dictation.document.gaps import gaps_in
from dictation.document.runs import Run, text_in
from dictation.session.append_only import Phrase, SpeechStart, StreamEvent
from models.recogniser import to_seconds
from server.core.limits import Refusal
from server.deepgram.options import Options

Json = dict[str, Any]

_CHANNEL = (0, 1)
_VERSION = version("scribe-live")
_OUTER_MARKS = regex.compile(r"""^[\s"“‘(\[]+|[\s.,;:?!।॥…"”’)\]]+$""")


def refuse(refusal: Refusal, _: HTTPConnection) -> Response:
    code = "INVALID_AUTH" if refusal.status == 401 else HTTPStatus(refusal.status).phrase
    body = {"err_code": code, "err_msg": str(refusal), "request_id": (request_id := str(uuid.uuid4()))}
    # Many WebSocket clients show only the headers of a refusal.
    headers = {"dg-error": regex.sub(r"[^ -~]", "?", str(refusal))[:400].strip(), "dg-request-id": request_id}
    return JSONResponse(body, refusal.status, headers)


def error(variant: str, description: str) -> Json:
    return {"type": "Error", "variant": variant, "description": description, "message": description}


class Responses:
    def __init__(self, options: Options, model: str) -> None:
        self.request_id = str(uuid.uuid4())
        self.digest = hashlib.sha256()
        self._options = options
        self._created = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        name = Path(model).name
        self._model_id = str(uuid.uuid5(uuid.NAMESPACE_OID, name))
        self._model = {"name": name, "version": _VERSION, "arch": "whisper"}
        extra = {key: value for key, _, value in (each.partition(":") for each in options.extra)}
        self._common: Json = {"request_id": self.request_id} | ({"extra": extra} if extra else {})

    def message_for(self, update: StreamEvent) -> Json | None:
        """None for what the client did not ask for."""
        if isinstance(update, Phrase):
            return self._results(update) if update.final or self._options.interim_results else None
        if isinstance(update, SpeechStart):
            started = {"type": "SpeechStarted", "channel": _CHANNEL, "timestamp": to_seconds(update.at)}
            return started if self._options.vad_events else None
        return {"type": "UtteranceEnd", "channel": _CHANNEL, "last_word_end": to_seconds(update.at)}

    def metadata(self, samples: int) -> Json:
        return {
            "type": "Metadata",
            "transaction_key": "deprecated",
            **self._common,
            "sha256": self.digest.hexdigest(),
            "created": self._created,
            "duration": to_seconds(samples),
            "channels": 1,
            "models": [self._model_id],
            "model_info": {self._model_id: self._model},
        }

    def _results(self, phrase: Phrase) -> Json:
        words = [self._word(run) for run in phrase.words if run.text.strip() and not run.gap]
        gaps = gaps_in(phrase.words)
        transcript = text_in(phrase.words).strip(" ")
        if not (self._options.marks or gaps):
            words = [word for word in words if word["word"]]
            transcript = " ".join(word["word"] for word in words)
        confidence = round(fmean(word["confidence"] for word in words), 4) if words else 0.0
        return {
            "type": "Results",
            "channel_index": _CHANNEL,
            "duration": to_seconds(len(phrase.span)),
            "start": to_seconds(phrase.span.start),
            "is_final": phrase.final,
            "speech_final": phrase.ends_speech,
            "channel": {
                "alternatives": [{"transcript": transcript, "confidence": confidence, "words": words}]
            },
            "metadata": {**self._common, "model_info": self._model, "model_uuid": self._model_id},
            "from_finalize": phrase.flushed,
            **({"gaps": msgspec.to_builtins(gaps)} if gaps else {}),  # Our own field.
        }

    def _word(self, run: Run) -> Json:
        written = run.text.strip()
        plain = _OUTER_MARKS.sub("", written).lower()
        # The bracket of "3(1)" is no outer mark.
        plain += ")" * (plain.count("(") > plain.count(")") and ")" in written[len(plain) :])
        return {
            "word": (plain or written) if self._options.marks else plain,
            "start": to_seconds(run.start),
            "end": to_seconds(run.end),
            "confidence": round(run.probability, 4),
            "punctuated_word": written if self._options.marks else plain,
        }
