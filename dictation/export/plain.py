"""TXT and JSON."""

import msgspec

from dictation.export.transcript import Transcript
from dictation.journal.store import local_time
from models.recogniser import to_seconds

_JSON_VERSION = 1


def to_text(transcript: Transcript) -> bytes:
    details = transcript.details
    heading = "\n".join(transcript.heading) if details.heading or details.fields.case else ""
    corrections = "\n".join(
        f"Corrected on {each.time:%d.%m.%Y %H:%M}: “{each.was}” → “{each.text}”"
        for each in transcript.corrections
    )
    return ("\n\n".join(filter(None, (heading, transcript.text, corrections))) + "\n").encode()


def to_json(transcript: Transcript) -> bytes:
    """The recogniser's raw text is left out, since it holds the words that were scratched."""
    details = transcript.details
    words = [
        {
            "text": text,
            "start": to_seconds(run.start),
            "end": to_seconds(run.end),
            "probability": run.probability,
            "spoken_language": details.switch_at(run.start).language,
        }
        for run in transcript.words()
        if not run.gap and (text := run.text.strip())
    ]
    record = {
        "version": _JSON_VERSION,
        "id": transcript.id,
        "name": details.name,
        "heading": details.heading,
        "created": local_time(details.created),
        "language": transcript.language,
        "spoken_language": details.language,
        "mode": details.mode,
        "text": transcript.text,
        "paragraphs": transcript.paragraphs,
        "outline": [
            {"kind": each.kind, "label": each.label, "text": each.text} for each in transcript.outline
        ],
        "fields": details.fields,
        "locked": details.locked and local_time(details.locked.time),
        "corrections": transcript.corrections,
        "words": words,
        "gaps": transcript.gaps,
    }
    return msgspec.json.format(msgspec.json.encode(record)) + b"\n"
