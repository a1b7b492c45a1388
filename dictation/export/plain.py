"""TXT and JSON."""

import msgspec

from dictation.export.transcript import Transcript
from dictation.journal.store import local_time
from models.recogniser import to_seconds

_JSON_VERSION = 1


def to_text(paper: Transcript) -> bytes:
    return ("\n\n".join(filter(None, (paper.details.heading, paper.text))) + "\n").encode()


def to_json(paper: Transcript) -> bytes:
    """What was heard is left out, since it holds the words that were scratched."""
    details = paper.details
    words = [
        {
            "text": text,
            "start": to_seconds(run.start),
            "end": to_seconds(run.end),
            "probability": run.probability,
        }
        for run in paper.words()
        if (text := run.text.strip())
    ]
    record = {
        "version": _JSON_VERSION,
        "id": paper.id,
        "name": details.name,
        "heading": details.heading,
        "created": local_time(details.created),
        "language": paper.language,
        "spoken_language": details.language,
        "mode": details.mode,
        "text": paper.text,
        "paragraphs": paper.paragraphs,
        "words": words,
    }
    return msgspec.json.format(msgspec.json.encode(record)) + b"\n"
