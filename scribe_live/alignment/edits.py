"""The differences that an alignment shows, each with its category."""

from collections.abc import Iterator, Sequence
from typing import Literal

import msgspec

from scribe_live.alignment.sandhi import Join, joiner, same_words
from scribe_live.alignment.search import AlignedSpan
from scribe_live.language.normalise import word_key
from scribe_live.tokenizer.tokens import Category, Token

# "sandhi" and "style" are differences that are forgiven.
EditKind = Literal["substitution", "deletion", "insertion", "case", "hyphen", "sandhi", "style"]
_LONGEST_TERM_CHECK = 12


class Edit(msgspec.Struct, frozen=True, gc=False):
    """Reference tokens `start:end` came out as hypothesis tokens `heard_start:heard_end`.

    Between two edits the tokens match one for one.
    """

    kind: EditKind
    category: Category
    start: int
    end: int
    heard_start: int
    heard_end: int

    @property
    def is_error(self) -> bool:
        return self.kind != "sandhi" and self.kind != "style"

    def moved(self, by: int, heard_by: int) -> "Edit":
        span = (self.start + by, self.end + by, self.heard_start + heard_by, self.heard_end + heard_by)
        return Edit(self.kind, self.category, *span)


def _join_kind(joins: Sequence[Join], end: int, length: int, key: str) -> EditKind:
    kind = next(join.kind for join in joins if (join.end, join.length, join.key) == (end, length, key))
    return "style" if kind == "spacing" else kind


def edits_of(aligned: AlignedSpan, at: int, heard_at: int) -> Iterator[Edit]:
    """The edits of an aligned span that begins at these token indices."""
    reference, hypothesis = aligned.reference, aligned.hypothesis
    i = j = 0
    for taken, heard in aligned.steps:
        kind: EditKind
        if taken == heard:
            token, other = reference[i], hypothesis[j]
            if token.key != other.key:
                kind = "substitution"
            elif token.cased != other.cased and token.cased and other.cased:
                kind = "case"
            else:
                i += 1
                j += 1
                continue
        elif not taken or not heard:
            token = reference[i] if taken else hypothesis[j]
            kind = "style" if token.role == "optional" else "deletion" if taken else "insertion"
        elif taken > 1:
            token, kind = reference[i], _join_kind(aligned.merges, i + taken, taken, hypothesis[j].key)
        else:
            token, kind = reference[i], _join_kind(aligned.splits, j + heard, heard, reference[i].key)
        category = "punctuation" if kind == "case" or kind == "hyphen" else token.category
        yield Edit(kind, category, at + i, at + i + taken, heard_at + j, heard_at + j + heard)
        i += taken
        j += heard


def adjacent_runs(edits: Sequence[Edit]) -> Iterator[list[Edit]]:
    """The errors, grouped where no correct token stands between them."""
    run: list[Edit] = []
    for edit in edits:
        if run and (not edit.is_error or edit.start != run[-1].end):
            yield run
            run = []
        if edit.is_error:
            run.append(edit)
    if run:
        yield run


def _absorb_insertions(run: list[Edit], reference: Sequence[Token]) -> list[Edit]:
    """One wrong word in "Indian Penal Code" is one wrong term, not a wrong term and two extra words."""

    def is_extra_word(edit: Edit) -> bool:
        return edit.kind == "insertion" and edit.category != "punctuation"

    kept: list[Edit] = []
    at = 0
    while at < len(run):
        edit, at = run[at], at + 1
        room = len(reference[edit.start].text.split()) - 1 if edit.kind == "substitution" else 0
        first, last = edit.heard_start, edit.heard_end
        while room and kept and is_extra_word(kept[-1]):
            first, room = kept.pop().heard_start, room - 1
        while room and at < len(run) and is_extra_word(run[at]):
            last, at, room = run[at].heard_end, at + 1, room - 1
        kept.append(Edit(edit.kind, edit.category, edit.start, edit.end, first, last))
    return kept


def _joined(left: list[str], right: list[str], language: str) -> bool:
    return left != right and len(left) <= _LONGEST_TERM_CHECK and same_words(left, right, language)


def _joined_as_written(said: Sequence[Token], heard: Sequence[Token], language: str) -> bool:
    """The last word of a sum may join the next: 500 രൂപ ആണ്, 500 രൂപയാണ്. The sum's key lacks that word."""
    if joiner(language) is None or not any(token.category == "numeral" for token in said):
        return False
    left, right = (
        [word_key(word) for token in side for word in token.text.split()] for side in (said, heard)
    )
    return _joined(left, right, language)


def merge_term_edits(
    edits: list[Edit], reference: Sequence[Token], hypothesis: Sequence[Token], language: str
) -> list[Edit]:
    """Recount the errors inside terms of several words, which the alignment takes as single tokens."""
    replaced: dict[Edit, list[Edit]] = {}
    if all(edit.category in ("lexical", "punctuation") for edit in edits) and joiner(language) is None:
        return edits
    for run in adjacent_runs(edits):
        first, last = run[0], run[-1]
        said, heard = reference[first.start : last.end], hypothesis[first.heard_start : last.heard_end]
        if not any(" " in token.key or " " in token.text or "\n" in token.text for token in (*said, *heard)):
            continue
        left, right = ([word for token in side for word in token.key.split()] for side in (said, heard))
        replaced |= {edit: [] for edit in run}
        span = (first.start, last.end, first.heard_start, last.heard_end)
        if _joined(left, right, language) or _joined_as_written(said, heard, language):
            replaced[first] = [Edit("sandhi", first.category, *span)]
        elif left == right and all(edit.kind not in ("case", "hyphen") for edit in run):
            replaced[first] = [Edit("style", first.category, *span)]
        else:
            replaced[first] = _absorb_insertions(run, reference)
    return [new for edit in edits for new in replaced.get(edit, (edit,))] if replaced else edits
