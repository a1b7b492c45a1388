import random

import pytest

from server.client.replica import Change, Replica
from tests.server.client.cases import shared_cases


@shared_cases("replica")
def test_shared_case(case):
    replica = Replica()
    for method, start, end, text, *is_operators in [["receive", 0, 0, case["text"]], *case["steps"]]:
        getattr(replica, method)(Change(start, end, text), **({"by_operator": True} if is_operators else {}))
    assert replica.text == case["shown"]
    assert replica.pending() == (case["pending"] and Change(*case["pending"]))


@pytest.mark.parametrize("seed", range(200))
def test_whatever_crosses_nothing_is_lost_and_both_sides_agree(seed):
    chance, replica = random.Random(seed), Replica()
    letters = map(chr, range(0x4E00, 0x9000))
    typed, heard, erased, rewritten = set(), set(), set(), set()
    for _ in range(60):
        step, new = chance.choice(["type", "hear", "rewrite", "answer"]), next(letters) + next(letters)
        text = replica.text if step == "type" else replica.confirmed
        start = chance.randint(0, len(text))
        end = min(len(text), start + chance.randint(0, 3))
        if step == "type":
            typed |= set(new)
            erased |= set(text[start:end])
            replica.type(Change(start, end, new))
        elif step == "hear":
            heard |= set(new)
            replica.receive(Change(len(text), len(text), new))
        elif step == "rewrite" and not typed & set(text[start:end]):
            rewritten |= set(text[start:end])
            replica.receive(Change(start, end, new))
        elif pending := replica.pending():
            replica.confirm(pending)
    while pending := replica.pending():
        replica.confirm(pending)
    assert replica.confirmed == replica.text
    assert set(replica.text) >= (typed | heard) - erased - rewritten
    assert not set(replica.text) & erased
    assert len(set(replica.text)) == len(replica.text)
