import pytest

from dictation.events import Corrections, Scored, Suggestion
from dictation.orders import AddTerm, Undo
from dictation.record.calibration import Calibration
from dictation.writing import Term
from scribe_live import CostModel, score
from tests.dictation.record.operator import Operator

SCRIPT = "Sreelatha was charged under Section 498A. She did not pay the money."


def test_the_score_follows_the_formatter_and_commands():
    operator = Operator(script=SCRIPT)
    operator.say("Sreelatha was charged under section four ninety", "eight A full stop", "She went away.")
    operator.say("scratch that", "She did not pay the money full stop")
    assert operator.text == SCRIPT
    assert operator.session.finish()[0].wer_s == 0


def test_a_repeat_is_no_error_when_the_formatter_rewrites_its_words():
    first = "The witness came to the court on that day with her father."
    operator = Operator(script=f"{first} He gave her Rs. 1,25,750/- there. She went home after that.")
    repeat = ("He gave her one lakh twenty five thousand seven hundred and fifty", "rupees", "there.")
    operator.say(first, *repeat, *repeat, "She went home after that.")
    final = operator.session.finish()[0]
    assert (final.wer_s, final.repeated > 0) == (0, True)


def test_the_score_ignores_corrections_and_the_script_writes_nothing():
    heard = "Sreelatha was charged under section 498A. She did pay the money."
    operator = Operator(script=SCRIPT)
    assert operator.say(heard) == Operator().say(heard)
    operator.correct("did pay", "did not pay")
    operator.take(*operator.session.finish())
    assert operator.of(Scored)[-1].errors["lexical"] == 1
    assert [error.kind for each in operator.of(Scored) for error in each.critical] == ["negation"]


def test_terms_count_as_entities_even_when_added_late():
    early, late = Operator(script=SCRIPT, terms=(Term("Sreelatha"),)), Operator(script=SCRIPT)
    for operator in (early, late):
        operator.say("Shreela was charged under section 498A.")
    assert late.of(Scored)[-1].errors["entity"] == 0
    late.order(AddTerm(written="Sreelatha"))
    assert early.of(Scored)[-1].errors["entity"] == late.of(Scored)[-1].errors["entity"] == 1


def test_only_reviewed_text_is_scored_by_its_corrections(operator):
    machine = operator.say("She did pay 15 coins to the man. Nobody has read this yet.")
    operator.correct("did", "did not")
    operator.correct("15", "50")
    operator.correct("Nobody", "No one")
    assert not operator.of(Corrections)
    operator.review(reviewed := "She did not pay 50 coins to the man.")
    found, expected = operator.of(Corrections)[-1], score(reviewed, machine.partition(" Nobody")[0])
    assert (found.tokens, found.errors) == (expected.tokens, expected.errors)
    assert found.errors["numeral"] == 1
    assert operator.text[found.critical[-1].start : found.critical[-1].end] == "50"
    assert "corrections" in found.label
    assert not operator.of(Scored)


def test_a_long_review_agrees_with_the_batch_score_and_follows_later_edits(operator):
    machine = operator.say(*["The witness saw the acused near the old gate."] * 60)
    for _ in range(30):
        operator.correct("acused", "accused")
    operator.review()
    operator.correct(" old", "")
    expected = score(operator.text, machine)
    for found in (operator.of(Corrections)[-1], operator.reopened().of(Corrections)[-1]):
        assert (found.tokens, found.errors) == (expected.tokens, expected.errors)
    operator.order(Undo())
    assert sum(operator.of(Corrections)[-1].errors.values()) == 30


def test_a_term_corrected_in_two_places_is_offered_once(operator):
    operator.say("I met Sri Lata, and then Shreelata's son, and a man and a boy and Srilata.")
    operator.correct("Sri Lata", "Sreelatha")
    operator.order(Undo())
    operator.correct("Sri Lata", "Sreelatha")
    operator.correct("a man", "the man")
    operator.correct("a boy", "the boy")
    assert not operator.of(Suggestion)
    operator.correct("Shreelata", "Sreelatha")
    operator.correct("Srilata", "Sreelatha")
    assert operator.of(Suggestion) == [Suggestion("Sreelatha", ("Sri Lata", "Shreelata"))]


def _after_timed_edits(seconds, **brief):
    operator = Operator(**brief)
    operator.say(*["The witness saw the acused there."] * 20)
    operator.review()
    for _ in range(20):
        operator.correct("acused", "accused", seconds=seconds)
    return operator.of(Corrections)[-1]


def test_timing_calibrates_the_cost_of_correction():
    quick, untimed, slow = map(_after_timed_edits, (1, None, 12))
    assert quick.pace < untimed.pace == 1 < slow.pace
    assert slow.correction_seconds == pytest.approx(untimed.correction_seconds * slow.pace, rel=0.01)


def test_a_tea_break_or_the_users_own_weights_are_not_calibrated():
    assert _after_timed_edits(900).pace == _after_timed_edits(12, costs=CostModel(listen=11)).pace == 1


def test_the_calibration_reaches_the_score_against_a_script():
    def cost(calibration):
        operator = Operator(script=SCRIPT, calibration=calibration)
        operator.say("Sreelatha was chased under section 498A.")
        return operator.of(Scored)[-1].correction_seconds

    assert 1.5 < cost(Calibration(measured=90, predicted=30)) / cost(Calibration()) < 2.01
