"""The built-in judge, kind by kind. A case is "reference | hypothesis", and perhaps "| language"."""

import jiwer
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scribe_live import ScribeError, Vocabulary
from scribe_live.meaning import METRICS, Pair, RuleJudge

JUDGE = RuleJudge()


def judged(case, judge=JUDGE):
    (verdict,) = judge.judge([Pair(*(part.strip() for part in case.split("|")))])
    return verdict


def cases(text):
    return [line.strip() for line in text.strip().splitlines()]


NUMBERS = """
    कुल पांच सौ रुपये | कुल 500 रुपये
    कुल ५०० रुपये | कुल पाँच सौ रुपए
    पांच सौ | ५००
    उसने डेढ़ लाख रुपये दिए | उसने ₹1,50,000 दिए
    डेढ़ हज़ार लोग | पंद्रह सौ लोग
    दो लोग आए | 2 लोग आए
    साढ़े दस बजे आना | 10:30 बजे आना
    पौने पांच बजे | 4:45 बजे
    नौ बजे आना | 9:00 बजे आना
    उन्नीस फरवरी दो हजार दस को | 19.02.2010 को
    15 अगस्त 1947 को | पंद्रह अगस्त उन्नीस सौ सैंतालीस को
    वह पांचवीं कक्षा में है | वह 5वीं कक्षा में है
    धारा तीन सौ दो | धारा 302
    बारह प्रतिशत ब्याज | 12% ब्याज
    एक दशमलव पांच किलो | 1.5 किलो
    मेरा नंबर नौ आठ सात छह पांच चार तीन दो एक शून्य है | मेरा नंबर 9876543210 है
    അഞ്ഞൂറ് രൂപ നൽകി | 500 രൂപ നൽകി
    ആകെ ₹25,000 നൽകി | ആകെ ഇരുപത്തയ്യായിരം രൂപ നൽകി
    രണ്ടായിരത്തി പത്തിൽ വന്നു | 2010-ൽ വന്നു
    അഞ്ചുമണിക്ക് വന്നു | 5 മണിക്ക് വന്നു
    ഒരു വർഷം തടവ് | 1 വർഷം തടവ്
    ഒന്നാം പ്രതി | 1-ാം പ്രതി
    പത്തൊൻപതാം നൂറ്റാണ്ട് | പത്തൊമ്പതാം നൂറ്റാണ്ട്
    രണ്ടായിരത്തി പത്ത് ഫെബ്രുവരി പത്തൊമ്പതിന് | 19.02.2010-ന്
    ಐನೂರು ರೂಪಾಯಿ ಕೊಟ್ಟರು | ೫೦೦ ರೂಪಾಯಿ ಕೊಟ್ಟರು
    ಇಪ್ಪತ್ತೈದು ಜನ ಬಂದರು | 25 ಜನ ಬಂದರು
    ಎರಡು ಸಾವಿರದ ಹತ್ತರಲ್ಲಿ | 2010ರಲ್ಲಿ
    ಮೂರನೇ ಸಾಕ್ಷಿ | 3ನೇ ಸಾಕ್ಷಿ
    ஐநூறு ரூபாய் | 500 ரூபாய்
    He paid Rs. 50,000/- today. | he paid fifty thousand rupees today
    He paid one lakh, fifty thousand rupees. | He paid ₹1.5 lakh.
    It cost $5.50 in the 1990s. | It cost five dollars and fifty cents in the nineteen nineties.
    after World War II | after world war two
    It cost $25. | It cost twenty-five dollars.
    a depth of 1.5 cm | a depth of one point five centimetres
    a depth of 1.50 cm | a depth of one and a half cm
    It weighs 5kg. | It weighs five kilograms.
    It was -5 outside. | It was minus five outside.
    He took 3/4 of it. | He took three fourths of it.
    about 10-15 people | about ten to fifteen people
    Call at 3pm. | Call at three p.m.
    Call at 15:30. | Call at three thirty pm.
    Call at 6:30. | Call at half past six.
    Call at 4:45 pm. | Call at a quarter to five in the afternoon.
    Call at 10.30. | Call at ten thirty.
    Call at 3:00. | Call at three o'clock.
    on 19.02.2010 | on the nineteenth of February two thousand and ten
    on 19/02/10 | on February nineteen twenty ten
    on 2023-05-02 | on second may twenty twenty three
    on 02/19/2010 | on 19 Feb 2010
    on 19.02.2010 | on nineteen two two thousand ten
    on March 5th, 2020 | on the fifth of March 2020
    on 5 May | on May fifth
    in February 1999 | in Feb. nineteen ninety-nine
    on 5 जनवरी 2020 | on 5 January 2020
    account 9876543210 | account nine eight seven six five four three two one zero
    call 98765 43210 now | call 9876543210 now
    cheque 004512 | cheque double zero four five one two
    under Section 498A IPC | under section four ninety eight A I.P.C.
    Section 302 applies. | Section three not two applies.
    PW1 came to room No. 5. | PW one came to room number five.
    the 21st witness | the twenty-first witness
    interest at 12% | interest at twelve per cent
"""
SCRIPTS = """
    मुझे doctor के पास जाना है | मुझे डॉक्टर के पास जाना है
    वह हॉस्पिटल में है | वह hospital में है
    bus स्टैंड पर police आई | बस stand पर पुलिस आई
    उसने chargesheet दाखिल की | उसने चार्ज शीट दाखिल की
    उसने FIR लिखाई | उसने एफआईआर लिखाई
    यह elevator खराब है | यह एलिवेटर खराब है
    glass में cake है | ग्लास में केक है
    नया calendar लाओ | नया कैलेंडर लाओ
    रमेश दिल्ली गया | Ramesh Delhi गया
    कमला और कृष्ण मुंबई में हैं | Kamala और Krishna Mumbai में हैं
    मुझे कल सुबह 9 बजे डॉक्टर के पास जाना है। | Mujhe kal subah nau baje doctor ke paas jaana hai.
    Mujhe kal subah nau baje doctor ke paas jaana hai. | मुझे कल सुबह नौ बजे डॉक्टर के पास जाना है
    मैंने उसे नहीं देखा | maine use nahi dekha
    उसने 500 रुपये दिए | usne paanch sau rupaye diye
    woh nahin aaya | wo nahi aaya | hi
    ഞാൻ ഡോക്ടറെ കണ്ടു | njan doctor-എ kandu
    അവൻ ഓഫീസിൽ പോയി | അവൻ office-ൽ പോയി
    പോലീസ് വന്നു | police വന്നു
    രാജൻ പാലക്കാട് പോയി | Rajan Palakkad പോയി
    ഞാൻ കണ്ടില്ല | njaan kandilla
    ನಾನು ಡಾಕ್ಟರ್ ಹತ್ತಿರ ಹೋದೆ | ನಾನು doctor ಹತ್ತಿರ ಹೋದೆ
    ನಾನು ಬೆಂಗಳೂರಿಗೆ ಹೋಗಲಿಲ್ಲ | naanu bengalurige hogalilla
    அவர் டாக்டர் | அவர் doctor
"""
SPELLINGS = """
    मैं ठीक हूँ | मैं ठीक हूं
    ज़रूर आइए | जरूर आइये
    वे चले गये | वे चले गए
    नयी हिन्दी किताब | नई हिंदी किताब
    उस में सम्बन्ध नही है | उसमें संबंध नहीं है
    ഇന്ന് അല്ലെങ്കിൽ നാളെയാകട്ടെ | ഇന്നല്ലെങ്കിൽ നാളെ ആകട്ടെ
    പണം ഇല്ല | പണമില്ല
    വർഗീയസംഘർഷങ്ങൾ | വർഗ്ഗീയ സംഘർഷങ്ങള്
    ಮಳೆ ಕಾಲ | ಮಳೆಗಾಲ
    I did not see the colour. | I didn't see the color.
    He can't come, and he's sorry. | He cannot come and he is sorry.
    Dr. Rao organised the cross-examination. | Doctor Rao organized the cross examination
    The F.I.R. was filed. | the F I R was filed
    The witness, however, agreed. | the witness however agreed
    No, I did not go. | no i did not go
    Hello, how are you? | hello how are you
    Did Mr. Rao come? | Did Mr. Rao come.
    How many came? | how many came
    क्या आप ठीक हैं | क्या आप ठीक हैं?
    वह कहाँ गया? | वह कहां गया
    അവൻ വന്നോ? | അവൻ വന്നോ
    ಅವನು ಬಂದನಾ? | ಅವನು ಬಂದನಾ
"""


