"""Finds where in the script the reader is, by a beam search.

Each heard word that matches a script word is an anchor. Anchors form chains, which gain by their
matches (more for rare words) and lose by gaps and jumps. The best chain is the reading so far.
Only a few chains are kept, so the work per word depends on neither text's length.

A chain that has matched nothing for a few words is off the script. It then loses no more, however long
the talk lasts, but coming back has a price that a chance phrase does not cover.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import msgspec
from rapidfuzz.distance import Indel

from scribe_live.live.buffer import TextBuffer

# After this many unmatched words, the reader is off the script.
OFF_SCRIPT = 8

# The most chains that are kept, and how far below the best score they may be.
_BEAM_SIZE = 8
_BEAM_WIDTH = 26.0
# Costs. A match gains between 0.6 and 2.
_UNMATCHED = 0.35
_MISSED = 0.5
_UNEVEN_GAP = 0.4
_JUMP = 5.2
_SHORT_JUMP_BACK = 4.6
_FIRST_JUMP = 3.5
_RETURN = 3.0
_GARBLED = 3.0
_ELSEWHERE = 20.0
# A break after fewer than three matches in a row suggests that those were chance too.
_SHORT_RUN = 0.7
_SENTENCE_BONUS = 0.4
# Where the recogniser is doing well, one mismatch says more than where it is doing badly.
_RUN_BONUS = 0.35
# What a chain must gain after a misheard word, and after a jump or an aside, before the place is sure.
_SURE = 3.0
_SURE_AFTER_JUMP = 30.0
# In words.
_SHORT_DISTANCE = 60
_NEARBY = 10
_LOOK_BACK = 24
_ASIDE_PIECE = 40
_REMEMBERED_WORDS = 400
_SIMILAR = 0.7


class Anchor(msgspec.Struct, frozen=True, eq=False):
    """Heard word `word` is script word `place`. `run` counts the exact matches in a row that end here.

    `before_jump` is the chain's last sure place, until the new one is sure too.
    An anchor with `left_at` is no match: it marks how far the talk has gone on since that anchor.
    """

    word: int
    place: int
    score: float = 0
    run: int = 0
    parent: "Anchor | None" = None
    before_jump: "Anchor | None" = None
    left_at: "Anchor | None" = None

    def origins(self) -> Iterator["Anchor"]:
        """Where the reading may really go on from, if this chain's last few matches were chance."""
        for anchor in (self, self.before_jump):
            for _ in range(3):
                if anchor:
                    yield anchor
                    anchor = anchor.parent

    def standing(self, word: int) -> float:
        """The chain's score once `word` has been heard."""
        idle = word - self.word
        return self.score - (_UNMATCHED * idle if idle < OFF_SCRIPT else self.leaving_cost())

    def leaving_cost(self) -> float:
        return _UNMATCHED * OFF_SCRIPT + _SHORT_RUN * max(0, 3 - self.run)


