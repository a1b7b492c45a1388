"""Sentences from pauses, through a session. The cases are model-written. A slash is a pause of 0.6 s."""

import random
from itertools import pairwise

import pytest

from dictation.document.entries import Spoken
from dictation.formatting import load_conventions
from dictation.formatting.conventions import conventions_for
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
    ("hi", "धारा 302 / / / / भारतीय / / / / दंड संहिता लगी", "धारा 302 भारतीय दंड संहिता लगी।"),
    ("hi", "धारा 138 / / / / परक्राम्य लिखत अधिनियम लगी", "धारा 138 परक्राम्य लिखत अधिनियम लगी।"),
    ("en", "it is under section 25 / / arms act", "It is under Section 25 arms act."),
    ("en", "it is under section 302 / / he denied it", "It is under Section 302. He denied it."),
    # A negation stays whole.
    ("hi", "मैंने उसे नहीं / देखा", "मैंने उसे नहीं देखा।"),
    ("hi", "मैंने उसे नहीं / / / / धमकाया था", "मैंने उसे नहीं धमकाया था।"),
    ("hi", "मैंने पैसे नहीं / लिए / वह गया", "मैंने पैसे नहीं लिए। वह गया।"),
    ("hi", "मैंने उसे मारा / नहीं था", "मैंने उसे मारा नहीं था।"),
    ("hi", "मैंने उसे देखा / नहीं / / वह भाग गया", "मैंने उसे देखा नहीं। वह भाग गया।"),
    ("hi", "क्या आपने देखा / नहीं मैं घर पर था", "क्या आपने देखा? नहीं मैं घर पर था।"),
    ("en", "the accused did not / / strike the deceased", "The accused did not strike the deceased."),
    ("en", "i never / / signed it / / there was no / / injury", "I never signed it. There was no injury."),
    ("en", "he did / / not even / / call", "He did not even call."),
    ("en", "it is not true / / that i signed it", "It is not true that I signed it."),
    ("en", "did you / / not see him", "Did you not see him?"),
    ("en", "he didn't / / pay / / nobody / / came", "He didn't pay. Nobody came."),
    ("en", "did you see him / / no / / i did not", "Did you see him? No. I did not."),
    ("ml", "പ്രതി തുക / നൽകിയില്ല", "പ്രതി തുക നൽകിയില്ല."),
    ("ml", "അയാൾ വിഷ്ണു / / / / ആയിരുന്നില്ല", "അയാൾ വിഷ്ണു ആയിരുന്നില്ല."),
    ("ml", "ഞാൻ കണ്ടു / ഇല്ല", "ഞാൻ കണ്ടു ഇല്ല."),
    ("ml", "ഞാൻ റേഡിയോ / വാങ്ങി", "ഞാൻ റേഡിയോ വാങ്ങി."),
    ("kn", "ನನ್ನ ಸ್ನೇಹಿತರು / ಬರಲಿಲ್ಲ", "ನನ್ನ ಸ್ನೇಹಿತರು ಬರಲಿಲ್ಲ."),
    ("kn", "ಆ ರೈತರು / ಬಂದರು", "ಆ ರೈತರು ಬಂದರು."),
    # A spoken mark between words that could be taken for one clause.
    ("hi", "मैंने पैसे नहीं लिए पूर्ण विराम वह गया", "मैंने पैसे नहीं लिए। वह गया।"),
    ("hi", "मैंने पैसे नहीं लिए / / पूर्ण विराम वह गया", "मैंने पैसे नहीं लिए। वह गया।"),
    ("hi", "पूछताछ की पूर्ण विराम फिर वह गई", "पूछताछ की। फिर वह गई।"),
    ("hi", "भाई के साथ नया पैराग्राफ फिर वह गया", "भाई के साथ\n\nफिर वह गया।"),
    ("hi", "आपका नाम प्रश्न चिह्न नहीं पता", "आपका नाम? नहीं पता।"),
    ("kn", "ತಾಯಿ ಅಲ್ಪವಿರಾಮ ಸ್ನೇಹಿತರು ಅಲ್ಪವಿರಾಮ ರೈತರು ಬಂದರು", "ತಾಯಿ, ಸ್ನೇಹಿತರು, ರೈತರು ಬಂದರು."),
    ("ml", "എന്നെ തല്ലി പൂർണ്ണവിരാമം തുക നൽകി", "എന്നെ തല്ലി. തുക നൽകി."),
    ("ml", "എന്നെ തല്ലി പുതിയ ഖണ്ഡിക റേഡിയോ വാങ്ങി", "എന്നെ തല്ലി.\n\nറേഡിയോ വാങ്ങി."),
    # Testimony that resembles a command.
    ("hi", "वह आया। पर्सन, जो वहाँ था।", "वह आया। पर्सन, जो वहाँ था।"),
    ("hi", "वह आया। पिछला वाक्य मिटा / दिया था।", "वह आया। पिछला वाक्य मिटा दिया था।"),
    ("hi", "वह आया। पिछला वाक्य हटा, फिर लिखा।", "वह आया। पिछला वाक्य हटा, फिर लिखा।"),
    ("hi", "वह आया। नया पैर / / लगाया गया।", "वह आया। नया पैर लगाया गया।"),
    ("hi", "वह आया। सवाल आप से नहीं पूछा गया था।", "वह आया। सवाल आप से नहीं पूछा गया था।"),
    # The recogniser's own stop takes back those that were guessed in its sentence.
    ("hi", "वह आया। उसने कहा / मैंने सुना / मैं गया।", "वह आया। उसने कहा मैंने सुना मैं गया।"),
    ("hi", "उसने कहा / / मैं जाऊँगा।", "उसने कहा मैं जाऊँगा।"),
    ("en", "the witness came / / to court / / yesterday.", "The witness came to court yesterday."),
    ("en", "he said / / i came / / late.", "He said I came late."),
    ("hi", "वह आया / नया पैराग्राफ मैं गया।", "वह आया।\n\nमैं गया।"),
    ("hi", "वह घर आया / " * 18 + "मैं गया।", "वह घर आया। " * 18 + "मैं गया।"),
    # A recogniser that punctuates, and one that drifts out of it.
    ("en", "He came / / / / home / / late, I think", "He came home late, I think"),
    ("en", "Then Raju came " * 20 + "/ / home", "Then Raju came " * 20 + "home"),
    ("hi", "वह आया। उसने कहा / / मैं जाऊँगा।", "वह आया। उसने कहा मैं जाऊँगा।"),
    ("hi", "वह आया। मैं गया / / वह बैठा / / मैं लौटा", "वह आया। मैं गया वह बैठा। मैं लौटा।"),
]
cases = pytest.mark.parametrize(("language", "spoken", "written"), CASES, ids=[case[1] for case in CASES])