@pytest.mark.parametrize("case", cases(NUMBERS) + cases(SCRIPTS) + cases(SPELLINGS))
def test_the_same_thing_in_another_form_is_forgiven(case):
    verdict = judged(case)
    assert [getattr(verdict, metric) for metric in METRICS] == [0, 0, 1, 1], verdict.reasons
    assert not verdict.review


CHANGED_VALUES = """
    a depth of 1.5 cm | a depth of 15 cm
    a depth of one point five cm | a depth of fifteen cm
    a depth of 1.5 cm | a depth of one five cm
    गहराई 1.5 सेमी | गहराई पंद्रह सेमी
    डेढ़ किलो | १५ किलो
    ഒന്നര കിലോ | 15 കിലോ
    ೧.೫ ಕಿಲೋ | ಹದಿನೈದು ಕಿಲೋ
    sections 3,4 apply | sections 34 apply
    sections 3 4 apply | sections 34 apply
    cheque 004512 | cheque 4512
    Section 1.10 applies | Section 1.1 applies
    Section 498A applies | Section 498 applies
    He paid five hundred. | He paid five hundred thousand.
    He paid twenty five. | He paid five twenty.
    He paid ₹500. | He paid $500.
    He paid 500 two times. | He paid 502 times.
    He stayed two three days. | He stayed 23 days.
    दस पंद्रह लोग | 1015 लोग
    Come at 3 pm. | Come at 3 am.
    Come at half past six. | Come at 5:30.
    He got 5 years. | He got five months.
    Give 5 mg. | Give 5 mcg.
    It was -5 outside. | It was 5 outside.
    He took 1/2 of it. | He took 1.2 of it.
    on 02.05.2023 | on the fifth of February 2023
    on 19.02.2010 | on 19 March 2010
    PW1 came. | DW1 came.
    साठ रुपये | सात रुपये
    60 रुपये | saat rupaye
    അഞ്ഞൂറ് രൂപ | 5000 രൂപ
    ಐವತ್ತು ಜನ | ಐದು ಜನ
"""


