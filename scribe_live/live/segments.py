"""Cuts a reading into segments at the tracker's anchors: read, repeated, skipped, or off the script."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

import msgspec
from rapidfuzz.distance import Levenshtein

from scribe_live.alignment.spoken_numbers import spoken_values
from scribe_live.live.buffer import TextBuffer
from scribe_live.live.timing import SpeechBalance, SpeechLog, spoken_letters
from scribe_live.live.tracker import OFF_SCRIPT, Anchor

# In words. Anything shorter is a recognition error.
SHORTEST_SKIP = 8
SHORTEST_SKIPPED_SENTENCE = 6
SHORTEST_REPEAT = 4
SHORTEST_ASIDE = 5
LONGEST_MISSED_ENDING = 3

_SEGMENT_WORDS = 10
_LONGEST_SEGMENT = 40
_LEAST_LOST_SECONDS = 2.0
# A sum in words can be this many times as long as its figures are taken to be.
_WORDS_FOR_FIGURES = 2.5

# "extra" is words that count as inserted although they match the script or form a long run.
SegmentKind = Literal["read", "extra", "repeated", "skipped", "off_script"]


class Segment(msgspec.Struct, frozen=True, gc=False):
    """Script words `start:end` and heard words `heard_start:heard_end`.

    The marks after the last word of an `open` segment are not due yet.
    """

    kind: SegmentKind
    start: int
    end: int
    heard_start: int
    heard_end: int
    open: bool = False


class Segmenter:
    """Continues from the last settled segment. `read` flags each script word that has been scored."""

    def __init__(
        self, script: TextBuffer, heard: TextBuffer, speech: SpeechLog, read: bytearray, last: Segment | None
    ) -> None:
        self._script, self._heard, self._speech, self._read = script, heard, speech, read
        self._last = last
        self._place, self._word = (last.end, last.heard_end) if last else (0, 0)
        self._size = len(script.words)

    def step(self, before: Anchor, anchor: Anchor) -> Iterator[Segment]:
        """The segments that end between two anchors. The caller updates `read` after each one."""
        place, word = min(before.place + 1, self._size), before.word + 1
        target = min(anchor.place, self._size)
        if (
            anchor.run > 1
            and anchor.word - self._word < _SEGMENT_WORDS
            and self._read[target] == self._read[min(self._place, target)]
        ):
            return  # One more word of a segment that is still short.
        if anchor.left_at:
            yield from self._leave(place, word, place, anchor.word + 1)
            return
        if anchor.word - word > 1 and self._is_aside(place, word, target, anchor.word):
            yield from self._leave(place, word, target, anchor.word)
            place, word = self._place, self._word
        missed = target - place
        if missed < 0 or (
            self._is_skip(place, missed, anchor.word - word)
            and self._is_skip(place, missed, self._in_words(place, word, anchor.word))
        ):
            yield from self._jump(place, word, target, anchor.word)
            return
        yield from self._advance(place, word, target, anchor.word)
        if anchor.word - self._word >= (_SEGMENT_WORDS if anchor.run >= 2 else _LONGEST_SEGMENT):
            yield from self._close(target, anchor.word)

    def tail(self, anchor: Anchor, final: bool) -> Iterator[Segment]:
        """The segments from the last cut to the last word heard."""
        place, word, words = min(anchor.place + 1, self._size), anchor.word + 1, len(self._heard.words)
        if not final and self._is_half_said(place, word):
            yield from self._close(place, word, open=True)
            return
        if final:
            # A reading in which nothing matched is all errors. So is an ending as long as the script's.
            off_script = anchor.place >= 0 and self._is_aside(place, word, self._size, words)
        else:
            off_script = words - word >= (SHORTEST_ASIDE if place == self._size else OFF_SCRIPT)
        if off_script:
            yield from self._leave(place, word, place, words)
            return
        end = self._reach(place, word)
        if final:
            end = self._final_reach(anchor, end)
        yield from self._advance(place, word, end, words)
        yield from self._close(end, words, open=not final or end < self._size)

    def _is_skip(self, place: int, missed: int, unmatched: int) -> bool:
        gap = missed - unmatched
        if gap >= SHORTEST_SKIP or gap < SHORTEST_SKIPPED_SENTENCE:
            return gap >= SHORTEST_SKIP
        return self._script.begins_sentence(place) and self._script.begins_sentence(place + missed)

    def _in_words(self, place: int, word: int, end: int) -> int:
        """How many script words the heard `word:end` stand for, where the script spells out their figures."""
        if not 0 < end - word <= _LONGEST_SEGMENT:
            return end - word
        script, heard = self._script, self._heard.words[word:end]
        said = script.tokens[script.edge(place) : script.edge(place + len(heard) + _LONGEST_SEGMENT)]
        count = len(heard)
        for value in spoken_values(said, heard, self._script.language):
            before = sum(token.category != "punctuation" for token in said[: value.start])
            if before - value.heard_start > count - len(heard) + LONGEST_MISSED_ENDING:
                break
            reached = sum(token.category != "punctuation" for token in said[: value.end])
            count = reached + len(heard) - value.heard_end
        return count

    def _is_aside(self, place: int, word: int, target: int, end: int) -> bool:
        """Whether the heard `word:end` are other talk, and not the script's `place:target` badly heard."""
        heard, said = self._heard.text(word, end), self._script.text(place, max(place, target))
        count, missed = len(heard.split()), max(0, target - place)
        if count < SHORTEST_ASIDE:
            return False
        ratio = spoken_letters(heard) / max(1, spoken_letters(said))
        if missed >= SHORTEST_SKIP:
            # A garbled passage is about as long as its script, in words or in letters.
            expected = len(said.split())
            surplus = min(abs(count - expected), expected * abs(ratio - 1))
            return surplus > 1.5 * math.sqrt(expected) + 0.05 * expected
        return count >= SHORTEST_ASIDE + missed and (ratio > _WORDS_FOR_FIGURES or _surrounds(said, heard))

    def _leave(self, place: int, word: int, target: int, end: int) -> Iterator[Segment]:
        """An aside in the heard `word:end`. A few missed script words were misheard at its two ends."""
        missed = target - place
        if not 0 < missed <= end - word or self._is_skip(place, missed, 0):
            missed = 0
        # An aside in the middle of a date or a term leaves two halves, which cannot be scored.
        halved = missed and _surrounds(self._script.text(place, target), self._heard.text(word, end))
        missed *= not halved
        before = max(range(missed + 1), key=lambda count: self._script.begins_sentence(place + count))
        yield from self._advance(place, word, place + before, word + before)
        yield from self._close(place + before, word + before)
        if self._word < end - (missed - before):
            yield from self._aside(end - (missed - before))
        if halved:
            yield self._take("skipped", target, self._word)

    def _advance(self, place: int, word: int, target: int, target_word: int) -> Iterator[Segment]:
        """Cut wherever the reading passes between text that is new and text that was read before."""
        for edge in range(max(place, self._place + 1), min(target + 1, self._size)):
            if self._read[edge] != self._read[self._place]:
                yield from self._close(edge, max(word, target_word - (target - edge)))

    def _close(self, place: int, word: int, open: bool = False) -> Iterator[Segment]:
        kind: SegmentKind = "read"
        if self._place < place and self._read[self._place]:
            # A reader who is interrupted often goes back a word or two.
            goes_on = self._last is not None and self._last.kind in ("repeated", "off_script")
            if word - self._word < SHORTEST_REPEAT:
                kind = "repeated" if goes_on else "extra"
            else:
                kind = "repeated" if self._was_spoken(word) else "extra"
        elif self._place == place and word - self._word >= SHORTEST_ASIDE:
            yield from self._aside(word)
        if (place, word) != (self._place, self._word) or self._last is None:
            yield self._take(kind, place, word, open)

    def _take(self, kind: SegmentKind, place: int, word: int, open: bool = False) -> Segment:
        self._last = Segment(kind, self._place, place, self._word, word, open)
        self._place, self._word = place, word
        return self._last

    def _aside(self, word: int) -> Iterator[Segment]:
        keys = [token.key for token in self._heard.words[self._word : word]]
        looping = len(keys) <= 60 and 2 * len(set(pairwise(keys))) <= len(keys)
        looping = looping or 8 * len(set(keys)) <= min(len(keys), 200)
        yield self._take(
            "off_script" if not looping and self._was_spoken(word) else "extra", self._place, word
        )

    def _was_spoken(self, word: int) -> bool:
        start, end = self._heard.words[self._word].start, self._heard.words[word - 1].end
        return self._speech.had_time_for(start, end, self._heard.slice(start, end))

    def _jump(self, place: int, word: int, target: int, target_word: int) -> Iterator[Segment]:
        unmatched = target_word - word
        after_aside = not unmatched and self._last is not None and self._last.kind == "off_script"

        def sentence_edges(before: int) -> int:
            return self._script.begins_sentence(place + before) + self._script.begins_sentence(
                target - unmatched + before
            )

        # Misheard words at a jump lie on one side of it or the other. Readers jump between sentences.
        before = max(range(min(unmatched, self._size - place) + 1), key=sentence_edges)
        landing = max(0, target - unmatched + before)
        yield from self._advance(place, word, place + before, word + before)
        if self._last or place + before:
            yield from self._close(place + before, word + before)
        if landing > self._place:
            first_new = self._read.find(0, self._place, landing)
            if first_new >= 0:
                self._place = first_new
                heard = self._heard.words
                # Both sides of a jump may have the same words, so the lost speech can lie a little earlier.
                since = word - 1 - LONGEST_MISSED_ENDING
                balance = self._speech.balance(
                    heard[since].end if since >= 0 else 0, heard[target_word].start
                )
                lost = self._lost_until(first_new, landing, balance)
                if lost > self._place:
                    yield self._take("read", lost, self._word)
            if landing > self._place:
                yield self._take("skipped", landing, self._word)
        self._place = landing
        # An empty segment, so that the next Segmenter can continue from here.
        yield self._take("off_script" if after_aside else "extra", landing, self._word)
        yield from self._advance(landing, self._word, target, target_word)

    def _lost_until(self, start: int, limit: int, balance: SpeechBalance) -> int:
        """How far the script from `start` was spoken, by the speech for which nothing was written."""
        already_read = self._read.find(1, start, limit)
        limit = limit if already_read < 0 else already_read
        place, covered, seconds = start, start, 0.0
        while place < limit and seconds <= 2 * balance.surplus:
            seconds += balance.pace * (spoken_letters(self._script.words[place].text) + 1)
            place += 1
            covered = place if seconds <= balance.surplus else covered
        if place == limit and seconds and balance.explains(seconds):
            return limit
        return covered if balance.surplus >= max(_LEAST_LOST_SECONDS, 0.6 * balance.written) else start

    def _is_half_said(self, place: int, word: int) -> bool:
        """Whether the last words are the beginning of a term, a sum or a fused word."""
        if place == self._size or not 0 < len(self._heard.words) - word <= 8:
            return False
        expected = self._script.words[place]
        if expected.category == "lexical" and expected.key.isascii():
            return False
        said = "".join(filter(str.isalnum, "".join(token.text for token in self._heard.words[word:]))).lower()
        forms = ["".join(filter(str.isalnum, form.lower())) for form in (expected.text, expected.key)]
        stem = said if said.isascii() else said[:-1]
        one_number = said.isdigit() and expected.text.isdigit()
        return not one_number and any(form.startswith(stem) and len(form) > len(said) for form in forms)

    def _reach(self, place: int, word: int) -> int:
        """How far the unmatched last words go: one script word each, unless another count fits closely."""
        count = len(self._heard.words) - word
        if (in_words := self._in_words(place, word, word + count)) > count:
            count = in_words
        elif 0 < count <= 6:
            said = "".join(token.key for token in self._heard.words[word:])
            keys = [token.key for token in self._script.words[place : place + 2 * count + 2]]
            fits = [
                (Levenshtein.distance(said, "".join(keys[:n])), abs(n - count), n)
                for n in range(len(keys) + 1)
            ]
            distance, _, closest = min(fits)
            count = closest if distance <= 0.35 * len(said) else count
        return min(place + count, self._size)

    def _final_reach(self, anchor: Anchor, end: int) -> int:
        """Tell a reader who stopped early from a recogniser that lost the last words."""
        heard, rest = self._heard, self._size - end
        if rest and heard.words and self._read.find(1, end) < 0:
            same_last_word = heard.words[-1].key == self._script.words[-1].key
            closed = (
                heard.marks_at_end(len(heard.tokens)) > 0
                and heard.tokens[-1].key == self._script.tokens[-1].key
            )
            in_last_sentence = rest < SHORTEST_SKIP and not any(
                map(self._script.begins_sentence, range(end, self._size))
            )
            if (
                same_last_word
                and rest < SHORTEST_SKIP
                and (in_last_sentence or not self._script.begins_sentence(end))
            ):
                return self._size
            if rest <= LONGEST_MISSED_ENDING and (4 * rest <= end or (closed and in_last_sentence)):
                return self._size
        start = heard.words[-1].end if heard.words else 0
        balance = self._speech.balance(start, heard.length, wordless_only=self._last_commit_had_gap(anchor))
        return self._lost_until(end, self._size, balance)

    def _last_commit_had_gap(self, anchor: Anchor) -> bool:
        """Whether script words were missed inside the last commit. If so, its spare speech was for them."""
        start = self._speech.last_text_start
        while anchor.parent and self._heard.words[anchor.word].end > start:
            if anchor.place - anchor.parent.place > anchor.word - anchor.parent.word + LONGEST_MISSED_ENDING:
                return True
            anchor = anchor.parent
        return False


def _surrounds(said: str, heard: str) -> bool:
    """Whether `heard` begins with some of the words of `said`, and ends with the rest."""
    words, others = said.split(), heard.split()
    return any(
        others[:cut] + others[len(others) - len(words) + cut :] == words for cut in range(len(words) + 1)
    )
