"""Sentences from pauses, through a session. The cases are model-written. A slash is a pause of 0.6 s."""

import random
from itertools import pairwise

import pytest

from dictation.document.entries import Spoken
from dictation.formatting import load_conventions
from dictation.protocol.operations import Correct
from dictation.recognition.endpointing import LONG_PAUSE, Span
from dictation.recognition.policy import Commit
from dictation.session.core import CaseOptions, Session
from dictation.session.stable_prefix import StablePrefix
from models.recogniser import Word, text_of
from scribe_live.errors import ScribeError
from tests.dictation.formatting.support import timed

CASES = [
    # A pause after a finite verb, and the last sentence.
    ("hi", "वह घर आया / मैंने उसे नहीं देखा", "वह घर आया। मैंने उसे नहीं देखा।"),
    ("ml", "അയാൾ വന്നു / / ഞാൻ കണ്ടില്ല", "അയാൾ വന്നു. ഞാൻ കണ്ടില്ല."),
    ("kn", "ಅವನು ಬಂದನು / / ನಾನು ನೋಡಲಿಲ್ಲ", "ಅವನು ಬಂದನು. ನಾನು ನೋಡಲಿಲ್ಲ."),
    ("en", "he came home / / then i left on monday", "He came home. Then I left on Monday."),
    ("hi", "मैंने शिकायत नहीं की / / वह चला गया", "मैंने शिकायत नहीं की। वह चला गया।"),
    ("hi", "नाम रमेश / / / / पेशा खेती", "नाम रमेश। पेशा खेती।"),
    # A pause for thought.
    ("hi", "मैंने / / अभियुक्त / / को / / / / / देखा / / था", "मैंने अभियुक्त को देखा था।"),
    ("hi", "यह गलत है / / कि / / / / वह रमेश की / / / / दुकान पर था", "यह गलत है कि वह रमेश की दुकान पर था।"),
    ("ml", "അയാൾ വന്നു / / എന്ന് / / / / പ്രതിയുടെ / / / / അമ്മ പറഞ്ഞു", "അയാൾ വന്നു എന്ന് പ്രതിയുടെ അമ്മ പറഞ്ഞു."),
    ("ml", "രണ്ടാം / / പ്രതി വന്നില്ല", "രണ്ടാം പ്രതി വന്നില്ല."),
    ("kn", "ನಾನು / / ಅವನನ್ನು / / / / ಮನೆಯಲ್ಲಿ / / ನೋಡಿದೆ", "ನಾನು ಅವನನ್ನು ಮನೆಯಲ್ಲಿ ನೋಡಿದೆ."),
    ("en", "i saw the / / / accused / / and his / / brother", "I saw the accused and his brother."),
    ("hi", "वह आया और", "वह आया और"),
    # A spoken mark.
    ("hi", "वह आया / / पूर्ण विराम / / मैं गया / / पूर्ण विराम", "वह आया। मैं गया।"),
    ("hi", "वह आया / / अल्पविराम / / मैं गया", "वह आया, मैं गया।"),
    ("hi", "वह आया था / / प्रश्न चिह्न", "वह आया था?"),
    ("hi", "उसने कहा / / उद्धरण शुरू मैं जाऊँगा / / उद्धरण बंद / / पूर्ण विराम", 'उसने कहा "मैं जाऊँगा"।'),
    ("en", "he came / / comma / / sat down / / full stop", "He came, sat down."),
    # Other commands.
    ("hi", "वह आया नया पैराग्राफ मैं गया", "वह आया।\n\nमैं गया।"),
    ("hi", "वह आया / / वह भागा / / पिछला वाक्य हटाओ / / मैं गया", "वह आया। मैं गया।"),
    ("hi", "वह आया / / प्रश्न / आप कहाँ थे / / उत्तर / घर पर था", "वह आया।\n\nप्रश्न: आप कहाँ थे?\n\nउत्तर: घर पर था।"),
    (
        "en",
        "he came / / question / / did you see him / / answer / / no",
        "He came.\n\nQ. Did you see him?\n\nA. No.",
    ),
    # A value that spans a pause.
    ("hi", "उस पर धारा तीन सौ दो / / बटा चौंतीस लगी", "उस पर धारा 302/34 लगी।"),
    ("hi", "उसने एक लाख दो / / हज़ार रुपये दिए", "उसने 1,02,000 रुपये दिए।"),
    ("hi", "वह तीन मई / / / / दो / / हज़ार दस को आया", "वह 03.05.2010 को आया।"),
    ("hi", "वहाँ दो / / सौ लोग थे", "वहाँ दो सौ लोग थे।"),
    ("hi", "धारा तीन सौ दो / / भारतीय दंड संहिता लगी", "धारा 302 भारतीय दंड संहिता लगी।"),
    ("en", "see twenty nineteen / / four SCC / / one ninety seven", "See (2019) 4 SCC 197."),
    ("en", "i saw two / / hundred men", "I saw two hundred men."),
    # A recogniser that punctuates, and one that drifts out of it.
    ("en", "He came / / / / home / / late, I think", "He came home late, I think"),
    ("en", "Then Raju came " * 20 + "/ / home", "Then Raju came " * 20 + "home"),
    ("hi", "वह आया। उसने कहा / / मैं जाऊँगा।", "वह आया। उसने कहा मैं जाऊँगा।"),
    ("hi", "वह आया। मैं गया / / वह बैठा / / मैं लौटा", "वह आया। मैं गया वह बैठा। मैं लौटा।"),
]
cases = pytest.mark.parametrize(("language", "spoken", "written"), CASES, ids=[case[1] for case in CASES])