@pytest.mark.parametrize("case", cases(CHANGED_VALUES))
def test_a_changed_value_is_never_forgiven(case):
    verdict = judged(case)
    assert verdict.judged_wer > 0 and verdict.judged_cer > 0
    assert verdict.intent == 0 and "number" in verdict.reasons["intent"]
    assert verdict.entity_score != 1 and verdict.review


NEGATIONS = """
    I did see the accused. | I did not see the accused.
    I can't come. | I can come.
    The order is legal. | The order is illegal.
    He was happy. | He was unhappy.
    He was not able to say. | He was notable to say.
    It is a non-bailable offence. | It is a bailable offence.
    It is not valid. | It is not invalid.
    I did not see him. | I did not not see him.
    मैं जाऊंगा | मैं नहीं जाऊंगा
    उसने रकम न दी | उसने रकम नदी
    उसने रकम न दी | usne rakam nadi
    वह नहीं गया | वहीं गया
    मैंने उसे देखा | maine use nahi dekha
    ഞാൻ പ്രതിയെ കണ്ടില്ല | ഞാൻ പ്രതിയെ കണ്ടു
    ನಾನು ನೋಡಿದೆ | ನಾನು ನೋಡಲಿಲ್ಲ
    அவர் வந்தார் | அவர் வரவில்லை
"""
QUESTIONS = """
    He signed the deed. | He signed the deed?
    he signed the deed | he signed the deed?
    He signed the deed? | He signed the deed.
    What he said is true. | What he said is true?
    He is guilty | Is he guilty
    He left. Did she stay? | He left? Did she stay.
    He left. She stayed? | He left? She stayed.
    वह घर गया। | वह घर गया?
    वह घर गया | क्या वह घर गया
    राम आया | क्या राम आया
    मुझे पता है वह कहां है। | मुझे पता है वह कहां है?
    Ravi signed it | Did Ravi sign it
    അവൻ വന്നു. | അവൻ വന്നു?
    അത് ശരിയാണ് | അത് ശരിയാണോ
    ಅವನು ಬಂದನು. | ಅವನು ಬಂದನು?
"""


