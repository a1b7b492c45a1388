"""The fields of OpenAI's form. Each is honoured, is harmless, or is refused."""

from collections.abc import Iterable
from typing import Literal, get_args

import msgspec

from dictation.formatting import Term
from dictation.session.channels import Channel, channel_named
from dictation.session.core import CaseOptions
from dictation.session.offline import TranscribeOptions
from dictation.vocabulary import with_terms
from models.languages import code_of
from scribe_live.errors import ScribeError
from scribe_live.modes import mode_for_tag, mode_named
from server.core.limits import Refusal

Format = Literal["json", "text", "verbose_json", "srt", "vtt"]
FORMATS: tuple[Format, ...] = get_args(Format)

_HARMLESS = frozenset({"file", "model", "user", "token", "temperature"})
_OFF = ("", "false", "none", "null")


class FieldRefusal(Refusal):
    def __init__(self, field: str, message: str, code: str = "invalid_value") -> None:
        super().__init__(400, message)
        self.field, self.code = field, code


class ResponseOptions(msgspec.Struct, frozen=True):
    """The form in which the client wants the transcript."""

    format: Format = "json"
    granularities: frozenset[str] = frozenset()
    stream: bool = False


class Fields:
    """Reading a field takes it out, so that what is left at the end is what the server does not know."""

    def __init__(self, given: Iterable[tuple[str, object]]) -> None:
        self._left: dict[str, list[str]] = {}
        for name, value in given:
            if str(value).strip():
                self._left.setdefault(name.partition("[")[0], []).append(str(value).strip())
        self._tags = self._left.pop("language", []) + self._left.pop("languages", [])

    def response_options(self, default: ResponseOptions | None = None) -> ResponseOptions:
        default = default or ResponseOptions()
        wanted = self._one("response_format").lower() or default.format
        if (format := next((each for each in FORMATS if each == wanted), None)) is None:
            raise FieldRefusal("response_format", f"`response_format` must be one of: {', '.join(FORMATS)}.")
        granularities = frozenset(self._left.pop("timestamp_granularities", ()))
        if granularities - {"word", "segment"} or ("word" in granularities and format != "verbose_json"):
            raise FieldRefusal(
                "timestamp_granularities",
                "`timestamp_granularities` takes `word` and `segment`, with `response_format=verbose_json`.",
            )
        stream = self._one("stream").lower() not in (*_OFF, "0")
        if stream and format not in ("json", "text"):
            raise FieldRefusal("stream", "`stream` goes only with `response_format` json or text.")
        return ResponseOptions(format, granularities or default.granularities, stream)

    def language(self) -> str | None:
        try:
            codes = set(map(code_of, self._tags))
        except ScribeError as error:
            raise FieldRefusal("language", str(error)) from None
        if len(codes) > 1:
            raise FieldRefusal("languages", "This server does not detect the language. Name one.")
        return next(iter(codes), None)

    def options(self, *, translate: bool) -> TranscribeOptions:
        commands = self._one("commands").lower()
        if commands not in (*_OFF, "0", "true", "1"):
            raise FieldRefusal("commands", "`commands` must be true or false.")
        if self._left.get("chunking_strategy") == ["auto"]:
            del self._left["chunking_strategy"]
        usual = mode_for_tag(self._tags[0] if self._tags else "")
        return TranscribeOptions(
            language=self.language() or "",
            mode="translate" if translate else mode_named(self._one("mode") or usual),
            case=CaseOptions(terms=with_terms((), map(Term, self._left.pop("keywords", ())))),
            prompt=self._one("prompt"),
            commands=commands in ("true", "1"),
        )

    def channel(self) -> Channel:
        try:
            return channel_named(self._one("channel"))
        except ScribeError as error:
            raise FieldRefusal("channel", str(error)) from None

    def refuse_the_rest(self) -> None:
        for name, values in self._left.items():
            if name not in _HARMLESS and any(value.lower() not in _OFF for value in values):
                message = f"This server does not support `{name[:40]}`, which would change the result."
                raise FieldRefusal(name[:40], f"{message} Leave it out.", "unsupported_parameter")

    def _one(self, name: str) -> str:
        return self._left.pop(name, [""])[-1]