def commit(session, words):
    session.commit(Commit(tuple(words), Span(words[0].start, words[-1].end), 0))


def live(session, words):
    for word, following in pairwise([*words, None]):
        commit(session, [word])
        if not following or following.start - word.end >= LONG_PAUSE:
            session.end_utterance()
    return session


def finished(session):
    return session.finish()[-1].text


@cases
def test_a_recording_and_live_speech_give_the_same_sentences(bundled, language, spoken, written):
    recorded = Session(bundled(language), CaseOptions())
    commit(recorded, timed(spoken))
    assert finished(recorded) == written
    assert finished(live(Session(bundled(language), CaseOptions()), timed(spoken))) == written


@cases
def test_a_crash_changes_nothing(bundled, language, spoken, written):
    words = timed(spoken)
    cut = random.Random(spoken).randrange(1, len(words))
    stored = live(Session(bundled(language), CaseOptions()), words[:cut]).unsaved
    if words[cut].start - words[cut - 1].end < LONG_PAUSE:  # The utterance had not ended.
        stored = live(Session(bundled(language), CaseOptions()), words[: cut - 1])
        commit(stored, [words[cut - 1]])
        stored = stored.unsaved
    assert finished(live(Session(bundled(language), CaseOptions(), stored), words[cut:])) == written


@pytest.mark.parametrize(("language", "spoken", "written"), [it for it in CASES if "हटाओ" not in it[1]])
def test_a_client_that_takes_no_edits_gets_them_too(bundled, language, spoken, written):
    prefix, parts = StablePrefix(bundled(language)), []
    for word in timed(spoken):
        prefix.add([word])
        parts += prefix.release()
    assert text_of(parts + prefix.release_all(last=True)) == written


def test_the_stop_shows_at_the_pause_and_the_journal_keeps_what_was_heard(bundled):
    session = live(Session(bundled("hi"), CaseOptions()), timed("वह आया"))
    assert session.document.text == "वह आया।"
    heard = [word for entry in session.unsaved if isinstance(entry, Spoken) for word in entry.words]
    assert text_of(heard) == "वह आया"


@pytest.mark.parametrize("mark", ["।", ",", "?"])
def test_the_recognisers_late_mark_takes_its_place(bundled, mark):
    session = live(Session(bundled("hi"), CaseOptions()), words := timed("वह आया"))
    commit(session, [Word(mark, words[-1].end, words[-1].end)])
    assert finished(session) == "वह आया" + mark


def test_a_stop_that_the_operator_deletes_stays_deleted(bundled):
    words = timed("वह आया / / मैं गया")
    session = live(Session(bundled("hi"), CaseOptions()), words[:2])
    session.apply(Correct(revision=session.revisions.latest, start=6, end=7, text=""))
    assert finished(live(session, words[2:])) == "वह आया मैं गया।"


@pytest.mark.parametrize(
    ("mode", "style", "written"),
    [
        ("verbatim", "", "वह आया मैं गया"),
        ("transcribe", "guessed_punctuation = false", "वह आया मैं गया"),
        ("translit", "", "Woh aaya. Main gaya."),
    ],
)
def test_modes_and_styles(tmp_path, mode, style, written):
    session = Session(load_conventions("hi", tmp_path, style, mode), CaseOptions())
    assert finished(live(session, timed("वह आया / / मैं गया"))) == written


def test_a_court_can_change_the_lists(tmp_path):
    (own := tmp_path / "commands" / "hi.toml").parent.mkdir()
    own.write_text("[sentences]\npause = 1", "utf-8")
    session = Session(load_conventions("hi", tmp_path), CaseOptions())
    assert finished(live(session, timed("नाम रमेश / / पेशा खेती"))) == "नाम रमेश। पेशा खेती।"
    own.write_text('[sentences]\nends = "था("', "utf-8")
    with pytest.raises(ScribeError, match=r"hi\.toml has a mistake: a list has a faulty regular expression"):
        load_conventions("hi", tmp_path)