@pytest.mark.parametrize(
    ("case", "word"),
    [(case, "negation") for case in cases(NEGATIONS)] + [(case, "question") for case in cases(QUESTIONS)],
)
def test_a_changed_negation_or_a_new_question_fails_intent(case, word):
    verdict = judged(case)
    assert (verdict.intent, verdict.review) == (0, True)
    assert word in verdict.reasons["intent"]


UNKNOWN_NAMES = """
    राम ने श्याम को मारा | मोहन ने श्याम को मारा
    राम ने श्याम को मारा | श्याम ने राम को मारा
    कमल आया | Kamala आया
    kamal आया | कोमल आया
    uske saath gaya | uske 60 gaya | hi
    रमेश आया | Rajesh आया
    उसने मारा | उसने मरा
    वह मरा | woh maara
    दिन भर | दीन भर
    രാജൻ വന്നു | രാമൻ വന്നു
    ರಮೇಶ್ ಬಂದನು | ಸುರೇಶ್ ಬಂದನು
    ರಾಮ ಅಲ್ಲಿ ಇದ್ದನು | ರಾಮು ಅಲ್ಲಿದ್ದನು
    Ravi hit Mohan. | Mohan hit Ravi.
    PW1 saw PW2. | PW2 saw PW1.
    He gave 5 to her and 10 to me. | He gave 10 to her and 5 to me.
    ravi hit mohan | ravi hit sohan
    He went to Delhi. | He went to New Delhi.
    Mr. Rao came. | Mrs. Rao came.
    Come tomorrow. | Come today.
"""
UNKNOWN_WORDS = """
    Bail is granted. | Bail is given.
    He is not guilty. | He is not guilty, guilty.
    my great great grandfather | my great grandfather
    He hit her. | She hit him.
    It is not legal. | It is illegal.
    He did not say that she went. | He did say that she did not go.
    He will re-sign it. | He will resign it.
    No, money was paid. | No money was paid.
    रोको मत, जाने दो | रोको, मत जाने दो
    sections twenty, five | sections twenty five
    He signed the deed? | he signed the deed
    वह कभी नहीं आता | वह कभी कभी नहीं आता
    दूसरा आया | दूसरी आया
    यह amoral है | यह मोरल है
    उसका card गया | उसका कार्ट गया
    उसे बेल मिली | उसे bill मिली
    वह देखते हैं | woh dekhta hain
    അവൻ കൊടുത്തു | അവന് കൊടുത്തു
    അവൻ ഒരു വീട് വാങ്ങി | അവന് ഒരു വീട് വാങ്ങി
    He took a dozen. | He took 12.
    அவர்கள் வந்தார்கள் | அவுங்க வந்தார்கள்
"""


@pytest.mark.parametrize("case", cases(UNKNOWN_NAMES) + cases(UNKNOWN_WORDS))
def test_what_the_rules_cannot_classify_is_null_and_goes_to_review(case):
    verdict = judged(case)
    assert (verdict.intent, verdict.review) == (None, True), verdict.reasons
    assert "cannot tell" in verdict.reasons["intent"]
    if case in cases(UNKNOWN_NAMES):
        assert verdict.entity_score is None and verdict.judged_wer > 0


