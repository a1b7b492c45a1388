import random
from typing import get_args

import pytest

from dictation.document.paragraphs import paragraphs_in
from dictation.formatting.kinds import Kind
from dictation.protocol.events import Notice
from dictation.protocol.operations import Correct, Redo, SetKind, Undo
from tests.dictation.journal.operator import Operator


def printed(text, kinds=None, language="en"):
    return [(p.kind, p.label, p.text) for p in paragraphs_in(text, kinds or {}, language, numbered=True)]


def outline(operator):
    return printed(operator.text, operator.session.revisions.kinds.by_offset, operator.language)


def set_kind(operator, words, kind):
    return operator.apply(SetKind(revision=operator.revision, offset=operator.text.index(words), kind=kind))


def test_only_narrative_is_numbered():
    text = (
        "JUDGMENT\n\nHe came.\nHe sat.\n\nCross-examination by the accused\nQ. Why?\nA. To eat.\n\n"
        "Court Q. When?\n\nAns: At 5.\n\nThe points are:\n(a) Whether he came?\n\nPoint No. 1\n\nHe left.\n\n"
        "Dictated to the stenographer.\n\nAdditional Sessions Judge-II"
    )
    assert printed(text) == [
        ("heading", "", "JUDGMENT"),
        ("narrative", "1.", "He came.\nHe sat."),
        ("heading", "", "Cross-examination by the accused"),
        ("question", "Q.", "Why?"),
        ("answer", "A.", "To eat."),
        ("court_question", "Court Q.", "When?"),
        ("answer", "Ans:", "At 5."),
        ("narrative", "2.", "The points are:"),
        ("sub_item", "(a)", "Whether he came?"),
        ("heading", "", "Point No. 1"),
        ("narrative", "3.", "He left."),
        ("certificate", "", "Dictated to the stenographer."),
        ("certificate", "", "Additional Sessions Judge-II"),
    ]


def test_a_typed_number_is_not_numbered_again_and_the_count_goes_on_from_it():
    assert [p[1:] for p in printed("One.\n\n7. Two.\n\nThree.")] == [
        ("1.", "One."),
        ("7.", "Two."),
        ("8.", "Three."),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "A. K. Menon was present.",
        "19.02.2010 was a Friday.",
        "2010. That was the year.",
        "1.5 kg of gold was found.",
        "Order 7 Rule 11 applies.",
        "Cross-examination by the accused was deferred.",
        "He was produced before the Magistrate.",
        "Q.R. codes were used.",
        "Point No. 1 is found against him.",
    ],
)
def test_words_that_only_look_like_a_label_or_heading_are_narrative(text):
    assert printed(f"He came.\n\n{text}")[1] == ("narrative", "2.", text)


@pytest.mark.parametrize("together", [True, False])
def test_kinds_by_voice(operator, together):
    said = (
        "Heading. Reasons. Narrative. The points are these. New sub-item, whether he came. "
        "Sub-item. Whether he left. Court question, did you go? Answer. Certificate. New heading. Result. "
        "New paragraph. He is acquitted. Certificate. Signed today."
    )
    operator.say(*([said] if together else said.split()))
    assert (
        outline(operator)
        == outline(operator.reopened())
        == [
            ("heading", "", "Reasons."),
            ("narrative", "1.", "The points are these."),
            ("sub_item", "(a)", "Whether he came."),
            ("sub_item", "(b)", "Whether he left."),
            ("court_question", "Court Q.", "Did you go?"),
            ("answer", "A.", "Certificate."),
            ("heading", "", "Result."),
            ("narrative", "2.", "He is acquitted."),
            ("certificate", "", "Signed today."),
        ]
    )


@pytest.mark.parametrize(
    "said",
    [
        "Heading home, I fell.",
        "New heading was added to the account.",
        "He came. New heading was added.",
        "Certificate was issued. I gave the certificate. It was lost.",
        "Narrative of the witness is false.",
        "He came. Certificate, which he gave, was false.",
    ],
)
def test_the_same_words_in_testimony_stay(operator, said):
    operator.say(*said.split())
    assert outline(operator) == [("narrative", "1.", said)]


