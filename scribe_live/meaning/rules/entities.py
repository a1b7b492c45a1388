"""Entity preservation: which of the reference's names, terms, dates and quantities the hypothesis keeps."""

from collections.abc import Sequence

import msgspec
import regex
from rapidfuzz.distance import Levenshtein

from scribe_live.language.forms import months
from scribe_live.meaning.reasons import change, first_few, quoted
from scribe_live.meaning.rules.intent import negations_added
from scribe_live.meaning.rules.lattice import Alignment, Side, Stretch
from scribe_live.meaning.rules.names import Mention, find_names, has_capitals
from scribe_live.meaning.rules.quantities import follow_quantities, is_unsure
from scribe_live.meaning.rules.values import Value
from scribe_live.meaning.rules.word_lists import is_common, listed
from scribe_live.meaning.rules.words import Word
from scribe_live.meaning.verdict import Entity
from scribe_live.tokenizer.tokenizer import Tokenizer

_KINDS = {"date": r"\d+/\d*/\d+.*", "time": r"\d+:\d\d.*", "amount": r"[₹$£€].*", "reference": r"\p{L}.*"}
# A name this like the right one may be another spelling of it, or another person.
_SIMILAR_NAME = 0.7
_LONGEST_STRETCH = 200


class Preservation(msgspec.Struct, frozen=True):
    """`changes` describes the facts that are certainly changed."""

    score: float | None
    reason: str
    entities: list[Entity]
    changes: list[str]


def _value_mention(side: Side, value: Value) -> Mention:
    """With the "Section" before a number, and the month before a year."""
    kind = next((kind for kind, shape in _KINDS.items() if regex.fullmatch(shape, value.keys[0])), "number")
    if value.start and value.start - 1 not in side.value_at:
        before = side.words[value.start - 1]
        if before.cited and not before.after and not before.text.isupper():
            return Mention(value.start - 1, value.end, "reference")
        if before.key in months() and before.key != "may":
            return Mention(value.start - 1, value.end, "date")
    return Mention(value.start, value.end, kind)


def _bare(word: Word) -> str:
    return word.key.removesuffix("'s")


class _MentionChecker:
    """Looks up what became of each entity of the reference in the stretches that differ."""

    def __init__(self, alignment: Alignment, changed: Sequence[Stretch]) -> None:
        self._alignment, self._said, self._heard = alignment, alignment.said, alignment.heard
        self.stretch_at = {at: each for each in changed for at in range(each.start, each.end)}
        self._inserted_at = {each.start: each for each in changed if each.start == each.end}
        self._elsewhere = {_bare(word) for each in changed for word in self._heard_in(each)}

    def _heard_in(self, stretch: Stretch) -> list[Word]:
        return self._heard.words[stretch.heard_start : stretch.heard_end]

    def kept(self, mention: Mention) -> bool | None:
        wrong = [at for at in range(mention.start, mention.end) if at in self.stretch_at]
        if not wrong:
            return None if self._is_extended(mention) else True
        words = [self._said.words[at] for at in wrong]
        heard = self._heard_in(self.stretch_at[wrong[0]])[:_LONGEST_STRETCH]
        if len(words) == len(heard) == 1 and _bare(words[0]) == _bare(heard[0]):
            return True
        moved = all(_bare(word) in self._elsewhere for word in words)
        # An Indic ending, or another script, may hide the same name.
        hidden = any(
            other.language != word.language or (word.language != "en" and other.key.startswith(word.key[:-1]))
            for word in words
            for other in heard
        )
        return None if moved or hidden else False

    def _is_extended(self, mention: Mention) -> bool:
        """Delhi is not New Delhi, nor Mr Rao Mrs Rao; and in "Ravi hit Mohan" neither may change places."""
        if any(at in self._inserted_at for at in range(mention.start + 1, mention.end)):
            return True
        before = self.stretch_at.get(mention.start - 1) or self._inserted_at.get(mention.start)
        edges = self._heard_in(before)[-1:] if before else []
        if before and before.start < before.end:
            edges = [word for word in edges if word.key in listed("honorifics")]
        if after := self._inserted_at.get(mention.end):
            edges += self._heard_in(after)[:1]
        return mention.kind == "name" and any(
            word.key in listed("honorifics") or (word.text[0].isupper() and word.start and word.key != "i")
            for word in edges
        )

    def is_replaced(self, mention: Mention, is_name: bool) -> bool:
        """Whether a name that is not kept is gone for certain, and not just misspelt or shortened."""
        if not all(at in self.stretch_at for at in range(mention.start, mention.end)):
            return False
        name = "".join(word.key for word in self._said.words[mention.start : mention.end])
        heard = [word.key for word in self._heard_in(self.stretch_at[mention.start])[:_LONGEST_STRETCH]]
        nearby = ("".join(heard[at : at + size]) for at in range(len(heard)) for size in (1, 2, 3))
        return mention.kind == "date" or (
            is_name and all(Levenshtein.normalized_similarity(name, each) < _SIMILAR_NAME for each in nearby)
        )

    def may_be_entity(self, at: int) -> bool:
        """Whether a changed word may be an entity that the rules did not find."""
        word, stretch = self._said.words[at], self.stretch_at[at]
        if word.key in listed("relative_days"):
            return True
        if self._said.text.negates(word) or any(is_common(word.key, code) for code in self._languages(word)):
            return False
        same_stem = stretch.end - stretch.start == 1 and any(
            other.key[:2] == word.key[:2] and negations_added(self._alignment, stretch)
            for other in self._heard_in(stretch)[:1]
        )
        return not same_stem and not (word.language == "en" and has_capitals(self._said))

    def _languages(self, word: Word) -> set[str]:
        """A romanised word may look like an English one."""
        return {word.language if word.language != "en" else self._said.text.language}


