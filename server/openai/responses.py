"""Transcripts and errors, in OpenAI's shapes."""

import math
import zlib
from statistics import fmean
from typing import Any

import msgspec
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, PlainTextResponse, Response

from dictation.document.runs import Run, segment, text_in
from dictation.export.subtitles import to_srt, to_vtt
from dictation.export.transcript import Transcript
from models.languages import language_of
from models.recogniser import to_samples, to_seconds
from scribe_live.language.sentences import CLOSING_MARKS
from scribe_live.modes import written_language
from server.core.limits import Refusal
from server.openai.form import FieldRefusal, ResponseOptions
from server.openai.recording import Result

Json = dict[str, Any]

_PAUSE, _LONGEST_SEGMENT = to_samples(1), to_samples(20)
_LEAST_PROBABILITY = 1e-3
_CODES = {401: "invalid_api_key", 404: "not_found", 413: "file_too_large", 429: "rate_limit_exceeded"}


def error_of(refusal: Refusal) -> Json:
    of_field = refusal if isinstance(refusal, FieldRefusal) else None
    return {
        "message": str(refusal),
        "type": "server_error" if refusal.status >= 500 else "invalid_request_error",
        "param": of_field.field if of_field else None,
        "code": of_field.code if of_field else _CODES.get(refusal.status),
    }


def refuse(refusal: Refusal, _: HTTPConnection) -> Response:
    # The SDKs would otherwise send the whole file again after any 408, 409 or 5xx.
    headers = {"x-should-retry": str(refusal.retryable).lower()}
    return JSONResponse({"error": error_of(refusal)}, refusal.status, headers)


def answer(result: Result, wanted: ResponseOptions) -> Response:
    """Notices go in a header, since text and subtitles have no place for them, and in any JSON."""
    response = _body(result, wanted)
    if result.notices:
        response.headers["x-scribe-notice"] = (
            " ".join(result.notices).encode("ascii", "replace").decode()[:2000]
        )
    return response


def _body(result: Result, wanted: ResponseOptions) -> Response:
    transcript, seconds = result.transcript, result.seconds
    text, usage = transcript.text.strip(), {"type": "duration", "seconds": math.ceil(seconds)}
    own_fields = {"gaps": msgspec.to_builtins(transcript.gaps), "notices": result.notices}
    extra = {name: value for name, value in own_fields.items() if value}
    if wanted.stream:
        events = (
            {"type": "transcript.text.delta", "delta": text},
            {"type": "transcript.text.done", "text": text, **extra},
        )
        lines = [*map(msgspec.json.encode, events), b"[DONE]"]
        return Response(b"".join(b"data: %b\n\n" % line for line in lines), media_type="text/event-stream")
    match wanted.format:
        case "json":
            return JSONResponse({"text": text, "usage": usage, **extra})
        case "text":
            return PlainTextResponse(f"{text}\n")
        case "srt":
            return PlainTextResponse(to_srt(transcript))
        case "vtt":
            return Response(to_vtt(transcript), media_type="text/vtt")
        case "verbose_json":
            return JSONResponse(
                {**_verbose(transcript, seconds, wanted.granularities), "usage": usage, **extra}
            )


def _verbose(transcript: Transcript, seconds: float, granularities: frozenset[str]) -> Json:
    details, words = transcript.details, transcript.words()
    language = written_language(details.language, details.mode)
    body: Json = {
        "task": "translate" if details.mode == "translate" else "transcribe",
        "language": language_of(language).name.lower() or language,
        "duration": seconds,
        "text": transcript.text.strip(),
    }
    if granularities != {"word"}:  # Some clients look for `words` only where there are no segments.
        segments = segment(words, pause=_PAUSE, longest=_LONGEST_SEGMENT)
        body["segments"] = [_segment(number, each) for number, each in enumerate(segments)]
    if "word" in granularities:
        body["words"] = [
            {"word": bare, "start": to_seconds(word.start), "end": to_seconds(word.end)}
            for word in words
            if not word.gap and (bare := word.text.strip().rstrip(CLOSING_MARKS))
        ]
    return body


def _segment(number: int, words: list[Run]) -> Json:
    text = text_in(words) if number else f" {text_in(words)}"
    return {
        "id": number,
        "seek": 0,
        "start": to_seconds(words[0].start),
        "end": to_seconds(words[-1].end),
        "text": text,
        "tokens": [],
        "temperature": 0.0,
        "avg_logprob": round(fmean(math.log(max(w.probability, _LEAST_PROBABILITY)) for w in words), 4),
        "compression_ratio": round(len(text.encode()) / len(zlib.compress(text.encode())), 4),
        "no_speech_prob": 0.0,  # Only what voice detection took for speech is transcribed.
    }
