"""Finds where in the script the reader is, by a beam search.

Each heard word that matches a script word is an anchor. Anchors form chains, which gain by their
matches (more for rare words) and lose by gaps and jumps. The best chain is the reading so far.
Only a few chains are kept, so the work per word depends on neither text's length.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from itertools import pairwise

import msgspec
from rapidfuzz.distance import Indel

from scribe_live.live.buffer import TextBuffer

# The most chains that are kept, and how far below the best score they may be.
_BEAM_SIZE = 12
_BEAM_WIDTH = 14.0
# What a jump costs. A match gains between 0.6 and 2.
_JUMP = 5.2
_SHORT_JUMP_BACK = 4.6
_FIRST_JUMP = 3.5
_SENTENCE_BONUS = 0.4
# Where the recogniser is doing well, one mismatch says more than where it is doing badly.
_RUN_BONUS = 0.35
_SHORT_DISTANCE = 60
_NEARBY = 10
_LOOK_BACK = 24
_SIMILAR = 0.7
# With no match for this many words, the reader is taken to have gone on, badly recognised.
_DRIFT = 40
_REMEMBERED_WORDS = 400


class Anchor(msgspec.Struct, frozen=True, eq=False):
    """Heard word `word` is script word `place`. `run` counts the exact matches in a row that end here."""

    word: int
    place: int
    score: float = 0
    run: int = 0
    parent: "Anchor | None" = None
    earlier_confirmed: "Anchor | None" = None

    @property
    def confirmed(self) -> "Anchor":
        """The chain's last anchor that ends two matches in a row, and so is unlikely to be chance."""
        return self if self.run >= 2 or self.earlier_confirmed is None else self.earlier_confirmed