def commit(session, words):
    session.commit(Commit(tuple(words), Span(words[0].start, words[-1].end), 0))


def live(session, words, next_word=None):
    for word, following in pairwise([*words, next_word]):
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
    stored = live(Session(bundled(language), CaseOptions()), words[:cut], words[cut]).unsaved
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


def test_a_stop_before_a_correction_is_not_taken_back(bundled):
    words = timed("वह आया / / मैं गया / / वह बैठा।")
    session = live(Session(bundled("hi"), CaseOptions()), words[:4])
    session.apply(Correct(revision=session.revisions.latest, start=8, end=11, text="राम"))
    assert finished(live(session, words[4:])).startswith("वह आया। राम गया")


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


@pytest.mark.parametrize(
    ("model", "written"), [("court", "he came home late"), ("small", "He came home. Late.")]
)
def test_no_stop_is_guessed_for_a_bundled_model(home, model, written):
    session = Session(conventions_for("en", "", model=model), CaseOptions())
    assert finished(live(session, timed("he came home / / late"))) == written


def test_a_court_can_change_the_lists(tmp_path):
    (own := tmp_path / "commands" / "hi.toml").parent.mkdir()
    own.write_text("[sentences]\npause = 1", "utf-8")
    session = Session(load_conventions("hi", tmp_path), CaseOptions())
    assert finished(live(session, timed("नाम रमेश / / पेशा खेती"))) == "नाम रमेश। पेशा खेती।"
    own.write_text('[sentences]\nends = "था("', "utf-8")
    with pytest.raises(ScribeError, match=r"hi\.toml has a mistake: a list has a faulty regular expression"):
        load_conventions("hi", tmp_path)
