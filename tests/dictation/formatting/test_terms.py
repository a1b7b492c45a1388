import pytest

from dictation.formatting import Term, write
from tests.dictation.formatting.support import Dictated, words_of

TERMS = [
    Term("Sreejith", ("Shreejit", "sree jeet")),
    Term("K.P. D'Souza", ("K P de Souza",)),
    Term("Kottayam Municipality"),
    Term("panchnama"),
    Term("Rose"),
    Term("WHO"),
    Term("Green Park"),
    Term("Mani", ("money",)),
    Term("श्रीनिवासन", ("श्री निवासन",)),
]


@pytest.mark.parametrize(
    ("raw", "written"),
    [
        ("I met shreejit and Sree Jeet.", "I met Sreejith and Sreejith."),
        ("It is SREEJITH's car.", "It is Sreejith's car."),
        ("I met K P de Souza.", "I met K.P. D'Souza."),
        ("at kottayam municipality", "at Kottayam Municipality"),
        ("Panchnama is the Panchnama.", "Panchnama is the panchnama."),
        ("I met Money there.", "I met Mani there."),
        ("मैं श्री निवासन से मिला।", "मैं श्रीनिवासन से मिला।"),
        ("He rose. Who saw the green park?", None),
        ('He asked, "Who took the money?" Money was gone.', None),
        ("I met Shreejita.", None),
    ],
)
def test_terms(bundled, raw, written):
    assert write(raw, bundled(), TERMS) == (written or raw)
    dictated = Dictated(bundled())
    dictated.formatter.set_terms(TERMS)
    for word in words_of(raw):
        dictated.commit([word])
    assert dictated.text == (written or raw)


def test_a_term_added_while_dictating_leaves_earlier_text(bundled):
    dictated = Dictated(bundled())
    dictated.commit("Shreejit came to the house and left.")
    dictated.formatter.set_terms(TERMS)
    dictated.commit(" Shreejit ran.")
    assert dictated.text == "Shreejit came to the house and left. Sreejith ran."
