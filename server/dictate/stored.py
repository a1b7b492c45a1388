"""A stored dictation, as its owner may read it."""

import asyncio

from dictation.document.entries import Details
from dictation.document.revisions import Revisions
from dictation.formatting import Term
from dictation.journal.journal import Folder
from dictation.journal.store import Store
from dictation.protocol.events import Event, Final, Ready
from dictation.session.outline import OutlineReporter
from dictation.session.replay import replay
from scribe_live.errors import ScribeError
from server.core.limits import Refusal


def full_id(wanted: str, owner: str) -> str:
    """A prefix, or `last`, is resolved among the owner's own. `own_details` refuses what is left."""
    try:
        return Store().resolve(wanted, owner)
    except ScribeError:
        return wanted


def own_details(wanted: str, owner: str) -> Details:
    """Another owner's dictation is refused in the same words as one that does not exist."""
    if (store := Store()).has(wanted) and (details := store.folder(wanted).details()).owner == owner:
        return details
    raise Refusal(404, f"There is no dictation {wanted!r} for this token. Check the id, and the token.")


async def history(folder: Folder, since: int | None, until: int | None = None) -> tuple[list[Event], int]:
    if until is not None:
        until = max(until, since or 0)
    return await asyncio.to_thread(lambda: replay((entry for _, entry in folder.entries()), since, until))


async def text_at(folder: Folder, revision: int) -> str:
    events, _ = await history(folder, None, revision)
    return "".join(event.text for event in events if isinstance(event, Final))


def outline_of(folder: Folder) -> list[Event]:
    return OutlineReporter().news(Revisions(entry for _, entry in folder.entries()), folder.details())


def is_finished(folder: Folder) -> bool:
    return folder.audio_length() <= folder.transcribed_to()


def ready_for(folder: Folder, revision: int) -> Ready:
    details = folder.details()
    return Ready(
        id=folder.id,
        model=details.model,
        draft_model=None,
        language=details.language,
        speaking=details.switches[-1].language if details.switches else details.language,
        name=details.name,
        heading=details.heading,
        fields=details.fields,
        locked=bool(details.locked),
        terms=tuple(Term(*term) for term in details.terms.items()),
        mode=details.mode,
        revision=revision,
    )
