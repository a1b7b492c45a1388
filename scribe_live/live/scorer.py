"""The running score of a reading."""

from bisect import bisect_left

import msgspec
import regex

from scribe_live.language.registry import choose_language
from scribe_live.live.buffer import TextBuffer
from scribe_live.live.marks import Changes, Mark
from scribe_live.live.segments import Segmenter
from scribe_live.live.timing import SpeechLog, Timing
from scribe_live.live.totals import RunningTotals
from scribe_live.live.tracker import Anchor, Tracker
from scribe_live.scoring.comparison import Comparison, Method, check_reference, check_size
from scribe_live.scoring.cost import CostModel
from scribe_live.scoring.critical import CriticalError
from scribe_live.scoring.result import Score, Tally, make_score
from scribe_live.tokenizer.domains import Domain, load_domain, own_opposites
from scribe_live.tokenizer.tokenizer import tokenizer_for

_CLOSING = regex.compile(r"[\s\p{M}\p{Pe}\p{Pf},;:?!।॥…%]|\.(?!\d)|[\"'](?!\w)|/-")
_OPENING = regex.compile(r"[\s\p{Ps}\p{Pi}]")


class LiveScorer:
    """Scores the words of a reading as they are committed. A commit costs the same however long the script.

    It is not safe to share between threads.
    """

    def __init__(
        self,
        script: str,
        language: str | None = None,
        domain: Domain = "legal",
        *,
        costs: CostModel | None = None,
    ) -> None:
        check_size(script)
        vocabularies = load_domain(domain)
        tokenize = tokenizer_for(vocabularies)
        language = choose_language(language, script)
        self._script, self._heard = TextBuffer(tokenize, language), TextBuffer(tokenize, language)
        self._script.replace_from(0, script)
        check_reference(script, self._script.words, "script")
        self._method = Method(language, costs or CostModel(), opposites=own_opposites(vocabularies))
        self._tracker = Tracker(self._script)
        self._speech = SpeechLog()
        self._totals = RunningTotals(self._script, self._heard, self._method)
        # The anchors at which segments were settled, each with the number of segments up to it.
        self._cuts: dict[Anchor, int] = {self._tracker.best: 0}
        self._added_spaces: list[int] = []
        self._brings_own_spaces = False
        self._rewriting = False
        self._finished = False

    @property
    def position(self) -> int:
        """The character offset in the script up to which it has been read. It goes back with the reader."""
        return self._totals.position

    @property
    def marks(self) -> list[Mark]:
        """Every mark so far, in the order of reading."""
        self._totals.update_marks()
        return self._totals.marks.items[:]

    @property
    def score(self) -> Score:
        """The running score, over the part read so far."""
        return self._score(self._totals.total, self._totals.critical.items[:])

    def commit(self, text: str, timing: Timing | None = None) -> Score:
        """Add final words, and return the running score.

        A space is put before them unless they bring their own, begin with closing punctuation, or
        rewrite what was just retracted. Empty text with a timing means that speech gave no words.
        """
        offset = self._heard.length
        if self._needs_space(text):
            self._added_spaces.append(offset)
            text = " " + text
        elif text[:1].isspace():
            self._brings_own_spaces = True
        self._rewriting = self._rewriting and not text
        if timing is not None:
            self._speech.add(offset, text, timing)
        self._follow(self._heard.replace_from(offset, text))
        return self.score

    def retract(self, characters: int) -> Score:
        """Take back the last `characters` committed. The spaces that `commit` added do not count."""
        if characters < 0:
            raise ValueError("characters must not be negative")
        if characters:
            offset = self._heard.length - characters
            between_commits = False
            while self._added_spaces and self._added_spaces[-1] >= offset - 1:
                between_commits = self._added_spaces.pop() == offset - 1
                offset -= 1
            offset = max(0, offset)
            in_word = not between_commits and not self._heard.slice(offset, offset + 1).isspace()
            self._rewriting = in_word or self._brings_own_spaces
            self._speech.cut(offset)
            self._follow(self._heard.replace_from(offset, ""))
        return self.score

    def retract_words(self, count: int) -> Score:
        """Take back the last `count` words, as spaces divide them, with their punctuation."""
        if count < 0:
            raise ValueError("count must not be negative")
        offset = self._heard.length
        for _ in range(count):
            for in_space in (True, False):
                while offset and self._heard.slice(offset - 1, offset).isspace() == in_space:
                    offset -= 1
        added = len(self._added_spaces) - bisect_left(self._added_spaces, offset)
        score = self.retract(self._heard.length - offset - added)
        self._rewriting = False
        return score

    def finish(self) -> Score:
        """The final score. For a reading that went straight through, it is the batch score."""
        comparisons = self.comparisons()
        running = self._totals.total
        total = Tally(repeated=running.repeated, off_script=running.off_script)
        critical = [error for comparison in comparisons for error in comparison.critical]
        return self._score(sum((comparison.tally for comparison in comparisons), total), critical)

    def comparisons(self) -> list[Comparison]:
        """End the reading as `finish` does, and give the alignment of each unbroken part, for `advise`."""
        self._follow(self._heard.retokenize(), final=True)
        return self._totals.comparisons()

    def changes(self) -> Changes:
        """What has changed since the last call.

        A critical error is held back until later words confirm the place, or the reading is finished.
        """
        totals = self._totals
        totals.update_marks()
        drop_from, _, marks = totals.marks.publish(len(totals.marks.items))
        confirmed = len(totals.critical.items)
        if totals.critical.has_news and not self._finished:
            sure = self._tracker.sure()
            confirmed = totals.critical_before(sure.word, sure.place) if sure else 0
        _, gone, fresh = totals.critical.publish(confirmed)
        known = {(error.start, error.end, error.heard) for error in gone}
        critical = [error for error in fresh if (error.start, error.end, error.heard) not in known]
        return Changes(drop_from, marks, critical, self.position)

    def _needs_space(self, text: str) -> bool:
        length = self._heard.length
        if not text or not length or self._rewriting or _CLOSING.match(text):
            return False
        if self._brings_own_spaces and text[0] in "-/'":
            return False
        return not _OPENING.match(self._heard.slice(length - 1, length))

    def _follow(self, unchanged_words: int, final: bool = False) -> None:
        tracker, totals = self._tracker, self._totals
        tracker.rewind(unchanged_words)
        for word in self._heard.words[unchanged_words:]:
            tracker.advance(word.key)
        # At the end, an aside is looked at again as a whole: it may be the rest of the script, garbled.
        chain = [tracker.best if final else tracker.end]
        while chain[-1] not in self._cuts and chain[-1].parent:
            chain.append(chain[-1].parent)
        before = chain.pop()
        while next(reversed(self._cuts)) is not before:
            self._cuts.popitem()
        totals.truncate(self._cuts[before])
        segmenter = Segmenter(self._script, self._heard, self._speech, totals.read, totals.last)
        for anchor in reversed(chain):
            settled = len(totals)
            for segment in segmenter.step(before, anchor):
                totals.add(segment)
            if len(totals) > settled:
                self._cuts[anchor] = len(totals)
            before = anchor
        for segment in segmenter.tail(before, final):
            totals.add(segment)
        self._finished = final

    def _score(self, tally: Tally, critical: list[CriticalError]) -> Score:
        score = make_score(tally, critical, self._method.language, self._method.costs)
        reach = self._totals.reach
        return msgspec.structs.replace(
            score, unread=len(self._script.tokens) - reach, skipped=reach - tally.tokens
        )