def _summary(entities: list[Entity], unknown: list[str]) -> tuple[float | None, str]:
    kept, lost, unsure = (
        [quoted(each.text) for each in entities if each.kept is outcome] for outcome in (True, False, None)
    )
    losses = f" Lost: {first_few(lost)}." if lost else ""
    if unsure or unknown:
        doubts = [f"whether {each} is kept" for each in unsure]
        doubts += [f"whether {quoted(each)} is a name, place, date or quantity" for each in unknown]
        return None, f"The rules cannot tell {first_few(doubts)}.{losses}"
    if not entities:
        return 1.0, "No name, place, date or quantity was found in the reference, or could have been lost."
    return len(kept) / len(entities), f"{len(kept)} of {len(entities)} entities are kept.{losses}"


def judge_entities(
    alignment: Alignment, changed: Sequence[Stretch], tokenize: Tokenizer, listed_names: frozenset[str]
) -> Preservation:
    """`listed_names` are the keys of the user's own terms. Unlike a bundled term, a name has no synonym."""
    said = alignment.said
    quantities, checker = follow_quantities(alignment, changed), _MentionChecker(alignment, changed)
    outcomes: dict[Mention, bool | None] = {}
    for value in said.values:
        kept, mention = quantities.kept.get(value, True), _value_mention(said, value)
        if kept and mention.start < value.start and mention.start in checker.stretch_at:
            kept = checker.kept(mention)
        if not is_unsure(said, value) or kept is False:
            outcomes[mention] = kept
    taken = {at for mention in outcomes for at in range(mention.start, mention.end)} | said.value_at.keys()
    changes = list(quantities.changes)
    for mention in find_names(said, tokenize, taken):
        outcomes[mention] = checker.kept(mention)
        taken.update(range(mention.start, mention.end))
        key = " ".join(word.key for word in said.words[mention.start : mention.end])
        is_name = mention.kind == "name" or key in listed_names
        if outcomes[mention] is False and checker.is_replaced(mention, is_name):
            heard = alignment.quotes(checker.stretch_at[mention.start])[1]
            changes.append(
                f"a {mention.kind} changed: {change(said.text.quote(mention.start, mention.end), heard)}"
            )
    entities = [
        Entity(said.text.quote(mention.start, mention.end), mention.kind, outcomes[mention])
        for mention in sorted(outcomes, key=lambda mention: mention.start)
    ]
    unknown = [
        said.words[at].text for at in checker.stretch_at if at not in taken and checker.may_be_entity(at)
    ]
    all_lost = entities and not alignment.heard.words
    return Preservation(*_summary(entities, [] if all_lost else unknown), entities, changes)
