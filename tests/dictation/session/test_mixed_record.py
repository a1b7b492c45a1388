"""A record in English with Hindi in it: each part keeps its own rules, from the formatter to the paper."""

import io
import json
import zipfile

import pytest

from dictation.export import FORMATS, Transcript
from dictation.export.unchecked import unchecked_in
from dictation.feedback.flags import flags_in
from dictation.journal.store import Store
from dictation.protocol.events import Corrections, Scored
from tests.dictation.journal.operator import Operator

TEXT = "He paid Rs. 500/- in 2019. मैंने 300 रुपये नहीं लिए। PW1 left."


def dictated(**case):
    operator = Operator(**case)
    operator.say("He paid five hundred rupees in 2019.")
    operator.switch("hi")
    operator.say("मैंने तीन सौ रुपये नहीं लिए पूर्ण विराम")
    operator.switch("en")
    operator.say("P W one left.")
    return operator


def test_each_language_has_its_own_forms_and_commands():
    assert dictated().text == TEXT


def test_no_number_or_command_reaches_back_across_a_switch():
    operator = Operator()
    before = operator.say("The number was twenty")
    operator.switch("hi")
    operator.say("five", "।", "पिछला वाक्य हटाओ", "।", "पिछला वाक्य हटाओ")
    assert operator.text.startswith(before)


def test_the_other_language_does_not_fill_a_blank_later():
    operator = Operator()
    operator.say("Insert adjournment", ".")
    operator.switch("hi")
    before = operator.say("मैं वहाँ था।")
    operator.switch("en")
    assert "____" in before and operator.say("Call on.", "He left.").startswith(before)


def test_only_english_waits_for_a_second_hearing():
    waiting = "".join(run.text for run in dictated().session.unheard.runs)
    assert waiting == "He paid five hundred rupees in 2019. P W one left."


@pytest.mark.parametrize("language", ["en", "hi", "ml"])
def test_numbers_and_negations_are_flagged_in_both(language):
    text = "He did not pay twenty. मैंने तीन नहीं लिए।"
    flagged = [(text[start:end], kind) for start, end, kind in flags_in(text, language)]
    assert flagged == [("not", "negation"), ("twenty", "number"), ("तीन", "number"), ("नहीं", "negation")]


def test_a_wrong_negation_is_critical_in_both():
    operator = dictated(script=TEXT.replace(" नहीं", "").replace("left", "never left"))
    (score,) = [event for event in operator.session.finish() if isinstance(event, Scored)]
    found = [error.kind for event in (*operator.of(Scored), score) for error in event.critical]
    assert found == ["negation", "negation"]
    operator.correct(" नहीं", "")
    operator.review()
    assert [error.kind for error in operator.of(Corrections)[-1].critical] == ["negation"]


def test_it_is_found_and_exported_in_both():
    folder = dictated().store()
    assert [each.id for each in Store().summaries(search="paid रुपये")] == [folder.id]
    transcript = Transcript.of(folder)
    assert "1 negation" in unchecked_in(transcript)
    cues = FORMATS[".srt"](transcript).decode().split("\n\n")
    assert cues[1].endswith("\nमैंने 300 रुपये नहीं लिए।")
    words = json.loads(FORMATS[".json"](transcript))["words"]
    assert all(
        (word["spoken_language"] == "hi") == (not word["text"].isascii() or word["text"] == "300")
        for word in words
    )
    for ending, wanted in ((".docx", 'w:bidi="hi-IN"'), (".odt", 'language-complex="hi"')):
        with zipfile.ZipFile(io.BytesIO(FORMATS[ending](transcript))) as paper:
            markup = "".join(paper.read(name).decode() for name in paper.namelist() if name.endswith(".xml"))
        assert wanted in markup and "Noto Serif Devanagari" in markup


def test_another_style_rewrites_each_by_its_own_rules():
    style = 'money = "INR {amount}"\nown_money = "{word} {amount}"'
    restyled = Transcript.of(dictated().store(), style=style).text
    assert restyled == "He paid INR 500 in 2019. मैंने रुपये 300 नहीं लिए। PW1 left."


def test_an_english_command_opens_a_quotation_or_an_answer_in_hindi():
    operator = Operator()
    for english in (["He said open quote"], ["close quote.", "Question.", "Why?", "Answer", "."]):
        operator.switch("en")
        operator.say(*english)
        operator.switch("hi")
        operator.say("मैं नहीं था।")
    assert operator.text.startswith('He said "मैं नहीं था।"')
    assert operator.text.endswith("\n\nQ. Why?\n\nA. मैं नहीं था।")