@pytest.mark.parametrize(
    ("language", "said", "label"),
    [
        ("hi", "नया शीर्षक, कारण। नया उपखंड, वह आया। न्यायालय का प्रश्न, कब?", "न्यायालय प्रश्न:"),
        ("ml", "പുതിയ തലക്കെട്ട്, കാരണം. പുതിയ ഉപഖണ്ഡിക, അയാൾ വന്നു. കോടതി ചോദ്യം, എപ്പോൾ?", "കോടതി ചോദ്യം:"),
        ("kn", "ಹೊಸ ಶೀರ್ಷಿಕೆ, ಕಾರಣ. ಹೊಸ ಉಪಖಂಡ, ಅವನು ಬಂದನು. ನ್ಯಾಯಾಲಯದ ಪ್ರಶ್ನೆ, ಯಾವಾಗ?", "ನ್ಯಾಯಾಲಯದ ಪ್ರಶ್ನೆ:"),
    ],
)
def test_kinds_by_voice_in_other_languages(language, said, label):
    (operator := Operator(language)).say(said)
    assert [p[:2] for p in outline(operator)] == [
        ("heading", ""),
        ("sub_item", "(a)"),
        ("court_question", label),
    ]


def test_a_kind_by_key_stays_with_its_paragraph_and_can_be_undone(operator):
    operator.say("He came. New paragraph. The reasons. New paragraph. He left.")
    set_kind(operator, "reasons", "heading")
    operator.apply(Undo())
    assert [p[1] for p in outline(operator)] == ["1.", "2.", "3."]
    operator.apply(Redo())
    operator.correct("He came.", "First.\n\nHe came in.")
    operator.correct("The reasons.", "Findings")
    operator.correct("Findings", "My findings")
    assert outline(operator)[2] == ("heading", "", "My findings")
    operator.correct("My findings\n\n", "")
    assert [p[1] for p in outline(operator)] == ["1.", "2.", "3."]
    operator.apply(Undo())
    assert outline(operator.reopened())[2:] == [
        ("heading", "", "My findings"),
        ("narrative", "3.", "He left."),
    ]


def test_a_kind_on_an_empty_line_is_for_the_words_to_come(operator):
    operator.apply(SetKind(revision=0, offset=0, kind="question"))
    operator.say("Did he come?")
    assert outline(operator) == [("question", "Q.", "Did he come?")]


def test_random_edits_keep_every_word_and_reopen_alike():
    for seed in range(8):
        chance, operator = random.Random(seed), Operator()
        for _ in range(25):
            start = chance.randint(0, len(operator.text))
            end = min(len(operator.text), start + chance.choice([0, 1, 9]))
            match chance.randrange(4):
                case 0:
                    operator.say(chance.choice(["He came.", "New heading.", "Answer. No.", "Scratch that."]))
                case 1:
                    kind = chance.choice(get_args(Kind))
                    answer = operator.apply(SetKind(revision=operator.revision, offset=start, kind=kind))
                    assert not isinstance(answer, Notice)
                case 2:
                    text = chance.choice(["", "\n", "\n\n", "Q. ", "3. "])
                    operator.apply(Correct(revision=operator.revision, start=start, end=end, text=text))
                case 3:
                    operator.apply(chance.choice([Undo(), Redo()]))
            kinds = operator.session.revisions.kinds.by_offset
            assert all(at == 0 or operator.text[at - 1] == "\n" for at in kinds), seed
            paragraphs = paragraphs_in(operator.text, kinds, "en", numbered=True)
            kept = "".join(p.label * p.typed + p.text for p in paragraphs)
            assert "".join(kept.split()) == "".join(operator.text.split())
        assert outline(operator) == outline(operator.reopened())
