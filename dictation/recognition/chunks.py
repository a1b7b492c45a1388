"""Cut speech into chunks that are each decoded alone, and turn a chunk's words into commits."""

from itertools import accumulate, pairwise

import msgspec
from msgspec.structs import replace

from dictation.recognition import gaps
from dictation.recognition.endpointing import LEAD, LONG_PAUSE, TRAIL, Endpointer, Span, Utterance
from dictation.recognition.policy import Commit, GapReason
from models.audio import quietest
from models.languages import language_of
from models.recogniser import SAMPLE_RATE, Audio, Request, Word, to_samples

BATCH = 6
"""The most chunks that are decoded together."""

_LONGEST = to_samples(11)
_LONGEST_TRANSLATED = to_samples(20)  # Half a sentence is translated badly.
_MOST_TOKENS = 440
_QUIET = to_samples(0.1)


class Chunk(msgspec.Struct, frozen=True):
    span: Span
    audio: Audio
    voiced: Utterance
    """Where the speech in it lies."""
    second_try: bool = False
    has_word: bool = False
    """An earlier pass found a word in it, however little speech there is."""

    def audio_of(self, span: Span) -> Audio:
        return self.audio[span.start - self.span.start : span.end - self.span.start]

    def part(self, start: int, end: int) -> "Chunk":
        return Chunk(Span(start, end), self.audio_of(Span(start, end)), self.voiced)

    def request(self, template: Request) -> Request:
        return replace(template, audio=self.audio, prompted=not self.second_try)


def longest_chunk(template: Request) -> int:
    """In samples. The decoder must have room for all of its tokens."""
    if template.translate:
        return _LONGEST_TRANSLATED
    return min(_LONGEST, _MOST_TOKENS * SAMPLE_RATE // language_of(template.language).token_rate)


def speech_after(endpointer: Endpointer, done: int) -> Utterance | None:
    """What is left of the first utterance that goes on after sample `done`."""
    for utterance in endpointer.utterances:
        if utterance.end > done:
            return Utterance([span for span in utterance.spans if span.end > done], utterance.closed_at)
    return None


def pauses_in(speech: Utterance) -> list[Span]:
    return [Span(before.end, after.start) for before, after in pairwise(speech.spans)]


def end_of_speech(speech: Utterance, sample: int) -> int:
    """The end of the last span that starts before `sample`, or that sample if there is none."""
    return max((span.end for span in speech.spans if span.start < sample), default=sample)


def chunk_until(endpointer: Endpointer, speech: Utterance, done: int, end: int) -> Chunk:
    span = Span(max(done, speech.start - LEAD), end)
    return Chunk(span, endpointer.audio(span), speech)


def next_chunk(endpointer: Endpointer, done: int, longest: int) -> Chunk | None:
    """The next utterance, or as much as fits up to a pause. None while more audio could still change it."""
    if not (speech := speech_after(endpointer, done)):
        return None
    start = max(done, speech.start - LEAD)
    limit = start + longest
    if speech.closed_at is None and endpointer.now <= limit + LONG_PAUSE + LEAD:
        return None
    if speech.end <= limit:
        end = min(speech.end + TRAIL, speech.closed_at or endpointer.now)
    elif pauses := [each for each in pauses_in(speech) if start + longest // 3 < each.start < limit]:
        pause = max(pauses, key=len)
        end = pause.start + len(pause) // 2
    else:
        end = (earliest := limit - longest // 4) + quietest(endpointer.audio(Span(earliest, limit)), _QUIET)
    return chunk_until(endpointer, speech, done, end)


def drop_before(endpointer: Endpointer, done: int) -> bool:
    """Forget the audio before `done`, and say whether an utterance ended there."""
    utterances = endpointer.utterances
    ended = bool(utterances) and utterances[0].closed_at is not None and utterances[0].end <= done
    if ended:
        utterances.popleft()
    if utterances:  # An utterance that has begun keeps a span before `done`, which shows that it has.
        done = min(done, end_of_speech(utterances[0], done))
    endpointer.forget_before(done if utterances else max(done, endpointer.now - 2 * LEAD))
    return ended


def settle(chunk: Chunk, result: list[Word], translated: bool) -> tuple[Commit | None, Chunk | None]:
    """What a pass makes final, and the rest of the chunk if that must be decoded again.

    Speech that the words leave out is decoded on its own, then with no prompt, and then becomes a gap.
    """
    voiced, start, end = chunk.voiced, chunk.span.start, chunk.span.end

    def commit(words: list[Word], until: int, gap: GapReason | None = None) -> Commit:
        span = Span(max(start, voiced.start), min(until, voiced.end)) if gap else Span(start, until)
        timed = (replace(word, start=min(word.start, until), end=min(word.end, until)) for word in words)
        return Commit(tuple(timed), span, voiced.speech_in(start, until), gap)

    result = [word for word in result if word.text.strip()]
    if translated:
        is_lost = not result and gaps.has_speech_after(voiced, start, end, chunk.audio_of)
        return commit(_spread(chunk, result), end, "no_words" if is_lost else None), None
    if any(word.foreign for word in result):
        return commit([], end, "other_language"), None
    words, resumed_at = gaps.before_skip([word.shifted(start) for word in result], voiced, start)
    words, reached = list(map(voiced.trim, words)), max([start, *(word.end for word in words)])
    if (words or not chunk.has_word) and not gaps.has_speech_after(voiced, reached, end, chunk.audio_of):
        return commit(words, end), None
    if reached > start:
        return commit(words, reached), chunk.part(reached, end)
    if not chunk.second_try:
        return None, replace(chunk, second_try=True)
    return commit([], resumed_at or end, "no_words"), chunk.part(resumed_at, end) if resumed_at else None


def _spread(chunk: Chunk, words: list[Word]) -> list[Word]:
    """Translated words were never said, so they share the time of the speech by their lengths."""
    start, end = max(chunk.span.start, chunk.voiced.start), min(chunk.span.end, chunk.voiced.end)
    letters = list(accumulate((len(word.text) for word in words), initial=0))
    edges = [start + (end - start) * count // (letters[-1] or 1) for count in letters]
    return [Word(w.text, *times, w.probability) for w, times in zip(words, pairwise(edges), strict=True)]
