import pytest

from models.curation.filters import check_script
from models.curation.llm import task_for
from models.curation.rich_text import check_form_only, in_ordinary_case, without_closing_mark
from scribe_live.language.registry import known_languages


@pytest.mark.parametrize(
    ("verbatim", "rich"),
    [
        ("he paid five thousand rupees", "He paid Rs. 50,000/-."),
        ("he paid five thousand", "He paid Rs. 5,000/-."),
        ("he paid 5000", "He paid $5000."),
        ("the rate was 5", "The rate was 5%."),
        ("it was 5 degrees", "It was -5 degrees."),
        ("he did not sign", "He did sign."),
        ("he he signed", "He signed."),
        ("he signed , then", "He signed it then."),
        ("under section three hundred and two", "Under Section 320."),
        ("pw one came", "PW2 came."),
        ("he signed", ""),
        ("उसने पैसे नहीं दिए", "उसने पैसे दिए।"),
        ("പ്രതി പണം തന്നില്ല", "പ്രതി പണം തന്നു."),
    ],
)
def test_a_changed_word_or_value_is_rejected(verbatim, rich):
    assert check_form_only(verbatim, rich, None, "legal").cause == "words changed"


def test_spelt_letters_may_close_up():
    assert not check_form_only(
        "under section three hundred two I P C", "Under Section 302 IPC.", "en", "legal"
    )


@pytest.mark.parametrize("language", known_languages())
def test_each_prompt_s_examples_pass_the_check(language):
    examples = task_for(language).examples
    assert examples
    for question, answer in examples:
        assert not check_form_only(question["transcript"], answer.text, language, "legal")


@pytest.mark.parametrize(
    ("text", "language", "is_right"),
    [
        ("आरोपी ने FIR दर्ज की", "hi", True),
        ("José paid ₹5 at the café", "en", True),
        ("aaropi ne paise nahi diye", "hi", False),
        ("प्रति पैसे", "ml", False),
        ("ಆರೋಪಿ ಹಣ ఇచ్చాడు", "kn", False),
        ("he said नहीं", "en", False),
    ],
)
def test_script(text, language, is_right):
    assert (check_script(text, language) is None) == is_right


@pytest.mark.parametrize(
    ("text", "bare"),
    [("Yes.", "Yes"), ("हाँ ।", "हाँ"), ('"Who?"', '"Who"'), ("5 p.m.", "5 p.m."), ("Rs. 5/-.", "Rs. 5/-")],
)
def test_the_closing_mark_comes_off(text, bare):
    assert without_closing_mark(text) == bare


def test_a_time_in_figures_is_only_another_form():
    assert check_form_only("we met at half past six", "We met at 6:30.", "en", "legal") is None
    assert check_form_only("we met at half past six", "We met at 6:15.", "en", "legal")
    assert check_form_only("we met at half past six", "We left at 6:30.", "en", "legal")


def test_a_corpus_in_capitals_is_lowered():
    assert in_ordinary_case("THEN I'LL SAY WHAT I SAW") == "then I'll say what I saw"
    for text in ("FIR", "FIR दर्ज हुई", "The FIR was late"):
        assert in_ordinary_case(text) == text


@pytest.mark.parametrize(
    ("verbatim", "right", "wrong"),
    [
        ("he had two sons", "He had 2 sons.", "He had 3 sons."),
        ("room four ninety eight", "Room 498.", "Room 489."),
        ("call nine eight four five zero", "Call 98450.", "Call 9845."),
        ("for two three days", "For two, three days.", "For 23 days."),
        ("he had sons", "He had sons.", "He had 2 sons."),
    ],
)
def test_number_words_may_become_the_same_figure(verbatim, right, wrong):
    assert not check_form_only(verbatim, right, "en", "legal")
    assert check_form_only(verbatim, wrong, "en", "legal")
