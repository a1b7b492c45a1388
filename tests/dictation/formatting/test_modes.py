import pytest

from dictation.formatting import Term, load_conventions, write
from scribe_live import ScribeError
from tests.dictation.formatting.support import Dictated, words_of

GUIDE = "मुझे कल सुबह नौ बजे डॉक्टर के पास जाना है।"
MIXED = GUIDE.replace("डॉक्टर", "doctor")

CASES = [
    ("transcribe", "hi", GUIDE, "मुझे कल सुबह 9 बजे डॉक्टर के पास जाना है।"),
    ("verbatim", "hi", GUIDE, "मुझे कल सुबह नौ बजे डॉक्टर के पास जाना है"),
    ("translit", "hi", GUIDE, "Mujhe kal subah nau baje doctor ke paas jaana hai."),
    ("translit", "hi", MIXED, "Mujhe kal subah nau baje doctor ke paas jaana hai."),
    ("codemix", "hi", GUIDE, "मुझे कल सुबह 9 बजे doctor के पास जाना है।"),
    ("codemix", "hi", MIXED, "मुझे कल सुबह 9 बजे doctor के पास जाना है।"),
    (
        "verbatim",
        "en",
        "P.W. one paid fifty thousand rupees, full stop.",
        "P W one paid fifty thousand rupees full stop",
    ),
    (
        "verbatim",
        "en",
        '"No," he didn\'t (thirty-six) - scratch that.',
        "No he didn't thirty-six scratch that",
    ),
    ("verbatim", "en", "It was 1.5, not 1,500.", "It was 1.5 not 1,500"),
    ("translate", "hi", "He paid 150000 rupees. Scratch that.", "He paid Rs. 1,50,000/-. Scratch that."),
    (
        "translit",
        "hi",
        "वह आया। पूर्ण विराम धारा चार सौ बीस, क्या? हाँ",
        "Woh aaya. Dhaara chaar sau bees, kya? Haan",
    ),
    ("translit", "hi", "वह आया। वह गया। पिछला वाक्य हटाओ। मैं रुका", "Woh aaya. Main ruka"),
    (
        "translit",
        "hi",
        "वह आया। प्रश्न, क्या हुआ? उत्तर, कुछ नहीं",
        "Woh aaya.\n\nPrashn: Kya hua?\n\nUttar: Kuchh nahin",
    ),
    ("translit", "hi", "वह नई पंक्ति पिछला कमांड वापस", "Woh nayi pankti"),
    ("translit", "hi", "शपथ वाला पैरा डालें", "Saakshi ko shapath dilai gayi."),
    ("translit", "hi", "नौ a.m. पर", "Nau a.m. par"),
    ("translit", "ml", "ഞാൻ പോയില്ല പൂർണ്ണവിരാമം അവൻ വന്നു", "Njaan poyilla. Avan vannu"),
    (
        "codemix",
        "hi",
        "कोर्ट ने सेक्शन चार सौ बीस में कहा पूर्ण विराम पुलिस आई",
        "court ने section 420 में कहा। police आई",
    ),
    ("codemix", "kn", "ಅವನು ಕೋರ್ಟಿಗೆ ಬಂದಿಲ್ಲ", "ಅವನು court-ಗೆ ಬಂದಿಲ್ಲ"),
    ("codemix", "en", "P W one came full stop", "PW1 came."),
]


@pytest.mark.parametrize(("mode", "language", "raw", "written"), CASES)
def test_written_whole_and_word_by_word(home, mode, language, raw, written):
    conventions = load_conventions(language, home, mode=mode)
    assert write(raw, conventions) == written
    dictated = Dictated(conventions)
    for word in words_of(raw):
        dictated.commit([word])
    assert dictated.text == written


def test_a_term_keeps_its_listed_spelling(home):
    terms = [Term("Rameshwar", ("रामेश्वर",)), Term("सिटी हॉल")]
    raw = "रामेश्वर सिटी हॉल के गेट पर"
    assert write(raw, load_conventions("hi", home, mode="codemix"), terms) == "Rameshwar सिटी हॉल के gate पर"
    assert (
        write(raw, load_conventions("hi", home, mode="translit"), terms) == "Rameshwar city hall ke gate par"
    )


def test_loanwords_from_the_home_folder_and_a_style(home):
    home.mkdir()
    (home / "style.toml").write_text('[loanwords]\nbail = "बेल"\n', "utf-8-sig")
    conventions = load_conventions("hi", home, '[loanwords]\ncourt = ""', "codemix")
    assert write("कोर्ट से बेल का ऑर्डर", conventions) == "कोर्ट से bail का order"


@pytest.mark.parametrize("entry", ['"bus stand" = "बस स्टैंड"', '"बेल" = "bail"', 'bail = "bel"'])
def test_a_faulty_loanword_is_named(home, entry):
    with pytest.raises(ScribeError, match=r"loanword .* must be"):
        load_conventions("hi", home, f"[loanwords]\n{entry}", "codemix")


@pytest.mark.parametrize("mode", ["translit", "codemix"])
def test_a_language_with_no_table_is_refused(home, mode):
    with pytest.raises(ScribeError, match="hi, kn, ml"):
        load_conventions("ta", home, mode=mode)