class Tracker:
    """Takes the heard words one by one. `best` is the last anchor of the best chain."""

    def __init__(self, script: TextBuffer) -> None:
        self._script = script
        self._keys = [word.key for word in script.words]
        self._places: dict[str, list[int]] = defaultdict(list)
        self._pair_places: dict[tuple[str, str], list[int]] = defaultdict(list)
        for place, key in enumerate(self._keys):
            self._places[key].append(place)
        for place, pair in enumerate(pairwise(self._keys), start=1):
            self._pair_places[pair].append(place)
        size = len(self._keys) + 1
        self._weights = {
            key: 0.6 + 1.4 * math.log(size / len(places)) / math.log(size)
            for key, places in self._places.items()
        }
        self._heard: list[str] = []
        # Indexed by the number of words heard. Old beams are dropped.
        self._best = [Anchor(-1, -1, run=2)]
        self._beams = {0: self._best[:]}

    @property
    def best(self) -> Anchor:
        return self._best[-1]

    def rewind(self, words: int) -> None:
        """Forget all but the first `words`."""
        for count in range(words + 1, len(self._best)):
            self._beams.pop(count, None)
        del self._heard[words:], self._best[words + 1 :]
        self._beams.setdefault(words, [self.best])

    def advance(self, key: str) -> None:
        word, best = len(self._heard), self.best
        self._heard.append(key)
        beam = self._beams[word]
        chains = {anchor.place - anchor.word: anchor for anchor in reversed(beam)}
        for anchor in beam:
            place = anchor.place + word - anchor.word
            if similarity := self._similarity(key, place):
                chains[place - word] = self._linked(anchor, word, place, similarity)
        if chains[best.place - best.word].run < 3 or chains[best.place - best.word].word < word:
            self._search(word, beam, chains)
        ranked = sorted(chains.values(), key=lambda anchor: (-anchor.score, -anchor.word))
        if word - ranked[0].word >= _DRIFT:
            lost = ranked[0]
            ranked[0] = Anchor(
                word, lost.place + word - lost.word, lost.score + 0.01, 0, lost, lost.confirmed
            )
        self._best.append(ranked[0])
        self._beams[word + 1] = [
            each for each in ranked[:_BEAM_SIZE] if each.score > ranked[0].score - _BEAM_WIDTH
        ]
        self._beams.pop(word - _REMEMBERED_WORDS, None)

    def _similarity(self, key: str, place: int) -> float:
        if not 0 <= place < len(self._keys):
            return 0
        other = self._keys[place]
        if key == other:
            return 1
        if len(other) > len(key) + 2 and other.startswith(key[:-1]):
            return 0  # perhaps the first half of a term or of a fused word
        # A number that is nearly right says nothing about the place: depositions are full of them.
        similar = (
            len(key) > 3 and not key[-1].isdigit() and Indel.normalized_similarity(key, other) >= _SIMILAR
        )
        return 0.5 if similar else 0

    def _jump_cost(self, origin: Anchor, place: int) -> float:
        distance = place - origin.place
        if origin.parent is None:
            cost = _FIRST_JUMP
        else:
            cost = _SHORT_JUMP_BACK if -_SHORT_DISTANCE <= distance <= 0 else _JUMP
        edges = self._script.begins_sentence(origin.place + 1) + self._script.begins_sentence(place)
        # Of equal places, the nearest wins, and one ahead beats one behind.
        return cost + 0.25 * math.log10(1 + abs(distance)) + 0.1 * (distance <= 0) - _SENTENCE_BONUS * edges

    def _gain(self, parent: Anchor, word: int, place: int, similarity: float) -> float:
        heard, read = word - parent.word, place - parent.place
        weight = self._weights[self._keys[place]] * similarity
        if heard == read == 1:
            return weight + _RUN_BONUS * (parent.run >= 2 and similarity == 1)
        if heard == read:
            return weight * (0.8 if heard <= 4 else 0.35)
        if 0 < read < heard:
            return weight * (0.6 if read == 1 else 0.35) - min(0.25 * (heard - read), 1.5)
        missed = 0.6 * (read - heard) if read > 0 else math.inf
        if missed < 2.5:
            return weight * 0.6 - missed
        return max(weight * 0.6 - missed, weight - self._jump_cost(parent, place))

    def _linked(self, parent: Anchor, word: int, place: int, similarity: float) -> Anchor:
        adjacent = word - parent.word == place - parent.place == 1
        run = 0 if similarity < 1 else parent.run + 1 if adjacent else 1
        return Anchor(
            word,
            place,
            parent.score + self._gain(parent, word, place, similarity),
            run,
            parent,
            parent.confirmed,
        )

    def _search(self, word: int, beam: list[Anchor], chains: dict[int, Anchor]) -> None:
        """The best chain did not match: look for this word nearby, and for the last few words anywhere."""
        key, best = self._heard[word], self.best
        places = self._places.get(key, [])
        expected = best.place + word - best.word
        near = {
            place: 1.0
            for centre in {best.confirmed.place + 1, best.place + 1, expected}
            for place in _around(places, centre, 1, 2)
            if abs(place - centre) <= _NEARBY
        }
        if not near:
            near = {
                place: like
                for place in range(expected - 3, expected + 4)
                if (like := self._similarity(key, place))
            }
        parents = [*beam, best.confirmed, best.parent or best]
        found = []
        for place, similarity in near.items():
            onward = [parent for parent in parents if parent.place < place] or [best]
            parent = max(onward, key=lambda each: each.score + self._gain(each, word, place, similarity))
            found.append(self._linked(parent, word, place, similarity))
        for other in beam[1:4]:
            for place in _around(places, other.place + 1, 0, 1):
                if word - other.word <= 3 and place - other.place <= 4:
                    found.append(self._linked(other, word, place, 1))
        far = _around(self._pair_places.get((self._heard[word - 1], key), []), best.confirmed.place + 1, 3, 4)
        for place in {*far, *(places if len(places) <= 4 else ())}:
            known = chains.get(place - word)
            if known is None or known.word < word or known.run < 3:
                found.append(self._jump_to(word, place))
        for anchor in found:
            known = chains.get(anchor.place - word)
            if known is None or anchor.score > known.score or (known.word < word - 4 and known is not best):
                chains[anchor.place - word] = anchor

    def _jump_to(self, word: int, place: int) -> Anchor:
        """The best chain that jumped to this line of matches, at this word or some way before it."""
        matches = [0]
        for back in range(1, min(_LOOK_BACK, word, place) + 1):
            if self._heard[word - back] == self._keys[place - back]:
                matches.append(back)
            elif back - matches[-1] > 2:
                break
        gained, best_score, start, origin = 0.0, -math.inf, 0, self.best
        for index, back in enumerate(matches):
            before = self._best[word - back]
            for candidate in {before.confirmed.word: before.confirmed, before.word: before}.values():
                score = candidate.score + self._gain(candidate, word - back, place - back, 1) + gained
                if score > best_score:
                    best_score, start, origin = score, index, candidate
            gained += self._weights[self._keys[place - back]] + _RUN_BONUS
        for back in matches[start::-1]:
            origin = self._linked(origin, word - back, place - back, 1)
        return origin


def _around(places: list[int], centre: int, before: int, after: int) -> list[int]:
    at = bisect_left(places, centre)
    return places[max(0, at - before) : at + after]
