"""The query of /v1/listen. Each option is honoured, is harmless, or is refused."""

from typing import Annotated

import msgspec
import regex
from starlette.datastructures import QueryParams

from dictation.formatting import Term
from dictation.session.append_only import NUMBER_WAIT, Pauses
from dictation.vocabulary import with_terms
from models.audio import CLIENT_SAMPLE_RATES
from models.recogniser import SAMPLE_RATE
from scribe_live.errors import ScribeError
from scribe_live.modes import Mode, keeps_number_words, mode_for_tag

RAW = ("linear16", "linear32", "mulaw", "alaw")
_ENCODINGS = (*RAW, "opus", "ogg-opus", "flac")
_HARMLESS = frozenset(
    {"model", "tier", "version", "tag", "mip_opt_out", "callback_method", "token"}
    # Voice frameworks send these by default. A record keeps the words that the model heard.
    | {"filler_words", "profanity_filter"}
)
_REPEATED = ("keyterm", "keywords", "extra")
_OFF = ("", "false", "none", "null")
_BOOST = regex.compile(r":(-?)[\d.]+$")

_Milliseconds = Annotated[int, msgspec.Meta(ge=0, le=600_000)]


class Options(msgspec.Struct, frozen=True, kw_only=True):
    """The fields have the names of Deepgram's query parameters."""

    encoding: str | None = None
    sample_rate: (
        Annotated[int, msgspec.Meta(ge=CLIENT_SAMPLE_RATES[0], le=CLIENT_SAMPLE_RATES[-1])] | None
    ) = None
    channels: Annotated[int, msgspec.Meta(ge=1, le=32)] = 1
    multichannel: bool = False
    alternatives: int = 1
    language: str | None = None
    interim_results: bool = False
    vad_events: bool = False
    endpointing: _Milliseconds | bool = True
    utterance_end_ms: _Milliseconds | None = None
    no_delay: bool = False
    punctuate: bool = True
    smart_format: bool | None = None
    numerals: bool | None = None
    dictation: bool | None = None
    keyterm: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    extra: tuple[str, ...] = ()

    @property
    def mode(self) -> Mode:
        return mode_for_tag(self.language or "")

    @property
    def marks(self) -> bool:
        return bool(self.punctuate or self.smart_format or self.dictation)

    @property
    def commands(self) -> bool:
        return self.marks and self.dictation is not False

    @property
    def forms(self) -> bool:
        return bool(self.smart_format or self.numerals) or (self.smart_format, self.numerals) == (None, None)

    @property
    def digits(self) -> bool:
        return (self.forms or self.numerals is not False) and not keeps_number_words(self.mode)

    @property
    def pauses(self) -> Pauses:
        # A speaker may pause before dictating punctuation, and a mark that was sent cannot be replaced.
        least = NUMBER_WAIT if self.dictation and self.endpointing is True else 0
        return Pauses(
            ends_speech=None if self.endpointing is False else max(least, _samples(self.endpointing)),
            ends_utterance=None if self.utterance_end_ms is None else _samples(self.utterance_end_ms),
            ends_number=0 if self.no_delay else NUMBER_WAIT,
        )

    @property
    def terms(self) -> tuple[Term, ...]:
        return with_terms((), map(Term, (*self.keyterm, *(_BOOST.sub("", each) for each in self.keywords))))


def _samples(milliseconds: int) -> int:
    return milliseconds * SAMPLE_RATE // 1000


def read_options(query: QueryParams) -> Options:
    given: dict[str, object] = {}
    for name in query.keys() - _HARMLESS:
        values = [value.strip() for value in query.getlist(name) if value.strip()]
        if name in _REPEATED:
            given[name] = values
        elif name not in Options.__struct_fields__:
            if any(value.lower() not in _OFF for value in values):
                raise _unsupported(f"`{name[:40]}`")
        elif values and (value := values[-1].lower()) not in ("none", "null"):
            given[name] = {"true": True, "false": False}.get(value, value)
    try:
        options = msgspec.convert(given, Options, strict=False)
    except msgspec.ValidationError as error:
        raise ScribeError(f"An option has a wrong value: {error}. Correct it.") from None
    _check(options)
    return options


def _check(options: Options) -> None:
    if options.encoding not in (None, *_ENCODINGS):
        raise ScribeError(
            f"This server does not decode that `encoding`. Use one of {', '.join(_ENCODINGS)}, "
            "or leave it out and send a container such as WebM, Ogg or WAV."
        )
    if options.encoding in RAW and not options.sample_rate:
        raise ScribeError("Raw audio needs a `sample_rate`. Give it beside `encoding`.")
    if options.multichannel and (options.channels > 1 or options.encoding not in RAW):
        raise _unsupported("`multichannel`")
    if options.alternatives != 1:
        raise _unsupported("more than one of `alternatives`")
    if options.language == "multi":
        raise ScribeError("This server does not support `language=multi`. Name the main language.")
    if any((boost := _BOOST.search(each)) and boost[1] for each in options.keywords):
        raise _unsupported("a negative weight in `keywords`")


def _unsupported(what: str) -> ScribeError:
    return ScribeError(f"This server does not support {what}, which would change the result. Leave it out.")
