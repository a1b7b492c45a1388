import pytest

from dictation.feedback.operator_pace import OperatorPace
from dictation.formatting import Term
from dictation.protocol.events import Corrections, Scored, Suggestion
from dictation.protocol.operations import AddTerm, Undo
from scribe_live import CostModel, score
from tests.dictation.journal.operator import Operator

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


@pytest.mark.parametrize("size", [1, 2, 3, 5])
def test_a_value_that_is_still_being_spoken_is_never_reported_as_critical(size):
    script = (
        "She knew him for many years. On 19.02.2010 the accused came to the house and took Rs. 1,50,000/- "
        "from the table. The police charged him under Section 498A in O.S. No. 199/2000 and the case went on."
    )
    heard = (
        "She knew him for many years. On the 19th of February two thousand and ten the accused came to the "
        "house and took one lakh fifty thousand rupees from the table. The police charged him under section "
        "four ninety eight A in O S number one ninety nine of two thousand and the case went on."
    )
    words = heard.split()
    operator = Operator(script=script)
    operator.say(*(" ".join(words[at : at + size]) for at in range(0, len(words), size)))
    operator.take(*operator.session.finish())
    assert (operator.text, operator.of(Scored)[-1].wer_s) == (script, 0)
    assert [error for each in operator.of(Scored) for error in each.critical] == []


@pytest.mark.parametrize(
    ("script", "said", "errors"),
    [
        ("Crl.A. No. 12 of 2019", "criminal appeal number twelve of 2019", 0),
        ("W.P. No. 7/2021", "writ petition number seven of 2021", 0),
        ("Crl.A. No. 12 of 2019", "civil appeal number twelve of 2019", 1),
    ],
)
def test_a_kind_of_case_may_be_read_out_in_full(script, said, errors):
    operator = Operator(script=f"He filed {script} in the High Court.")
    operator.say(f"He filed {said} in the High Court.")
    assert sum(operator.session.finish()[0].errors.values()) == errors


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
    late.apply(AddTerm(written="Sreelatha"))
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
    operator.apply(Undo())
    assert sum(operator.of(Corrections)[-1].errors.values()) == 30


def test_a_term_corrected_in_two_places_is_offered_once(operator):
    operator.say("I met Sri Lata, and then Shreelata's son, and a man and a boy and Srilata.")
    operator.correct("Sri Lata", "Sreelatha")
    operator.apply(Undo())
    operator.correct("Sri Lata", "Sreelatha")
    operator.correct("a man", "the man")
    operator.correct("a boy", "the boy")
    assert not operator.of(Suggestion)
    operator.correct("Shreelata", "Sreelatha")
    operator.correct("Srilata", "Sreelatha")
    assert operator.of(Suggestion) == [Suggestion("Sreelatha", ("Sri Lata", "Shreelata"))]


def _after_timed_edits(seconds, **case):
    operator = Operator(**case)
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

    assert 1.5 < cost(OperatorPace(measured=90, predicted=30)) / cost(OperatorPace()) < 2.01
