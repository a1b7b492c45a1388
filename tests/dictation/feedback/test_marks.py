"""Marks, alternatives, the estimate and spoken corrections, through a session."""

import msgspec
import pytest

from dictation.feedback.second_hearing import differences
from dictation.formatting import Term
from dictation.protocol.events import Doubts, Estimate, Final, Scored
from dictation.protocol.operations import Alternatives, Undo
from dictation.recognition.endpointing import Span
from dictation.recognition.policy import Commit
from dictation.session.replay import replay
from models.recogniser import SecondOpinion, Word, to_samples
from tests.dictation.journal.operator import Operator


def marked(operator):
    return [word.text for word in operator.reopened().of(Final)[0].words if word.doubtful]


def offered(operator, word):
    at = operator.text.rindex(word)
    answer = operator.session.offer(Alternatives(revision=operator.revision, start=at, end=at + len(word)))
    return [(operator.text[choice.start : choice.end], choice.text) for choice in answer.choices]


def hear_again(operator, doubted, *texts):
    sentence = operator.session.unheard.take_sentence()
    words = [
        Word(" " + run.text.strip(), probability=0.02 if doubted in run.text else 0.999) for run in sentence
    ]
    operator._note(operator.session.hear_again(sentence, SecondOpinion(words, list(texts))))


def utter(operator, *utterances):
    """With a pause before and after each."""
    for text in utterances:
        now = operator.session.revisions.transcribed_to
        operator._note(operator.session.commit(Commit((), Span(now, now + to_samples(1)), 0)))
        operator.say(text[:-1] if text.endswith(".") else text, probability=0.999)
        operator._note(operator.session.end_utterance())
        if text.endswith("."):
            operator.say(".")
    return operator.text


def test_a_number_or_a_negation_is_marked_at_a_lower_risk_than_other_words():
    def least_sure_unmarked(word):
        for percent in range(5, 100, 5):
            operator = Operator()
            operator.say(word, probability=percent / 100)
            if not operator.of(Final)[0].words[0].doubtful:
                return percent
        return 100

    assert 5 < least_sure_unmarked("house") < least_sure_unmarked("fifteen") == least_sure_unmarked("not")


def test_a_second_hearing_adds_a_mark_and_written_alternatives_and_changes_no_text():
    operator = Operator()
    text = operator.say("He paid rupees fifty thousand that day.", probability=0.99)
    revision = operator.revision
    assert not marked(operator)
    hear_again(
        operator, "fifty", "He paid rupees fifteen thousand that day.", "He paid rupees fifty thousand today."
    )
    assert (operator.text, operator.revision) == (text, revision)
    assert "50,000/-" in [word.text for word in operator.of(Doubts)[-1].words]
    assert offered(operator.reopened(), "50,000") == [("50,000", "15,000")]
    assert offered(operator, "day") == [("that day", "today")]
    assert any(isinstance(event, Doubts) for event in replay(operator.entries, revision, None)[0])
    assert [
        msgspec.json.decode(msgspec.json.encode(e), type=type(e)) for e in operator.entries
    ] == operator.entries


def test_a_second_hearing_leaves_a_corrected_word_alone():
    operator = Operator()
    operator.say("He took the liver road.", probability=0.999)
    operator.correct("liver", "river")
    hear_again(operator, "liver", "He took the silver road.")
    assert marked(operator) == offered(operator, "river") == []


@pytest.mark.parametrize(
    ("other", "found"),
    [
        ("He did not pay it.", [("did", "did not")]),
        ("Did pay it", [("He did", "Did")]),
        ("he did pay, it", []),
        ("", []),
    ],
)
def test_a_missing_or_extra_word_goes_with_its_neighbour(other, found):
    assert [each[1:] for each in differences("He did pay it.", other)] == found


def test_a_corrected_name_is_marked_and_offered_before_and_after():
    operator = Operator(terms=(Term("Kadavanthra"),))
    operator.say("I met Sri Lata there. Then Srilata left. I told Sri Lata at Kadavendra.", probability=0.999)
    operator.correct("Sri Lata", "Sreelatha")
    operator.say("Later Srilatha wept.", probability=0.999)
    assert {"Srilata", "Sri", "Lata", "Srilatha"} <= set(marked(operator))
    assert "Sreelatha" not in marked(operator)
    assert offered(operator, "Lata")[0] == ("Sri Lata", "Sreelatha")
    assert offered(operator.reopened(), "Srilatha")[0] == ("Srilatha", "Sreelatha")
    assert offered(operator, "Kadavendra") == [("Kadavendra", "Kadavanthra")]


