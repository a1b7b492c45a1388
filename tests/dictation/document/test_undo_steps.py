import random

import pytest

from dictation.document.entries import Changed, Said, Spoken
from dictation.document.revisions import Revisions


@pytest.mark.parametrize("seed", range(60))
def test_any_edits_that_continue_one_another_are_undone_and_redone_as_one(seed):
    chance = random.Random(seed)
    words = tuple(Said(chance.choice([" a", " bb", ".", "\n\nC"]), at, at + 1, 1) for at in range(80))
    revisions = Revisions([Spoken(words, 80), Changed(0, 0, "", "operator", paragraph="heading")])
    document, states = revisions.document, []
    for turn in range(30):
        if not (continues := turn > 0 and chance.random() < 0.7):
            states.append((document.text, dict(revisions.kinds.by_offset)))
            at = chance.randrange(len(document))
        at = min(max(0, at + chance.randint(-3, 3)), len(document))
        end, text = min(len(document), at + chance.choice([0, 1, 4])), chance.choice(["", "x", " y ", "\n"])
        if document.slice(at, end) == text:
            text += "z"
        revisions.apply(Changed(at, end, text, "operator", continues=continues))
    last = document.text
    for state in reversed(states):
        revisions.apply(revisions.undo())
        assert (document.text, revisions.kinds.by_offset) == state
    for _ in states:
        revisions.apply(revisions.redo())
    assert document.text == last
