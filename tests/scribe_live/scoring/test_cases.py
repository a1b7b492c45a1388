"""The published cases, and more of each kind. All are model-written and model-labelled."""

import json
from pathlib import Path

import pytest

from scribe_live import LiveScorer, ScribeError, Vocabulary, score

CASES = [json.loads(line) for line in Path(__file__).with_name("cases.jsonl").read_text("utf-8").splitlines()]


def pairs(table):
    """Each line of a table is `one | other`, and is tried both ways round."""
    found = [tuple(side.strip() for side in line.split(" | ")) for line in table.strip().splitlines()]
    return found + [(other, one) for one, other in found]


def counts(reference, hypothesis, **options):
    return {name: count for name, count in score(reference, hypothesis, **options).errors.items() if count}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_published_case(case):
    found = counts(case["text"], case["pred_text"], language=case["language"])
    assert (
        bool(found)
        if case["errors"] == "some"
        else found == ({} if case["errors"] == "none" else case["errors"])
    )
    if "critical" in case:
        assert bool(score(case["text"], case["pred_text"], case["language"]).critical) == case["critical"]


JOINS = """
അവൾ ആണ് | അവളാണ്
അവർ എല്ലാം | അവരെല്ലാം
കാർ ഓടിച്ചു | കാറോടിച്ചു
വീട്ടിൽ ഉണ്ട് | വീട്ടിലുണ്ട്
കൺ ഉണ്ട് | കണുണ്ട്
മരം ആണ് | മരമാണ്
വന്നു എന്ന് | വന്നെന്ന്
വന്നു എന്ന് | വന്നുവെന്ന്
കുട്ടി ആണ് | കുട്ടിയാണ്
തിരു ഓണം | തിരുവോണം
ഇല്ല എന്ന് | ഇല്ലെന്ന്
പോയി ഇല്ല | പോയില്ല
പണി പുര | പണിപ്പുര
തീ കനൽ | തീക്കനൽ
വാഴ കുല | വാഴക്കുല
പ്രധാന മന്ത്രി | പ്രധാനമന്ത്രി
വെടി വെച്ച് കൊന്നു | വെടിവെച്ചുകൊന്നു
അവൻ അവിടെ ഇല്ല | അവനവിടെയില്ല
പണം ഇല്ല എന്ന് | പണമില്ലെന്ന്
അവന്‍ അല്ല | അവനല്ല
ജാമ്യം ഇല്ല | ജാമ്യമില്ല
അത് സുപ്രീം കോടതി ആണ് | അത് സുപ്രീം കോടതിയാണ്
സുപ്രീം കോടതി വിധി | സുപ്രീംകോടതി വിധി
ಊರು ಊರು | ಊರೂರು
ಮಾತು ಇಲ್ಲ | ಮಾತಿಲ್ಲ
ಹಣ ಇಲ್ಲ | ಹಣವಿಲ್ಲ
ಗುರು ಅನ್ನು | ಗುರುವನ್ನು
ಕೈ ಅಲ್ಲಿ | ಕೈಯಲ್ಲಿ
ನನಗೆ ಇಲ್ಲ | ನನಗಿಲ್ಲ
ಅಲ್ಲಿ ಇದೆ | ಅಲ್ಲಿದೆ
ಬೆಟ್ಟ ತಾವರೆ | ಬೆಟ್ಟದಾವರೆ
ಹೂ ಪುಟ್ಟಿ | ಹೂಬುಟ್ಟಿ
ಹೊಸ ಕನ್ನಡ | ಹೊಸಗನ್ನಡ
ದೇವ ಆಲಯ | ದೇವಾಲಯ
ಸೂರ್ಯ ಉದಯ | ಸೂರ್ಯೋದಯ
ಅವನು ಅಲ್ಲಿ ಇಲ್ಲ | ಅವನಲ್ಲಿಲ್ಲ
ಪ್ರಮಾಣ ಪತ್ರ | ಪ್ರಮಾಣಪತ್ರ
उस ने कहा | उसने कहा
मुझ को | मुझको
इन से | इनसे
राम ने | रामने
जाऊँ गा | जाऊँगा
करें गे | करेंगे
आए गी | आएगी
दूध वाला | दूधवाला
जा कर | जाकर
गांधी जी | गांधीजी
दूध वाले ने | दूधवालेने
घटना स्थल पर | घटनास्थल पर
शपथ पत्र | शपथपत्र
जिस के लिए | जिसकेलिए
तू ने | तूने
श्री राम | श्रीराम
കൺ ഇല്ല | കണ്ണില്ല
500 രൂപ ആണ് | 500 രൂപയാണ്
ಕಣ್ ಪನಿ | ಕಣ್ಬನಿ
"""