@pytest.mark.parametrize(
    ("case", "share"),
    [
        ("Call John at 3pm | Call at 3pm", 0.5),
        ("Transfer ₹5,000 to acc 9876543210 | Transfer ₹5,000 to acc 9876543220", 0.5),
        ("Transfer 5000 to 9876543210 | Transfer 5000 to 9876543220", 0.5),
        ("Hello, how are you? | Hello, who are you?", 1),
        ("Priya called at 3pm | Maya called at 3pm", 0.5),
        ("Escort the Kumars to Pune | Escort the Kumars to Patna", 0.5),
        (
            "Meet Dr. K. V. Rao in New Delhi on Monday at 5 | meet dr k v rao in new delhi on sunday at five",
            0.75,
        ),
        ("Send Ravi Kumar 20 boxes | Send Ravi 20 boxes", 0.5),
        ("The affidavit cites Section 302 IPC | The affidavit cites Article 302 IPC", 2 / 3),
        ("One of them saw Asha | Some of them saw Asha", 1),
        ("सोमवार को 500 रुपये दिए | सोमवार को 600 रुपये दिए", 0.5),
        ("उसने 500 रुपये दिए | उसने 500 रुपये नहीं दिए", 1),
        ("Call John at 3pm | ", 0),
    ],
)
def test_entities_are_found_by_type_vocabulary_and_capitals(case, share):
    verdict = judged(case)
    assert verdict.entity_score == pytest.approx(share), verdict.entities
    assert verdict.intent != 1


def test_a_vocabulary_makes_a_hindi_name_an_entity():
    judge = RuleJudge(Vocabulary.from_terms(["राम", "श्याम"]))
    verdict = judged("राम ने श्याम को मारा | मोहन ने श्याम को मारा", judge)
    assert verdict.entity_score == 0.5 and "राम" in verdict.reasons["entity_score"]
    assert verdict.judge == judge.info.hash != JUDGE.info.hash


@pytest.mark.parametrize(
    ("case", "wer"),
    [
        ("नहीं | नहीं नहीं नहीं नहीं", 1),
        ("हाँ | हां हां", 1),
        ("Thank you. | " + "Thank you. " * 300, 1),
        ("I did not pay 500. | I did not pay 500. I did not pay 500.", 1),
        ("he went to the market | he went to the the market", 0.2),
        ("he went to the market | he went to um the market", 0.2),
        ("ശരി | ശരി ശരി ശരി", 1),
    ],
    ids=range(7),
)
def test_an_echo_counts_but_never_past_one(case, wer):
    verdict = judged(case)
    assert (verdict.judged_wer, verdict.intent, verdict.entity_score) == (wer, 1, 1)
    assert 0 < verdict.judged_cer <= 1


def test_only_the_wrong_words_are_counted():
    verdict = judged("मुझे कल सुबह नौ बजे doctor के पास जाना है | मुझे आज सुबह 9 बजे डॉक्टर के पास जाना है।")
    assert verdict.judged_wer == 0.1
    assert [(each.reference, each.forgiven) for each in verdict.differences] == [
        ("कल", False),
        ("नौ", True),
        ("doctor", True),
    ]
    assert judged("वह घर गया | woh ghar gayi").judged_cer == 1 / 9


def test_one_change_is_found_in_a_long_text():
    said = " ".join(f"गवाह ने कहा कि उसने {number} रुपये दिए।" for number in range(100, 140))
    for heard in (said, said.replace("गवाह ने कहा कि उसने", "gawah ne kaha ki usne").replace("दिए", "diye")):
        verdict = judged(f"{said} | {heard.replace('125', '152')}")
        assert (verdict.intent, verdict.recount.word_errors, verdict.entity_score) == (0, 1, 39 / 40)


def test_the_judge_calls_itself_rules_and_refuses_an_empty_reference():
    assert JUDGE.info.kind == "rules" and "LLM" not in JUDGE.info.name and JUDGE.info.cannot_see
    with pytest.raises(ScribeError, match="reference is empty"):
        judged(" | words")


