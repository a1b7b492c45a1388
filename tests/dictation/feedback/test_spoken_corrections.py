"""A spoken correction finds its words in the form in which they were written."""

import pytest

from dictation.protocol.operations import Undo
from tests.dictation.feedback.test_marks import utter
from tests.dictation.journal.operator import Operator


@pytest.mark.parametrize(
    ("before", "said", "after"),
    [
        ("He paid rupees fifty thousand.", "Correct fifty thousand to two lakh.", "He paid Rs. 2,00,000/-."),
        ("He paid rupees fifteen.", "Correct fifteen to fifty.", "He paid Rs. 50/-."),
        (
            "See section thirty four.",
            "Correct thirty four to forty three.",
            "See Section 43.",
        ),
        ("He came on fifteen days.", "Correct fifteen to fifty.", "He came on fifty days."),
        ("I met Ramu's wife.", "Correct Ramu to Raju.", "I met Raju's wife."),
        ("I met Srilata.", "Spell S R double E L A T H A.", "I met Sreelatha."),
    ],
)
def test_it_is_obeyed_and_is_one_step_of_undo(before, said, after):
    operator = Operator()
    written = utter(operator, before)
    assert utter(operator, said) == after
    operator.apply(Undo())
    assert operator.text == written


@pytest.mark.parametrize(
    ("before", "said"),
    [
        ("He paid rupees fifty thousand.", "Correct fifty to sixty."),
        ("He paid rupees one lakh fifty thousand.", "Correct fifty thousand to sixty thousand."),
        ("P W one came.", "Correct one to two."),
        ("I can't say.", "Correct can to ban."),
    ],
)
def test_a_part_of_a_number_or_a_word_is_left_alone(before, said):
    operator = Operator()
    written = utter(operator, before)
    assert utter(operator, said).startswith(f"{written} Correct")
