"""A stored dictation with marks and alternatives, for the front ends' tests."""

from dictation.document.entries import Doubt, Doubted
from tests.dictation.feedback.test_marks import hear_again
from tests.dictation.journal.operator import Operator


def heard_twice():
    """Its second hearing doubts "liver rode"."""
    speaker = Operator()
    said = speaker.say("He took the liver rode to town that day.", probability=0.999)
    hear_again(speaker, "liver", said.replace("liver", "river"), said.replace("the liver", "a silver"))
    speaker.entries.append(Doubted((Doubt(said.index("rode"), 0.5, True),)))
    return speaker.store()