@pytest.mark.parametrize(("reference", "hypothesis"), pairs(JOINS))
def test_a_join_by_the_rules_is_forgiven(reference, hypothesis):
    result = score(reference, hypothesis)
    assert (result.wer_s, result.sandhi, result.critical) == (0, 1, [])


NOT_CRITICAL = """
He can not go | He cannot go
I did not go | I didn't go
the rapist | therapist
in to the room | into the room
a part of it | apart of it
I went to the shop | I went into the shop
May I go | Can I go
from 8.30 to 9 | from 8:30 to 9
two hundred and five | two hundred five
302 IPC | 302 Indian Penal Code
under Section 5 | in Section 5
he filed an affidavit | he filed an application
सर कार | सरकार
आ ने दो | आने दो
नाम दार | नामदार
कम ल | कमल
रो की | रोकी
बा की | बाकी
One of them | 1 of them
पैसे दे दो | पैसे दे 2
for two three days | for 23 days
हल का | हलका
वह नहीं आया | वह नही आया
അവൻ പറഞ്ഞു | അവറഞ്ഞു
പണം കൊടുത്തു | പണമെടുത്തു
അവൻ കണ്ടില്ല | അവൻ കേട്ടില്ല
ഈ ജില്ലയിൽ | ഈ നാട്ടിൽ
നല്ല ആൾ | പഴയ ആൾ
എല്ലാവരും വന്നു | അവർ വന്നു
ಮಳೆ ಕಾಲ | ಮಳೆಬಾಲ
ಮನೆ ಬಂತು | ಮನೆಂತು
ಮನೆಯಲ್ಲಿ ಇದ್ದೆ | ಮನೆಗೆ ಇದ್ದೆ
ಈ ಜಿಲ್ಲೆ | ಈ ಊರು
ಎಲ್ಲರೂ ಬಂದರು | ಅವರು ಬಂದರು
அவன் இல்லை | அவனில்லை
Anita came | Nita came
Irfan came | fan came
अशोक आया | शोक आया
अजय आया | जय आया
प्रतिवादी आया | प्रति वादी आया
അജിത വന്നു | ജിത വന്നു
ಅನಿತಾ ಬಂದಳು | ನಿತಾ ಬಂದಳು
ಕಲ್ಲಪ್ಪ ಬಂದನು | ಕಳ್ಳಪ್ಪ ಬಂದನು
ಅಬ್ದುಲ್ಲ ಬಂದನು | ಅಬ್ದಲ್ಲಹ ಬಂದನು
ಜಿಲ್ಲಾ ಕಚೇರಿ | ಜಿಲಾ ಕಚೇರಿ
ಮನೆಯಲ್ಲಿದ್ದರು | ಮನೆಯಲ್ಲಇದ್ದರು
the appeal is dismissed | the appeal is rejected
the accused came | the cues came
between 5 and 10 men | between 5 to 10 men
paid 500 to PW1 | paid 500 PW1
"""


@pytest.mark.parametrize(("reference", "hypothesis"), pairs(NOT_CRITICAL))
def test_an_error_that_keeps_numbers_and_negations_is_not_critical(reference, hypothesis):
    result = score(reference, hypothesis)
    assert (result.wer_s > 0, result.sandhi, result.critical) == (True, 0, [])


