"""Final words in, events out: the document and its score. It has no clock, socket or thread."""

import msgspec

from dictation.commit import Heard
from dictation.events import Done, Event, Final, Scored, TimedWord
from models.recogniser import text_of, to_seconds
from scribe_live import LiveScorer, Score, Timing, Vocabulary, bundled_domains
from scribe_live.errors import ScribeError


class Brief(msgspec.Struct, frozen=True):
    """What a dictation is to be scored against."""

    language: str
    script: str | None = None
    domains: tuple[str, ...] = ("legal",)
    domain_files: tuple[str, ...] = ()


class Session:
    def __init__(self, brief: Brief) -> None:
        if unknown := set(brief.domains) - set(bundled_domains()):
            raise ScribeError(
                f"There is no domain {min(unknown)!r}. Use one of: {', '.join(bundled_domains())}."
            )
        domain = [*brief.domains, *map(Vocabulary.from_text, brief.domain_files)]
        self._scorer = None if brief.script is None else LiveScorer(brief.script, brief.language, domain)
        self._parts: list[str] = []

    def hear(self, heard: Heard) -> list[Event]:
        events: list[Event] = []
        text = text_of(heard.words) if self._parts else text_of(heard.words).lstrip()
        if text:
            self._parts.append(text)
            timed = (
                TimedWord(w.text.strip(), to_seconds(w.start), to_seconds(w.end), round(w.probability, 3))
                for w in heard.words
            )
            events.append(Final(text, tuple(timed)))
        if self._scorer:
            timing = Timing(*map(to_seconds, (heard.span.start, heard.span.end, heard.speech)))
            events.append(self._scored(self._scorer, self._scorer.commit(text, timing)))
        return events

    def finish(self) -> list[Event]:
        scored = [self._scored(self._scorer, self._scorer.finish())] if self._scorer else []
        return [*scored, Done("".join(self._parts))]

    def _scored(self, scorer: LiveScorer, score: Score) -> Scored:
        return Scored(**msgspec.structs.asdict(score) | msgspec.structs.asdict(scorer.changes()))