WORDS = "no not one five twenty 5 1.5 15 Rs. ₹ % May Ravi pm ? . , - नहीं दो सौ बजे राम nau ഇല്ല ഒരു ಐದು \u200d ्"
TEXTS = st.lists(st.sampled_from(WORDS.split()), max_size=7).map(" ".join)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(TEXTS, TEXTS)
def test_any_pair_gets_a_verdict_no_worse_than_the_plain_rates(said, heard):
    same, other = JUDGE.judge([Pair(f"he {said}", f"he {said}"), Pair(f"he {said}", heard)])
    assert [getattr(same, metric) for metric in METRICS] == [0, 0, 1, 1]
    plain = [rate(f"he {said}".strip(), heard) for rate in (jiwer.wer, jiwer.cer)]
    assert 0 < other.judged_wer <= min(1, plain[0]) and 0 < other.judged_cer <= min(1, plain[1])
    assert other.intent != 1 and all(other.reasons[metric] for metric in METRICS)


@pytest.mark.parametrize(
    ("said", "heard", "intent"),
    [
        ("Maine paise nahin diye.", "Maine paise diye.", 0),
        ("Avan vannilla", "Avan vannu", 0),
        ("paanch sau rupaye", "500 rupaye", 1),
        ("मुझे फाइव हंड्रेड रुपये चाहिए", "मुझे 500 रुपये चाहिए", 1),
        ("मुझे फिफ्टीन रुपये चाहिए", "मुझे 50 रुपये चाहिए", 0),
        ("तीसरी मंज़िल", "3री मंजिल", 1),
        ("Pay 5k", "Pay 5,000", 1),
        ("അവൻ പോയി", "അവൻ പോയോ", 0),
        ("ಊಟ ಆಯ್ತು", "ಊಟ ಆಯ್ತಾ", 0),
        ("तुम आओगे", "तुम आओगे क्या", 0),
        ("मैं ठीक हूँ", "मैं ठीक हूँ हूं हूं", 1),
    ],
)
def test_rows_that_name_no_language(said, heard, intent):
    (verdict,) = RuleJudge().judge([Pair(said, heard)])
    assert verdict.intent == intent


@pytest.mark.parametrize(
    ("said", "heard", "intent"),
    [
        ("Bail is granted.", "Bail is refused.", 0),
        ("वादी ने पैसे दिए", "प्रतिवादी ने पैसे दिए", 0),
        ("ಅರ್ಜಿಯನ್ನು ಪುರಸ್ಕರಿಸಲಾಗಿದೆ", "ಅರ್ಜಿಯನ್ನು ತಿರಸ್ಕರಿಸಲಾಗಿದೆ", 0),
        ("प्रतिवादी ने कहा", "प्रति वादी ने कहा", None),
        # a listed name
        ("रमेश ने पैसे दिए", "दिनकर ने पैसे दिए", 0),
        ("ಮಂಜುನಾಥ ಬಂದರು", "ಶಿವಣ್ಣ ಬಂದರು", 0),
        ("ಮಂಜುನಾಥ ಬಂದರು", "ಮಂಜುನಾಥರು ಬಂದರು", None),
        ("he filed an affidavit", "he filed an oath", None),
        # a spelling that sounds the same, and some that only look as if they did
        ("विशेष परीक्षा की ज़रूरत है", "विशेश परिक्षा की जरुरत है", 1),
        ("कृपया वकील को बुलाओ", "क्रिपया वकिल को बुलाओ", 1),
        ("ಸಂಬಂಧಿಸಿದ ವಿಷಯ ಹೇಳಿದರು", "ಸಂಬಂದಿಸಿದ ವಿಶಯ ಹೇಳಿದರು", 1),
        ("वह पिटा", "वह पीटा", None),
        ("वह घसिटता रहा", "वह घसीटता रहा", None),
        ("उसने सुना", "उसने सूना", None),
        ("ಆಧರಿಸಿ ಹೇಳಿದರು", "ಆದರಿಸಿ ಹೇಳಿದರು", None),
        ("ಧನವನ್ನು ಕದ್ದನು", "ದನವನ್ನು ಕದ್ದನು", None),
    ],
)
def test_opposites_listed_names_and_sounds_decide_a_row(said, heard, intent):
    judge = RuleJudge(["legal", Vocabulary.from_terms(["रमेश", "ಮಂಜುನಾಥ"])])
    assert next(judge.judge([Pair(said, heard)])).intent == intent
