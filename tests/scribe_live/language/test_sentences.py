import pytest

from dictation.document.runs import Run, segment, text_in, whole_words
from scribe_live.language.sentences import split_mark


@pytest.mark.parametrize(
    "sentences",
    [
        "He ran. | So did I. | Why? | Go!",
        "Dr. K. Raman paid Rs. 500 to Smt. Rao. | She left.",
        "No. | He saw Ext. P1 in case No. 5 on Sept. fifth.",
        "It was 5 p.m. | He went to Tata Pvt. Ltd. and came back at 6 p.m. that day.",
        'He said, "Stop." | They stopped.',
        "डॉ. शर्मा आए। | वह गया।",
        "കെ. എസ്. രാമൻ വന്നു. | അത് ആണ്. | ഡോ. മേരി കണ്ടു.",
        "ಡಾ. ರಾವ್ ಇಲ್ಲ. | ಹಣ ಇದೆ.",
    ],
)
def test_where_sentences_end(sentences):
    runs = [Run(" " + word, "", 0, 0) for word in sentences.split() if word != "|"]
    groups = segment(whole_words(runs), pause=1, longest=1)
    assert " |".join(map(text_in, groups)).strip() == sentences


def test_a_pause_a_line_break_and_a_limit_each_begin_a_segment():
    timed = [("a", 0), (",", 1), (" b", 9), ("\n", 10), ("c", 10), (" d", 11), (" e", 12), (" f", 13)]
    words = whole_words(Run(text, "", at, at + 1) for text, at in timed)
    assert [text_in(each) for each in segment(words, pause=5, longest=3)] == ["a,", " b", "\nc d e", " f"]


def test_closing_marks_come_off():
    assert [split_mark(word) for word in (" why?!", "गया।", "1.5")] == [
        (" why", "?!"),
        ("गया", "।"),
        ("1.5", ""),
    ]