IN_WORDS = """
a fine of 500 | a fine of five hundred
a fine of Rs. 1,50,000/- | a fine of rupees one lakh fifty thousand
on 19.02.2010 | on nineteenth February two thousand ten
on 03.05.2023 | on third May twenty twenty three
at 10:30 p.m. he left | at ten thirty p m he left
under Section 498A | under section four ninety eight A
under Section 302 | under section three not two
PW1 came | P W one came
the 2nd accused | the second accused
धारा 302 | धारा तीन सौ दो
1,50,000 रुपये | डेढ़ लाख रुपये
500 രൂപ | അഞ്ഞൂറ് രൂപ
5,000 ರೂಪಾಯಿ | ಐದು ಸಾವಿರ ರೂಪಾಯಿ
Rs. 50,000/- was paid | Rupees fifty thousand was paid
He paid Rs. 50,000/-. | He paid fifty thousand rupees.
Rs. 1,50,000/- | one and half lakh rupees
on 02.05.2021 he | on the second day of May 2021 he
at 10:30 p.m. he | at ten thirty p.m. he
under Sections 302 and 34 IPC | under sections three hundred and two and thirty four IPC
Sections 323, 324 and 506 | sections three twenty three, three twenty four and five oh six
O.S. No. 199/2000 | O S number one ninety nine of two thousand
12% interest | twelve per cent interest
for 2 years | for two years
500 रुपये दिए | पाँच सौ रुपये दिए
19.02.2010 को | उन्नीस फरवरी दो हज़ार दस को
19.02.2010-ൽ വന്നു | പത്തൊമ്പത് ഫെബ്രുവരി രണ്ടായിരത്തി പത്തിൽ വന്നു
302-ാം വകുപ്പ് | മുന്നൂറ്റി രണ്ടാം വകുപ്പ്
500 രൂപ നൽകി | അഞ്ഞൂറുരൂപ നൽകി
ಕಲಂ 307ರ ಅಡಿಯಲ್ಲಿ | ಕಲಂ ಮುನ್ನೂರ ಏಳರ ಅಡಿಯಲ್ಲಿ
"""


@pytest.mark.parametrize(("figures", "words"), [line.split(" | ") for line in IN_WORDS.strip().splitlines()])
def test_figures_for_words_are_no_error_and_words_for_figures_are_a_mild_one(figures, words):
    written, unwritten = score(words, figures), score(figures, words)
    assert (written.wer_s, written.critical, written.correction_seconds) == (0, [], 0)
    assert (unwritten.wer_s > 0, unwritten.critical) == (True, [])


def test_a_long_list_of_sums_in_words_is_forgiven_but_for_the_one_that_differs():
    words, figures = ["fifty thousand rupees,"] * 60, ["Rs. 50,000/-,"] * 60
    figures[31] = "Rs. 15,000/-,"
    result = score(" ".join(words), " ".join(figures))
    assert (sum(result.errors.values()), [error.heard for error in result.critical]) == (3, ["Rs. 15,000/-"])


