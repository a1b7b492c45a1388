import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from scribe_live.language.registry import read_data
from scribe_live.scripts import Loanwords, mix_codes, romanise, romanised_languages, same_word, sound_out


@pytest.mark.parametrize(
    ("native", "latin"),
    [
        ("मुझे कल सुबह नौ बजे डॉक्टर के पास जाना है।", "mujhe kal subah nau baje doctor ke paas jaana hai."),
        ("लड़का लड़की समझना बदलकर अदालत सरकार पत्र न", "ladka ladki samajhna badalkar adalat sarkaar patra na"),
        ("मैं नहीं हूँ, वह घर में है", "main nahin hoon, woh ghar mein hai"),
        ("मारा मरा कमाल कमल", "maara mara kamaal kamal"),
        ("पहले लिए गई ज़मानत गवाह संबंध अच्छा ज्ञान", "pehle liye gayi zamanat gawaah sambandh accha gyaan"),
        ("धारा ४२० PW1", "dhaara 420 PW1"),
        ("എനിക്ക് പ്രതിയെ അറിയാം", "enikku prathiye ariyaam"),
        ("ഞാൻ അവന്റെ വീട്ടിൽ പോയില്ല, കോടതി പറഞ്ഞു", "njaan avante veettil poyilla, kodathi paranju"),
        ("അവന്\u200d ബാങ്കിന്റെ കേസിൽ", "avan bankinte case-il"),
        ("ನನಗೆ ಆರೋಪಿ ಗೊತ್ತು, ಅವನು ಕೋರ್ಟಿಗೆ ಬಂದಿಲ್ಲ", "nanage aaropi gottu, avanu courtige bandilla"),
        ("வணக்கம் café", "வணக்கம் café"),
    ],
)
def test_romanised_as_people_write_it(native, latin):
    assert romanise(native) == latin


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.data(), st.sampled_from(["कखगचजटडतनपमयरवशहािीुूेैोौं़्ँः", "അകങചഞടണതനമയറളഴൻൽർാിീുെേൊൗ്ം", "ಅಕಗಚಟತನಮಯವಳಾಿೀುೆೇೊೌ್ಂ"]))
def test_any_string_of_letters_comes_out_in_plain_latin(data, letters):
    assert regex.fullmatch("[a-z]*", sound_out(data.draw(st.text(letters, max_size=12))))


@pytest.mark.parametrize(
    ("native", "mixed"),
    [
        ("डॉक्टर डाक्टर फ़ोन फोन नम्बर नंबर", "doctor doctor phone phone number number"),
        ("डॉक्टरों ने कंपनियों की फ़ाइलें", "doctors ने companies की files"),
        ("ബാങ്കിൽ സ്റ്റേഷനിലേക്ക് കമ്പനിയുടെ", "bank-ൽ station-ലേക്ക് company-യുടെ"),
        ("ಕೋರ್ಟ್\u200cನಲ್ಲಿ ಕೋರ್ಟಿನಲ್ಲಿ ಕೇಸು ಪೊಲೀಸರು", "court-ನಲ್ಲಿ court-ನಲ್ಲಿ case police-ರು"),
    ],
)
def test_loanwords_in_any_spelling_and_inflected(native, mixed):
    assert mix_codes(native) == mixed


def test_native_words_that_look_english_stay():
    native = "बस पास बेल बिल मेल सर कम हाल काल सरकार कारण केसर പാർക്കും കാരണം വാൻ ಹಾಲು ಕಾಲು ಬೇಲಿಗೆ ಕೇಸರಿಗೆ ಬಾರಿಗೆ ಕೋಟಿಗೆ"
    assert mix_codes(native) == native


@pytest.mark.parametrize("language", romanised_languages())
def test_every_listed_spelling_leads_to_its_own_word(language):
    for english, listed in read_data(dict[str, str], language, "loanwords.toml").items():
        assert {mix_codes(spelling) for spelling in listed.split(", ")} == {english}


def test_a_user_adds_and_drops_words():
    own = Loanwords({"bail": "बेल, बैल", "case": "", "doctor": "डागदर"})
    assert mix_codes("बेल केस डागदरों डॉक्टर", own) == "bail केस doctors doctor"


def test_the_same_word_however_it_is_typed():
    def pairs(text):
        return [pair.split(":") for pair in text.split()]

    same = "Doctor:डॉक्टर nahi:नहीं pas:पास adaalat:अदालत pahle:पहले lie:लिए achchha:अच्छा gotthu:ಗೊತ್ತು"
    different = "maara:मरा saat:साठ pata:पत्ता nadi:नहीं main:में kal:kal कल:कल sau:नौ"
    assert all(same_word(one, other) and same_word(other, one) for one, other in pairs(same))
    assert not any(same_word(one, other) for one, other in pairs(different))
