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
        (
            "Two men were charged under Section 304(2) IPC.",
            "Correct two to three.",
            "Three men were charged under Section 304(2) IPC.",
        ),
        ("I saw five men at 5:30 p.m.", "Correct five to six.", "I saw six men at 5:30 p.m."),
        ("Twelve men came in KL-07-AB-12.", "Correct twelve to ten.", "Ten men came in KL-07-AB-12."),
        ("Three men broke Section 3.", "Correct three to four.", "Four men broke Section 3."),
        ("In 2020 five men came.", "Correct five to six.", "In 2020 six men came."),
        ("See Section 34 IPC.", "Correct 34 to 43.", "See Section 43 IPC."),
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
        ("He came at 10:30 that day.", "Correct thirty to five."),
        ("He came at 10:30 that day.", "Correct 10 to 11."),
        ("See Section 304(2) IPC.", "Correct two to three."),
        ("See Section 304(2) IPC.", "Correct 2 to 3."),
        ("He came in KL-07-AB-12.", "Correct twelve to ten."),
        ("He came in KL 07 AB 1234.", "Correct 1234 to 1243."),
        ("He came on 5 March.", "Correct five to six."),
        ("See (2020) 5 SCC 12.", "Correct five to six."),
        ("See (2020) 5 SCC 12.", "Correct twelve to ten."),
        ("I saw twenty five men.", "Correct five to six."),
        ("I saw five hundred men.", "Correct five to six."),
        ("It weighed 5 lakh tonnes.", "Correct five to six."),
        ("P W one came.", "Correct one to two."),
        ("I can't say.", "Correct can to ban."),
    ],
)
def test_a_part_of_a_number_or_a_word_is_left_alone(before, said):
    operator = Operator()
    written = utter(operator, before)
    assert utter(operator, said).startswith(f"{written} Correct")
