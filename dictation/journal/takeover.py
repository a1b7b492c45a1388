"""Which clients may come back to a dictation with audio that they still hold.

A client numbers its samples from the end of the stored audio. Once another client has added audio, those
numbers are taken, and the server would drop the first client's speech as if it had been sent twice.
"""

from dictation.document.entries import Details, SpeakerState
from scribe_live.errors import ScribeError

Speakers = dict[str, SpeakerState]


def check_not_displaced(details: Details, client: str | None) -> None:
    if client and details.speakers.get(client) == "displaced":
        raise ScribeError(
            "Another client took this dictation over while your connection was lost. "
            "What you said meanwhile is not in it."
        )


def is_awaited(speakers: Speakers) -> bool:
    """Whether a client may yet come back, so that the dictation is not done."""
    return any(state != "displaced" for state in speakers.values())


def taken_over(speakers: Speakers, client: str | None) -> Speakers:
    return {key: state if key == client else "displaced" for key, state in speakers.items()}