@pytest.mark.parametrize(
    ("language", "text", "old", "new"),
    [("en", "In the house and In the yard.", "In the", "Indu"), ("hi", "वे आए है और गए है", "है", "हैं")],
)
def test_a_correction_marks_no_sure_everyday_word(language, text, old, new):
    operator = Operator(language)
    operator.say(text, probability=0.99)
    operator.correct(old, new)
    assert not marked(operator)


def test_corrections_replace_the_estimate():
    operator = Operator()
    operator.say("He took the liver road to the old house.", probability=0.6)
    estimate = operator.of(Estimate)[-1]
    assert 0 < estimate.rates["lexical"] < estimate.wer_s < 1 and not estimate.checked
    assert estimate.correction_seconds > 0 and estimate.typing_seconds > 0
    operator.correct("liver", "river")
    operator.review()
    estimate = operator.of(Estimate)[-1]
    assert (estimate.errors["lexical"], sum(estimate.errors.values()), estimate.checked) == (1, 1, 1)


def test_the_score_against_a_script_follows_a_spoken_correction():
    operator = Operator(script="I paid the rent to Raju that day.")
    utter(operator, "I paid the rent to Ramu that day.", "Correct Ramu to Raju.")
    assert operator.of(Scored)[-1].wer_s == 0


def test_a_script_needs_no_estimate():
    operator = Operator(script="He took the road.")
    operator.say("He took the road.")
    assert not operator.of(Estimate)


BEFORE = "I paid 500 to Ramu according to the receipt."


@pytest.mark.parametrize(
    ("said", "old", "new"),
    [
        ("Correct Ramu to Raju.", "Ramu", "Raju"),
        ("Correct Ramu to R A J U.", "Ramu", "Raju"),
        ("Correct 500 to 900.", "500", "900"),
        ("Correct paid to said.", "paid", "said"),
        ("Spell R A M O O.", "Ramu", "Ramoo"),
        ("Spell D E V I.", "receipt.", "receipt. Devi."),
    ],
)
def test_a_spoken_correction_is_one_step_of_undo(said, old, new):
    operator = Operator()
    assert utter(operator, BEFORE, said) == BEFORE.replace(old, new)
    operator.apply(Undo())
    assert operator.text.startswith(BEFORE)


@pytest.mark.parametrize(
    "utterances",
    [
        ["Correct according to me."],
        ["Correct to my knowledge."],
        ["Correct Mohan to Raju."],
        ["Correct receipt to the bank."],
        ["I asked him to correct Ramu to Raju."],
        ["I asked him to", "correct Ramu to Raju."],
        ["Correct Ramu to Raju?"],
        ["What did he tell you?", "Correct Ramu to Raju."],
        ["I cannot spell R A M U."],
        ["Spell it out."],
    ],
)
def test_testimony_is_no_correction(utterances):
    text = utter(Operator(), BEFORE, *utterances)
    assert text.startswith(BEFORE) and ("correct" in text.lower() or "spell" in text.lower())


@pytest.mark.parametrize(("other", "is_marked"), [("did not", True), ("did two", True), ("did then", False)])
def test_a_word_is_marked_sooner_where_a_negation_or_a_number_may_have_been_lost(other, is_marked):
    operator = Operator()
    text = operator.say("He did pay it.", probability=0.9)
    sentence = operator.session.unheard.take_sentence()
    words = [Word(" " + run.text.strip(), probability=0.9) for run in sentence]
    readings = [text, text.replace("did", other)]
    operator._note(operator.session.hear_again(sentence, SecondOpinion(words, readings)))
    assert bool(marked(operator)) == is_marked


def test_an_alternative_keeps_the_capital_of_its_sentence():
    found = differences("Call her. Ask him.", "Call her, asked him.")
    assert [each[1:] for each in found] == [("Ask", "Asked")]


def test_a_corrected_name_that_is_also_a_word_is_marked_only_where_it_is_written_as_a_name():
    operator = Operator()
    operator.say("I met Bob there. Later I told Bob to bob down.", probability=0.999)
    operator.correct("Bob", "Babu")
    assert marked(operator) == ["Bob"]
