"""Stock orders with blanks, and the phrases that move to another case."""

import pytest

from dictation.protocol.events import Cue
from dictation.protocol.operations import Leave, Undo
from dictation.recognition.endpointing import Span
from dictation.recognition.policy import Commit
from models.recogniser import to_samples
from tests.dictation.journal.operator import Operator


class Judge(Operator):
    """In a script, | parts commits, ~ is a short pause, and ~~ a long one, which ends the utterance."""

    def __init__(self, language="en"):
        super().__init__(language)
        self.session.takes_cues, self.cues = True, []

    def dictate(self, script):
        pause = 0
        for part in script.split("|"):
            if part == "~~":
                self._note(self.session.end_utterance())
            if part.startswith("~"):
                pause = to_samples(0.5 * len(part))
                continue
            if pause and part != ".":  # A held mark has the time of its own utterance's end.
                now = self.session.revisions.transcribed_to
                self._note(self.session.commit(Commit((), Span(now, now + pause), 0)))
                pause = 0
            self.say(part)
        return self.text

    def _note(self, events):
        self.cues += [event for event in events if isinstance(event, Cue)]
        super()._note(events)


@pytest.mark.parametrize(
    ("script", "written"),
    [
        ("Insert adjournment.", "Adjourned to ____."),
        ("Insert adjournment|~~|.|Twelfth March twenty twenty seven|~~|.", "Adjourned to 12.03.2027."),
        ("Insert adjournment.|Twelfth March|~~|twenty twenty seven|.", "Adjourned to 12.03.2027."),
        ("Insert adjournment. Next week. Inform them.", "Adjourned to next week. Inform them."),
        ("Insert adjournment.|Monday at ten thirty a.m.|~~|.", "Adjourned to Monday at 10:30 a.m."),
        (
            "Insert notice. The respondent, next blank, twelfth|March twenty twenty seven|.",
            "Issue notice to the respondent, returnable by 12.03.2027.",
        ),
        ("Insert summons.|Dr.|K.|Rose Mary|.|Friday|.", "Issue summons to Dr. K. Rose Mary. Call on Friday."),
        (
            "Insert costs.|Five hundred rupees|~~|.|Friday full stop|~~|.",
            "Adjourned on payment of costs of Rs. 500/-. Call on Friday.",
        ),
        ("Insert summons.|Next blank|~~|.|Friday|.", "Issue summons to ________. Call on Friday."),
        ("Insert adjournment.|Friday, new paragraph. Heard.", "Adjourned to Friday.\n\nHeard."),
        ("Insert adjournment.|New paragraph.|Heard.|Both sides.", "Adjourned to ____.\n\nHeard. Both sides."),
        ("Insert adjournment.|Scratch that|.|Heard|.", "Heard."),
        ("Sign in the next blank|.", "Sign in the next blank."),
    ],
)
def test_the_next_words_fill_the_blanks(script, written):
    assert Judge().dictate(script) == written


def test_a_blank_in_the_middle_of_a_malayalam_order():
    assert Judge("ml").dictate("അവധി ഉത്തരവ് ചേർക്കുക|~~|.|12.03.2027|.") == "കേസ് 12.03.2027 തീയതിയിലേക്ക് മാറ്റി."


def test_the_words_in_a_blank_keep_their_audio_and_the_last_blank_is_filled_at_the_end():
    judge = Judge()
    judge.dictate("Insert notice.|~|Rajan")
    (said,) = [run for _, run in judge.session.document.runs() if run.text == " Rajan"]
    judge._note(judge.session.finish())
    assert judge.text == "Issue notice to Rajan, returnable by ____."
    assert [run.start for _, run in judge.session.document.runs() if "Rajan" in run.text] == [said.start]


def test_typed_words_stay_where_they_are_and_a_reopened_order_goes_on():
    judge = Judge()
    judge.dictate("Insert notice.")
    judge.correct("____", "R1")
    assert judge.reopened().say("Friday", ".") == "Issue notice to R1, returnable by Friday."
    judge.correct("____.", "____. Urgent")
    assert judge.dictate("Friday|.") == "Issue notice to R1, returnable by ____. Urgent Friday."


@pytest.mark.parametrize(
    ("language", "script", "action", "left"),
    [
        ("en", "Heard|~~|.|Next case|~~|.", "next_case", "Heard."),
        ("en", "Passover|~~|.", "pass_over", ""),
        ("en", "Heard.|~|Previous|case.|~|Call on", "previous_case", "Heard."),
        ("en", "Insert summons.|PW1|~~|.|Next case|~~|.|Heard|.", "next_case", None),
        ("hi", "सुना गया।|~~|अगला केस|~~", "next_case", "सुना गया।"),
        ("ml", "കേട്ടു.|~~|അടുത്ത കേസ്|~~", "next_case", "കേട്ടു."),
        ("kn", "ಆಲಿಸಲಾಯಿತು.|~~|ಮುಂದಿನ ಪ್ರಕರಣ|~~", "next_case", "ಆಲಿಸಲಾಯಿತು."),
    ],
)
def test_a_cue_leaves_only_the_words_before_it(language, script, action, left):
    judge = Judge(language)
    judge.dictate(script)
    (cue,) = judge.cues
    judge.apply(Leave(revision=cue.revision, offset=cue.offset))
    left = "Issue summons to PW1. Call on ________." if left is None else left
    assert (cue.action, judge.dictate("More|.")) == (action, left)


def test_a_case_that_was_passed_over_starts_clean_when_it_is_called_again():
    judge = Judge()
    judge.dictate("Pass over|~~|.")
    assert judge.reopened().say("Heard", ".") == "Heard."


def test_a_cue_that_is_not_followed_loses_nothing_and_can_be_undone():
    judge = Judge()
    assert judge.dictate("Heard.|~~|Next case|~~|.|Both sides|.") == "Heard. Both sides."
    judge.apply(Undo())
    assert judge.dictate("~~") == "Heard. Next case Both sides." and len(judge.cues) == 1


@pytest.mark.parametrize(
    "script",
    [
        "It will be taken with the|~~|next case|~~|.",
        "Counsel seeks a|~~|pass over|~~|.",
        "Counsel prays for|~~|pass over|~~|.",
        "Heard.|~~|Next case|was filed in 2019|~~|.",
        "Heard.|~~|Next case|~|was filed in 2019|~~|.",
        "Heard.|~~|Previous case,|~|he says, was false|~~|.",
        "Heard.|~~|Previous case?|~~",
        "Heard.|Next case|~~",
        "Heard.|~~|Next case.|It was filed|~~",
        "The clerk said,|~~|next case|~~|.",
        "The clerk said:|~~|Next case|~~|.",
        "What did he say?|~~|Next case|~~|.",
        "What did he say?|New paragraph.|~~|Next case|~~|.",
        "A. He shouted.|~~|Pass over|~~|.",
        'He said, "Stop.|~~|Pass over|~~|.',
    ],
)
def test_the_same_words_in_testimony_are_no_cue(script):
    judge = Judge()
    text = judge.dictate(script).lower()
    assert not judge.cues and ("case" in text or "pass over" in text)
