"""What a model is asked, and the shape that its answer must have."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import msgspec

T = TypeVar("T")
Question = Mapping[str, Any]


@dataclass(frozen=True)
class Task(Generic[T]):
    """The instructions never hold users' text: each question goes apart from them, as JSON.

    `check` raises ValueError for an answer that has the right shape but does not fit its question.
    `narrow` may change the JSON schema that is sent with a question.
    """

    instructions: str
    shape: type[T]
    examples: tuple[tuple[Question, T], ...] = ()
    check: Callable[[Question, T], None] | None = None
    narrow: Callable[[Question, Any], None] | None = None

    def messages(self) -> list[dict[str, str]]:
        messages = [{"role": "system", "content": self.instructions}]
        for question, answer in self.examples:
            messages += [message("user", question), message("assistant", answer)]
        return messages

    def schema(self) -> Any:
        (root,), definitions = msgspec.json.schema_components([self.shape], ref_template="{name}")
        return _inlined(root, definitions)

    def read(self, question: Question, reply: str) -> T:
        text = reply.strip().removeprefix("```json").removeprefix("```").removesuffix("```")
        answer = msgspec.json.decode(text, type=self.shape)
        if self.check:
            self.check(question, answer)
        return answer


@dataclass(frozen=True)
class Answer(Generic[T]):
    """Either a `value`, or the `failure` that says why there is none."""

    value: T | None
    failure: str = ""
    cached: bool = False


def message(role: str, content: object) -> dict[str, str]:
    return {"role": role, "content": msgspec.json.encode(content).decode()}


def _inlined(schema: Any, definitions: dict[str, Any]) -> Any:
    """Not every server follows a schema's references."""
    if isinstance(schema, list):
        return [_inlined(each, definitions) for each in schema]
    if not isinstance(schema, dict):
        return schema
    whole = definitions[schema["$ref"]] if "$ref" in schema else schema
    return {key: _inlined(value, definitions) for key, value in whole.items()}