class Tracker:
    """Takes the heard words one by one. `best` is the last match of the best chain."""

    def __init__(self, script: TextBuffer) -> None:
        self._begins_sentence = cache(script.begins_sentence)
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
        self._ends = [Anchor(-1, -1, run=3)]
        self._beams = {0: self._ends[:]}

    @property
    def end(self) -> Anchor:
        """`best`, or an anchor that follows it into a long aside, so that the aside is settled in pieces."""
        return self._ends[-1]

    @property
    def best(self) -> Anchor:
        return self.end.left_at or self.end

    def sure(self) -> Anchor | None:
        """The anchor up to which the best chain is unlikely to change. None while another place fits too."""
        best, *others = self._beams[len(self._heard)]
        if any(
            each.word >= best.word and each.run > 1 and each.score > best.score - _JUMP for each in others
        ):
            return None
        anchor = last = best.before_jump or best
        while (parent := anchor.parent) and max(
            parent.score, (parent.parent or parent).score
        ) > last.score - _SURE:
            anchor = parent
        return anchor

    def rewind(self, words: int) -> None:
        """Forget all but the first `words`."""
        for count in range(words + 1, len(self._ends)):
            self._beams.pop(count, None)
        del self._heard[words:], self._ends[words + 1 :]
        self._beams.setdefault(words, [self.best])

    def advance(self, key: str) -> None:
        word, best = len(self._heard), self.best
        self._heard.append(key)
        beam = self._beams[word]
        found: dict[int, Anchor] = {}
        for anchor in beam:
            place = anchor.place + word - anchor.word
            if similarity := self._similarity(key, place):
                _keep_better(found, self._linked(anchor, word, place, similarity))
        onward = found.get(best.place + word - best.word)
        if onward is None or onward.run < 3:
            self._search(word, beam, found)
        chains = self._beams[word + 1] = _pruned(beam, list(found.values()), word)
        self._beams.pop(word - _REMEMBERED_WORDS, None)
        end = self.end if chains[0] is best else chains[0]
        if word - end.word >= _ASIDE_PIECE + OFF_SCRIPT:
            end = Anchor(word - OFF_SCRIPT, end.place, parent=end, left_at=chains[0])
        self._ends.append(end)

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
        return 0.6 if similar else 0

    def _jump_cost(self, origin: Anchor, place: int) -> float:
        distance = place - origin.place
        if origin.parent is None:
            cost = _FIRST_JUMP
        else:
            cost = _SHORT_JUMP_BACK if -_SHORT_DISTANCE <= distance <= 0 else _JUMP
        if origin.before_jump:
            # Talk that is like the script matches it here and there. A reader does not jump so often.
            cost = max(cost, _far(distance))
        edges = self._begins_sentence(origin.place + 1) + self._begins_sentence(place)
        # Of equal places, the nearest wins, and one ahead beats one behind.
        return cost + 0.25 * math.log10(1 + abs(distance)) + 0.1 * (distance <= 0) - _SENTENCE_BONUS * edges

    def _cost(self, parent: Anchor, word: int, place: int) -> float:
        """Of the heard words and the script words that lie between two anchors."""
        unmatched, missed = word - parent.word - 1, place - parent.place - 1
        if unmatched >= OFF_SCRIPT:
            # A reader comes back where they left. After a garbled passage, they are as many words further on.
            away = min(_far(missed), _GARBLED + _far(missed - unmatched))
            return parent.leaving_cost() + _RETURN + away
        cost = _UNMATCHED * unmatched * (2 if parent.before_jump else 1)
        if 0 <= missed <= unmatched:
            return cost + _UNEVEN_GAP * (missed < unmatched)
        passed = _UNEVEN_GAP + _MISSED * (missed - unmatched) if missed > 0 else math.inf
        return cost + (passed if passed < 2.5 else min(passed, self._jump_cost(parent, place)))

    def _linked(self, parent: Anchor, word: int, place: int, similarity: float) -> Anchor:
        score, before_jump = parent.score + self._weights[self._keys[place]] * similarity, parent.before_jump
        run = int(similarity == 1)
        if word - parent.word == place - parent.place == 1:
            run *= parent.run + 1
            score += _RUN_BONUS * (run > 2)
        else:
            score -= self._cost(parent, word, place)
            if word - parent.word > OFF_SCRIPT or not 0 < place - parent.place <= OFF_SCRIPT:
                before_jump = before_jump or parent
        if before_jump and score > before_jump.score + _SURE_AFTER_JUMP:
            before_jump = None
        return Anchor(word, place, score, run, parent, before_jump)

    def _search(self, word: int, beam: list[Anchor], found: dict[int, Anchor]) -> None:
        """The best chain did not match: look for this word nearby, and for the last few words anywhere."""
        key, best = self._heard[word], self.best
        places = self._places.get(key, [])
        expected = best.place + word - best.word
        centres = {expected, (best.before_jump or best).place + 1, *(each.place + 1 for each in beam[:4])}
        near = {
            place: 1.0
            for centre in centres
            for place in _around(places, centre, 1, 2)
            if abs(place - centre) <= _NEARBY
        }
        if not near:
            recent = max(beam[:2], key=lambda each: each.word)
            expected = recent.place + word - recent.word
            near = {
                place: like
                for place in range(expected - 3, expected + 4)
                if (like := self._similarity(key, place))
            }
        parents = (
            sorted({*beam, *best.origins()}, key=lambda each: (-each.score, each.word, each.place))
            if near
            else []
        )
        for place, similarity in near.items():
            parent, most = best, -math.inf
            for each in parents:
                if each.score <= most:
                    break
                if (score := each.score - self._cost(each, word, place)) > most:
                    parent, most = each, score
            _keep_better(found, self._linked(parent, word, place, similarity))
        far = _around(self._pair_places.get((self._heard[word - 1], key), []), best.place + 1, 3, 4)
        for place in sorted({*far, *(places if len(places) <= 4 else ())}):
            if place not in found or found[place].run < 3:
                _keep_better(found, self._jump_to(word, place))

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
            before = self._ends[word - back].left_at or self._ends[word - back]
            gained += self._weights[self._keys[place - back]] + _RUN_BONUS
            for candidate in (before, before.before_jump or before.parent or before):
                score = candidate.score - self._cost(candidate, word - back, place - back) + gained
                if score > best_score:
                    best_score, start, origin = score, index, candidate
        for back in matches[start::-1]:
            origin = self._linked(origin, word - back, place - back, 1)
        return origin


def _pruned(beam: list[Anchor], matched: list[Anchor], word: int) -> list[Anchor]:
    """The chains worth keeping after `word`, best first."""
    continued = [anchor.parent for anchor in matched if anchor.run > 1]
    waiting = [anchor for anchor in beam if anchor not in continued]
    if not waiting and len(matched) == 1:
        return matched
    # A single match far behind the best is not kept: if more follow, `_jump_to` finds it again.
    floor = beam[0].score - _SURE
    recent = matched + [anchor for anchor in waiting if word - anchor.word < OFF_SCRIPT]
    chains = [anchor for anchor in recent if anchor.run > 1 or anchor.score > floor or anchor.word == word]
    chains = sorted(chains, key=lambda anchor: -anchor.standing(word))[:_BEAM_SIZE]
    # The likeliest place to have left the script is kept for as long as an aside may last.
    left = max(waiting, key=lambda anchor: anchor.score - anchor.leaving_cost(), default=None)
    if left and left not in chains and not _is_superseded(left, chains):
        chains = sorted([*chains, left], key=lambda anchor: -anchor.standing(word))
    return [anchor for anchor in chains if anchor.score > chains[0].score - _BEAM_WIDTH]


def _is_superseded(anchor: Anchor, chains: list[Anchor]) -> bool:
    """Whether the best chain is surely on the script, and a better place to leave it from."""
    return (
        bool(chains) and chains[0].run >= 3 and not chains[0].before_jump and chains[0].score > anchor.score
    )


def _far(distance: int) -> float:
    """What it costs to come back to the script this far from the expected place."""
    size = math.log1p(abs(distance))
    return min(3 * size, _ELSEWHERE + 0.1 * size)


def _keep_better(found: dict[int, Anchor], anchor: Anchor) -> None:
    if anchor.place not in found or anchor.score > found[anchor.place].score:
        found[anchor.place] = anchor


def _around(places: list[int], centre: int, before: int, after: int) -> list[int]:
    at = bisect_left(places, centre)
    return places[max(0, at - before) : at + after]