SAME = """
on the 2nd day of May 2021 | on 02.05.2021
on March the 3rd, 2005 | on 3/Mar/2005
on 2010/02/19 | on 19.02.2010
1 जनवरी सन् 2020 से | 01.01.2020 से
2010ರ ಫೆಬ್ರವರಿ 19ರಂದು | 19.02.2010ರಂದು
रात 10.30 बजे | रात 10:30 बजे
1 lakh 50,000 rupees | Rs. 1,50,000/-
10 rupees and 50 paise | Rs. 10.50
Re. 1/- each | ₹1 each
a sum of 1,500.00 | a sum of 1500
Section 13, sub-section (1), clause (d) | Section 13(1)(d)
धारा 13 उपधारा 1 | धारा 13(1)
अ.सा.-1 ने | PW1 ने
ನಿ.ಪಿ.1 ಇದೆ | Ex.P1 ಇದೆ
കോ\u200bട\u200bതി | കോടതി
on 19.02.2010 he | on 19-2-2010 he
on 19.02.2010 he | on 19th February, 2010 he
on 19.02.2010 he | on February 19, 2010 he
on 19.02.2010. | on 2010-02-19.
on 19.02.2010 | on 19-Feb-2010
on 3rd May he | on May 3 he
दिनांक 19.02.2010 को | दिनांक १९ फ़रवरी २०१० को
2010 ഫെബ്രുവരി 19 ന് | 19.02.2010-ന്
ದಿನಾಂಕ ೧೯/೦೨/೨೦೧೦ | ದಿನಾಂಕ 19.02.2010
at 09:30 he | at 9:30 he
at 10:30 p.m. he | at 10.30 PM he
He left at 10:30 p.m. | He left at 10:30 pm.
at 10 a.m. PW1 came | at 10:00 AM PW1 came
Rs. 1,50,000/- was paid | Rs.150,000 was paid
He paid Rs. 1,50,000/-. | He paid 150000 rupees.
Rs. 1,50,000/- | INR 1.5 lakh
Rs. 2,05,00,000/- | Rs 2 crore 5 lakh
Rs. 500.00 | ₹ 500
Rs500 | Rs. 500
under Section 138, 5,000 rupees | under Section 138, Rs. 5,000/-
Rs. 500.50 | ₹500.5
1,50,000 रुपये दिए | ₹1,50,000 दिए
रु. 500/- दिए | 500 रुपए दिए
500 രൂപ നൽകി | ₹500 നൽകി
ರೂ. ೫,೦೦೦ | 5000 ರೂಪಾಯಿ
12% interest | 12 per cent interest
500mg daily | 500 mg daily
Section 120B | section 120-B
Section 498A of | Sec.498 A of
Section 13(1)(d) | S. 13 (1) (d)
u/s 302 r/w 34 IPC | under Section 302 read with 34 I.P.C.
U/S. 302 | u/s 302
u/s.302 | u/s 302
under Sections 147,148 and 302,307 | u/s 147, 148 and 302, 307
302,307 IPC | 302, 307 IPC
धारा 147,148,149 | धारा 147, 148, 149
धारा 498ए | धारा 498-A
വകുപ്പ് 302,307 | വകുപ്പ് 302, 307
ಕಲಂ 302,307 | ಕಲಂ 302, 307
Art. 21 | Article 21
Section 498(A) | Section 498A
Order XXI Rule 5 | Order 21 Rule 5
Exhibit A shows | Ex.A shows
Mr. K.R. Nair | Mr. K. R. Nair
under 161 Cr.P.C. he | under 161 CrPC he
under 161 Cr.P.C. | under 161 CrPC.
PW1, PW2 and PW4 said | PWs 1, 2 and 4 said
Ex.P1, Ex.P2 and Ex.D3 | Exts. P1, P2 and D3
Ex.P1 to Ex.P5 | Exhibits P1 to 5
the M.V. Act says | the MV Act says
DW2 and CW3 | D.W. 2 and C.W.-3
PW12 | pw 12
PW1 ने कहा | पी.डब्ल्यू. 1 ने कहा
Ex.P1 | Ext.P1
Ex.P1 | Exhibit P-1
Ex.D4(a) | Exh. D 4 (a)
Ex.PW1/A | Ext. PW-1/A
MO1 | M.O. 1
A1 and A2 | A-1 and A-2
O.S. No. 199/2000 | OS 199 of 2000
Crl.M.C. No. 91/2023 | Criminal MC number 91 of 2023
Crl.A. No. 12 of 2019 | Crl. A. No.12/2019
W.P.(C) No. 5/2020 | WP(C) 5 of 2020
(2014) 8 SCC 273 | 2014 8 SCC 273
house No. 5 | house number 5
Ram v. State | Ram vs. State
the High Court held | the High\tCourt held
COVID-19 | COVID 19
wait... no | wait… no
him -- the man | him — the man
the ﬁrst ofﬁcer | the first officer
café | cafe\u0301
wit\u00adness\u00a0box | witness box
the\u200b witness\u200e | the witness
\u095bमानत | ज\u093cमानत
क्\u200dष | क्ष
अ\u093eप | आप
वह आया। | वह आया|
അവൾ കാറിൽ | അവള്\u200d കാറില്\u200d
എന്റെ | എന്\u200dറെ
എന്റെ | എൻറെ
പ\u0d57രൻ | പ\u0d4cരൻ
പ\u0d4bയി | പ\u0d47\u0d3eയി
ക\u0d4aടുത്തു | ക\u0d46\u0d3eടുത്തു
ಕ\u0cca\u0cd5ಟೆ | ಕ\u0ccbಟೆ
ಕೋರ್ಟ್\u200cಗೆ | ಕೋರ್ಟ್ಗೆ
he came,she left.They sat | he came, she left. They sat
"""


