"""Rich text from an LLM, with the prompt of each clip's language."""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files

import msgspec

from models.curation.manifest import Clip, Rejection
from scribe_live.errors import ScribeError
from scribe_live.llm import Chat, Task

_PROMPTS = files("models.curation") / "prompts"


class RichText(msgspec.Struct, frozen=True):
    text: str


class _Prompt(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    instructions: str = ""
    examples: dict[str, str] = {}


def _prompt(name: str) -> _Prompt:
    file = _PROMPTS / f"{name}.toml"
    return msgspec.toml.decode(file.read_bytes(), type=_Prompt) if file.is_file() else _Prompt()


def _question(language: str, transcript: str) -> dict[str, str]:
    return {"language": language, "transcript": transcript}


@cache
def task_for(language: str) -> Task[RichText]:
    own = _prompt(language)
    examples = tuple((_question(language, said), RichText(rich)) for said, rich in own.examples.items())
    return Task(_prompt("common").instructions + own.instructions, RichText, examples)


def ask_for_rich_text(chat: Chat, clips: Sequence[Clip]) -> Iterator[str | Rejection]:
    asked = ((task_for(clip.language), _question(clip.language, clip.verbatim)) for clip in clips)
    failures = []
    for answer in chat.ask_each(asked):
        if answer.value is None:
            failures.append(answer.failure)
        yield Rejection("no rich text", answer.failure) if answer.value is None else answer.value.text
    if len(failures) > len(clips) / 2:
        raise ScribeError(
            f"The LLM gave no text for {len(failures)} of {len(clips)} rows, so no sets were written. "
            f"{failures[-1]} Its answers so far are kept."
        )
