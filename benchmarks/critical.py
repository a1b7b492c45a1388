"""The precision and recall of the critical flags, by language. The sentences and labels are model-written.

python -m benchmarks.critical

In a sentence, `{right>wrong}` is an error that changes the case. Each is planted alone. So are three slips
in every other word, which change no case: its first letter, its last letter or a middle letter is lost.
"""

import json

import regex

from benchmarks.readings import SHARED
from scribe_live import score

SENTENCES = {
    "en": """The {appellant>respondent} was {convicted>acquitted} under Section {420>402} by the trial court.
        Anil did {not>} hand the cheque for {Rs. 75,000/->Rs. 57,000/-} to Indira.
        The revision is {dismissed>allowed}, and the interim order is {vacated>extended}.
        The injuries were {ante-mortem>post-mortem}, and the witness was {conscious>unconscious}.
        He left the shop {before>after} the quarrel on {14.03.2019>14.08.2019}.
        The {tenant>landlord} {admits>denies} that {Ex.P4>Ex.D4} bears his signature.
        The delay of {ninety>nineteen} days is {unexplained>explained} in the affidavit.
        The confession was {voluntary>involuntary}, says {PW3>PW2}, who {never>ever} met Imran.""",
    "hi": """{अपीलार्थी>प्रत्यर्थी} को धारा {420>402} में {दोषी>निर्दोष} ठहराया गया।
        अनिल ने अमिता को {पचहत्तर>पचपन} हज़ार का चेक {नहीं>} दिया।
        पुनरीक्षण याचिका {खारिज>मंजूर} की जाती है और आदेश {वैध>अवैध} है।
        साक्षी घटना से {पहले>बाद} {होश>बेहोश} हालत में निशा के घर पहुँचा।
        {किरायेदार>मालिक} ने {14.03.2019>14.08.2019} को हस्ताक्षर {स्वीकार>अस्वीकार} किए।
        अशोक {बिना>} अनुमति अदालत में {उपस्थित>अनुपस्थित} रहा।""",
    "ml": """{പ്രതി>വാദി} വകുപ്പ് {420>402} പ്രകാരം {കുറ്റക്കാരനാണ്>നിരപരാധിയാണ്} എന്ന് കോടതി കണ്ടു.
        അനിത അജയന് {എഴുപത്>ഇരുപത്} രൂപ {കൊടുത്തില്ല>കൊടുത്തു}.
        കൊല്ലം കോടതി അപ്പീൽ {തള്ളി>അനുവദിച്ചു} എന്നത് {ശരിയല്ല>ശരിയാണ്}.
        സാക്ഷി സംഭവത്തിന് {മുമ്പ്>ശേഷം} മല്ലികയുടെ വീട്ടിൽ {പോകാതെ>പോയി} മടങ്ങി.
        {വാടകക്കാരൻ>ഉടമ} {14.03.2019>14.08.2019} തീയതിയിലെ ഒപ്പ് {സമ്മതിച്ചു>നിഷേധിച്ചു}.
        നിഷയുടെ മൊഴി {വിശ്വസനീയമാണ്>അവിശ്വസനീയമാണ്} എന്ന് അബ്ദുല്ല പറഞ്ഞു.""",
    "kn": """{ಆರೋಪಿಯು>ದೂರುದಾರನು} ಕಲಂ {420>402} ಅಡಿಯಲ್ಲಿ {ದೋಷಿ>ನಿರ್ದೋಷಿ} ಎಂದು ತೀರ್ಮಾನಿಸಲಾಗಿದೆ.
        ಅನಿತಾ ಮಲ್ಲಪ್ಪನಿಗೆ {ಎಪ್ಪತ್ತು>ಇಪ್ಪತ್ತು} ರೂಪಾಯಿ {ಕೊಡಲಿಲ್ಲ>ಕೊಟ್ಟಳು}.
        ಜಿಲ್ಲಾ ನ್ಯಾಯಾಲಯವು ಮೇಲ್ಮನವಿಯನ್ನು {ವಜಾಗೊಳಿಸಿದೆ>ಪುರಸ್ಕರಿಸಿದೆ} ಎಂಬುದು {ಸರಿಯಲ್ಲ>ಸರಿ}.
        ಸಾಕ್ಷಿಯು ಘಟನೆಯ {ಮೊದಲು>ನಂತರ} ಯಲ್ಲಮ್ಮನ ಮನೆಯಲ್ಲಿ {ಇರಲಿಲ್ಲ>ಇದ್ದನು}.
        {ಬಾಡಿಗೆದಾರನು>ಮಾಲೀಕನು} {14.03.2019>14.08.2019} ದಿನಾಂಕದ ಸಹಿಯನ್ನು {ಒಪ್ಪಿಕೊಂಡನು>ನಿರಾಕರಿಸಿದನು}.
        ಅಶೋಕನ ಹೇಳಿಕೆ {ಸ್ಪಷ್ಟವಾಗಿದೆ>ಅಸ್ಪಷ್ಟವಾಗಿದೆ} ಎಂದು ಅವರೆಲ್ಲರೂ ಹೇಳಿದರು.""",
}
# The lines, from 0, of the rated sets in which a number or a negation is changed or made unreadable.
RATED_CRITICAL = {"en": {7}, "ml": {52, 54, 82}}
_PART = regex.compile(r"\{(?P<right>[^{}]*?)>(?P<wrong>[^{}>]*)\}|(?P<word>[\p{L}\p{M}]{3,})")


def planted(sentence):
    """Each reference and hypothesis, and whether the error is critical."""

    def correct(text):
        return _PART.sub(lambda part: part["right"] or part["word"], text)

    for part in _PART.finditer(sentence):
        word = part["word"] or ""
        middle = len(word) // 2
        for wrong in [word[1:], word[:-1], word[:middle] + word[middle + 1 :]] if word else [part["wrong"]]:
            heard = correct(sentence[: part.start()]) + wrong + correct(sentence[part.end() :])
            yield correct(sentence), heard, not word


def report(name, language, rows):
    outcomes = [(bool(score(said, heard, language).critical), label) for said, heard, label in rows]
    right, flagged = outcomes.count((True, True)), sum(flag for flag, _ in outcomes)
    due = sum(label for _, label in outcomes)
    print(f"{language}, {name}, {len(outcomes)} rows: precision {right}/{flagged}, recall {right}/{due}")


if __name__ == "__main__":
    for language, text in SENTENCES.items():
        report("planted", language, [row for line in text.splitlines() for row in planted(line.strip())])
    for language, critical in RATED_CRITICAL.items():
        rows = map(
            json.loads, (SHARED / "scoring" / f"rated-{language}.jsonl").read_text("utf-8").splitlines()
        )
        report("rated", language, [(r["text"], r["pred_text"], at in critical) for at, r in enumerate(rows)])