@pytest.mark.parametrize(("reference", "hypothesis"), pairs(SAME))
def test_another_style_or_encoding_is_no_error(reference, hypothesis):
    result = score(reference, hypothesis)
    assert (result.wer_s, result.critical, result.correction_seconds) == (0, [], 0)


CRITICAL = {
    "number": """
        on 02.05.2023 | on 05.02.2023
        on 02.05.2023 | on 02.05.23
        on 1.11.2020 | on 11.1.2020
        on 3rd April | on 3/4
        in February 2010 | in March 2010
        in May 2010 | in June 2010
        at 10:30 a.m. he | at 10:30 p.m. he
        at 10:30 | at 10:03
        at 1:30 | at 130
        Rs. 1,500 | Rs. 1.500
        Rs. 1,50,000 | Rs. 15,00,000
        Rs. 5 lakh | Rs. 5 crore
        Rs. 500 | $500
        fifty thousand rupees | fifty thousand dollars
        500 रुपये | 500 डॉलर
        Sections 3 to 7 | Sections 3 and 7
        5 to 10 days | 5 or 10 days
        Rs. 10.50 | Rs. 1050
        about 0.5 g | about 5 g
        about .5 g | about 5 g
        at -5 degrees | at 5 degrees
        1/2 share | 12 share
        1/2 share | 1-2 share
        10-15 days | 1015 days
        plots 1,2,3 | plots 123
        plots 12,34 | plots 1,234
        account 007 | account 7
        car KL-07-AB-1234 | car KL-07-AB-1243
        car KL-07-AB-1234 | car KL-07-AD-1234
        12% a year | 12 a year
        he took 500 mg | he took 500 mcg
        for 5 years | for 5 months
        Class XI | Class XII
        fifteen days | fifty days
        fifteen thousand rupees | Rs. 50,000/-
        the second day of May 2021 | 05.02.2021
        plots twenty and thirty | plots 30 and 20
        1 lakh 50,000 rupees | Rs. 1,05,000/-
        10 rupees 5 paise | Rs. 10.50
        twenty five men | twenty men
        five hundred | five thousand
        500 men | six hundred men
        plots 3,4 | plots thirty four
        the first accused | the second accused
        he hit me twice | he hit me once
        पाँच सौ रुपये | पचास रुपये
        ५०० रुपये | 5000 रुपये
        डेढ़ लाख | ढाई लाख
        അഞ്ഞൂറ് രൂപ | അമ്പത് രൂപ
        ഒന്നാം പ്രതി | രണ്ടാം പ്രതി
        ಐದು ಸಾವಿರ | ಐವತ್ತು ಸಾವಿರ
        ೧೫ ದಿನ | 50 ದಿನ
    """,
    "reference": """
        Section 302 IPC | Section 302 BNS
        Section 498A | Section 498
        Section 304A | Section 304B
        Section 13(1)(d) | Section 13(1)(e)
        Section 13(1) | Section 131
        Section 21 | Article 21
        under Section 302 | under Section 320
        धारा 302,307 | धारा 302307
        PW1 and PW2 | PW2 and PW1
        PW1 | PW11
        PWs 1 to 5 | PWs 1, 5
        Exts. P1 to P5 | Exts. P1 to D5
        PW1 से PW5 | PW1 और PW5
        MO1 | MO2
        अ.सा.1 | ब.सा.1
        section three hundred and two | Section 320
        Exhibit A | Exhibit B
        Order XXI | Order XXII
        Section 13A | Section 13(a)
        Ex.P1 | Ex.D1
        Ex.P1(a) | Ex.P1(b)
        Ex.PW1/A | Ex.PW1/B
        O.S. No. 199/2000 | A.S. No. 199/2000
        O.S. No. 199/2000 | O.S. No. 199/2001
        2024 INSC 835 | 2024 INSC 853
        the Evidence Act | the Arms Act
        the BNS applies | the BNSS applies
        भारतीय दंड संहिता | भारतीय न्याय संहिता
    """,
    "opposite": """
        the conviction is upheld | the conviction is set aside
        the petitioner's case | the respondent's case
        rigorous imprisonment | simple imprisonment
        he admitted the signature | he denied the signature
        the witness was present | the witness was absent
        plaintiff, defendant | defendant, plaintiff
        याचिका स्वीकार की जाती है | याचिका खारिज की जाती है
        सश्रम कारावास | साधारण कारावास
        ഹർജി അനുവദിച്ചു | ഹർജി തള്ളി
        വാദിയുടെ സാക്ഷി | പ്രതിയുടെ സാക്ഷി
        കുറ്റം സമ്മതിച്ചു | കുറ്റം നിഷേധിച്ചു
        ವಾದಿಗೆ ಹಣ | ಪ್ರತಿವಾದಿಗೆ ಹಣ
        ಅರ್ಜಿಯನ್ನು ಪುರಸ್ಕರಿಸಲಾಗಿದೆ | ಅರ್ಜಿಯನ್ನು ವಜಾಗೊಳಿಸಲಾಗಿದೆ
        आरोपी convicted है | आरोपी बरी है
    """,
    "negation": """
        I can say | I can't say
        I never went | I ever went
        he had no knife | he had a knife
        he said no. 5 men came | he said 5 men came
        nobody came | somebody came
        with consent | without consent
        it is now known | it is not known
        he is guilty | he is not guilty
        the act was lawful | the act was unlawful
        it is admissible | it is inadmissible
        it is in admissible form | it is inadmissible form
        a bailable offence | a non-bailable offence
        I agree | I disagree
        he was careful | he was careless
        he is now here | he is nowhere
        he is no where | he is where
        Section 302 applies | Section 3, not 2 applies
        वह मत आना | वह आना
        उसने न ली | उसने नली
        यह वैध है | यह अवैध है
        वह उपस्थित था | वह अनुपस्थित था
        बिना अनुमति | अनुमति
        അവൻ വന്നില്ല | അവൻ വന്നു
        അവൻ അല്ല | അവൻ ആണ്
        പണമില്ല | പണമുണ്ട്
        അത് ശരിയല്ല | അത് ശരിയാണ്
        പോകരുത് | പോകണം
        പറയാതെ പോയി | പറഞ്ഞ് പോയി
        കണ്ടില്ലെന്ന് പറഞ്ഞു | കണ്ടെന്ന് പറഞ്ഞു
        എനിക്ക് വേണ്ട | എനിക്ക് വേണം
        അ ന്യായം | അന്യായം
        ಅವನು ಬರಲಿಲ್ಲ | ಅವನು ಬಂದನು
        ಹಣ ಇಲ್ಲ | ಹಣ ಇದೆ
        ಅವನು ಇಲ್ಲ | ಅವನು ಇಲ್ಲಿ
        ಇಲ್ಲ ಇದೆ | ಇಲ್ಲಿದೆ
        ಅದು ಸರಿಯಲ್ಲ | ಅದು ಸರಿ
        ಹೋಗಬಾರದು | ಹೋಗಬಹುದು
        ಹಣ ಕಟ್ಟದೆ ಹೋದ | ಹಣ ಕಟ್ಟಿ ಹೋದ
        ನನಗೆ ತಿಳಿಯದು | ನನಗೆ ತಿಳಿದಿದೆ
        not fifty rupees | Rs. 50/-
        ನನಗೆ ಬೇಡ | ನನಗೆ ಬೇಕು
    """,
}


@pytest.mark.parametrize(
    ("kind", "reference", "hypothesis"),
    [(kind, *pair) for kind, table in CRITICAL.items() for pair in pairs(table)],
)
def test_a_change_of_meaning_is_critical(kind, reference, hypothesis):
    result = score(reference, hypothesis)
    assert result.wer_s > 0
    assert kind in [error.kind for error in result.critical]


@pytest.mark.parametrize(
    ("reference", "hypothesis", "expected"),
    [
        ("the High Court", "the high court", {"punctuation": 1}),
        ("the hawk-eagle flew", "the hawk eagle flew", {"punctuation": 1}),
        ("he will re-sign", "he will resign", {"lexical": 1}),
        ("under the Indian Penal Code only", "under the Indian Panel Code only", {"entity": 1}),
        ("convicted under the IPC.", "convicted under the IPC", {"punctuation": 1}),
        ("a section of the crowd", "a session of the crowd", {"lexical": 1}),
        ("I am here", "I was here", {"lexical": 1}),
        ("He said no.", "He said so.", {"lexical": 1}),
        ("the note ** SPLIT: here", "the note ** SPLIT: there", {"lexical": 1}),
        ("an __ENTITY__ of 5", "an __ENTITY__ of 6", {"numeral": 1}),
        ("Did he go?", "Did he go.", {"punctuation": 1}),
        ("वह आया।", "वह आया", {"punctuation": 1}),
        ("सर्वोच्च न्यायालय ने", "सर्वोच्च कार्यालय ने", {"entity": 1}),
        ("paid fifty thousand rupees", "played Rs. 50,000/-", {"lexical": 1}),
        ("Rupees one lakh, fifty thousand", "Rs. 1,50,000/-", {}),
        ("साढ़े दस बजे", "10:30 बजे", {}),
        ("He paid 5.", "", {"lexical": 2, "numeral": 1, "punctuation": 1}),
    ],
)
def test_counts_by_category(reference, hypothesis, expected):
    assert counts(reference, hypothesis) == expected


def test_a_critical_error_says_where_it_is():
    reference = "I did not see the accused."
    (error,) = score(reference, "I did see the accused.").critical
    assert (reference[error.start : error.end], error.reference, error.heard) == ("not", "not", "")


@pytest.mark.parametrize(("text", "language"), [("அவன் வீட்டில் இல்லை.", "ta"), ("সে বাড়িতে নেই।", "bn")])
def test_a_language_without_rules_is_tokenised_and_says_so(text, language):
    result = score(text, text.replace(" ", "", 1))
    assert (result.language, result.tokens, result.sandhi, result.errors["lexical"]) == (language, 4, 0, 2)
    assert "no sandhi" in result.notes[0]
    assert score("a b", "a b").notes == []


@pytest.mark.parametrize(
    ("said", "heard", "language", "told"),
    [
        (
            "50,000 രൂപ കൊടുത്തില്ല",
            "15,000 രൂപ കൊടുത്തു",
            "ml",
            [("number", "50,000 രൂപ"), ("negation", "കൊടുത്തില്ല")],
        ),
        ("Section 302 not proved", "Section 304 proved", "en", [("reference", "302"), ("negation", "not")]),
        ("no one came", "someone came", "en", [("negation", "no one")]),
        ("section three not two", "section 304", "en", [("reference", "three not two")]),
        ("Maine paise nahin diye", "Maine paise diye", None, [("negation", "nahin")]),
        ("Maine paise nahin diye", "Maine paise nahi diye", "hi", []),
        ("wahan mat jao", "wahan jao", "hi", [("negation", "mat")]),
        ("avan vannilla", "avan vannu", "ml", [("negation", "vannilla")]),
        ("avanu baralilla", "avanu bandanu", "kn", [("negation", "baralilla")]),
        ("the mat is vanilla", "the cat is plain", "en", []),
        ("paanch sau rupaye", "saat sau rupaye", "hi", [("number", "paanch")]),
        ("500 rupaye", "panch sau rupaye", "hi", []),
    ],
)
def test_each_critical_change_is_reported_in_either_script(said, heard, language, told):
    assert [(error.kind, error.reference) for error in score(said, heard, language).critical] == told


def test_the_older_spelling_of_a_prohibition_is_the_same_negation():
    assert not score("വാങ്ങരുതു്", "വാങ്ങരുത്", language="ml").critical
    assert score("വാങ്ങരുതു്", "വാങ്ങണം", language="ml").critical


def test_a_court_adds_its_own_opposites():
    pair = "The firm is solvent today.", "The firm is bankrupt today."
    domain = ["legal", Vocabulary.from_text("@opposites: Solvent | bankrupt*, insolvent")]
    assert not score(*pair).critical
    assert [error.kind for error in score(*pair, domain=domain).critical] == ["opposite"]
    assert LiveScorer(pair[0], domain=domain).commit(pair[1]).critical
    with pytest.raises(ScribeError, match="line 1: opposites need two sides"):
        Vocabulary.from_text("@opposites: solvent, bankrupt")


def test_cer_scribe_forgives_a_style_and_counts_a_digit():
    assert score("He paid Rs. 1,500/- then.", "He paid ₹1500 then.").cer_scribe == 0
    assert score("paid 1,500", "paid 1600").cer_scribe == 1 / len("paid 1500")
