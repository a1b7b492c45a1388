"""The formatter, the scorer and the rule judge agree on what a value is."""

import random

import pytest
import regex

from dictation.formatting import load_conventions, write
from scribe_live import score
from scribe_live.meaning import Pair, RuleJudge

ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
ORDINALS = ["first", "second", "third", "ninth", "twelfth", "nineteenth", "twenty first", "twenty eighth"]
MONTHS = ["January", "February", "April", "May", "August", "December"]
WORDS = {
    "hi": (
        "तीन सात बारह पच्चीस चालीस पचास",
        ["{n} हज़ार रुपये दिए", "धारा {n} लगाई", "{n} लाख रुपये लिए", "{n} प्रतिशत ब्याज"],
    ),
    "ml": ("മൂന്ന് ഏഴ് പന്ത്രണ്ട് ഇരുപത്തിയഞ്ച് അമ്പത്", ["{n} ലക്ഷം രൂപ നൽകി", "{n} രൂപ നൽകി", "{n} ശതമാനം പലിശ"]),
    "kn": ("ಮೂರು ಏಳು ಹನ್ನೆರಡು ಇಪ್ಪತ್ತೈದು ಐವತ್ತು", ["{n} ಸಾವಿರ ರೂಪಾಯಿ ಕೊಟ್ಟರು", "ಕಲಂ {n} ಅಡಿಯಲ್ಲಿ", "{n} ಲಕ್ಷ ರೂಪಾಯಿ ಸಾಲ"]),
}
ENGLISH = [
    "He paid {sum} rupees to me.",
    "He paid rupees {sum} to me.",
    "It was on {ordinal} {month} two thousand and {small}.",
    "It was on the {ordinal} day of {month} nineteen {tens}.",
    "He came at {hour} {minute} p.m. and left.",
    "He came at half past {hour} and left.",
    "It falls under section {hundreds} of the Indian Penal Code.",
    "It falls under section {digit} {tens} read with section {tens}.",
    "It falls under sections {hundreds} and {hundreds}.",
    "P W {small} saw exhibit P {small} there.",
    "P W {digit} to P W {tens} were examined.",
    "The interest is {digit} point {digit} per cent.",
    "He is {tens} years old.",
    "It is O S number {hundreds} of two thousand {small}.",
]


def spelt(number):
    for size, name in ((100_000, "lakh"), (1000, "thousand"), (100, "hundred")):
        if number >= size:
            return f"{spelt(number // size)} {name} {spelt(number % size) if number % size else ''}".strip()
    if number < 20:
        return ONES.split()[number]
    return f"{TENS.split()[number // 10 - 2]} {spelt(number % 10) if number % 10 else ''}".strip()


def phrases(language, rng):
    ranges = {"sum": (100, 9_999_999), "hundreds": (100, 599), "tens": (20, 99), "small": (1, 19)}
    ranges |= {"digit": (1, 9), "hour": (1, 12), "minute": (10, 59)}
    numbers, templates = WORDS.get(language, ("", ENGLISH))
    lists = {"ordinal": ORDINALS, "month": MONTHS, "n": numbers.split()}

    def fill(slot):
        return rng.choice(lists[slot[1]]) if slot[1] in lists else spelt(rng.randint(*ranges[slot[1]]))

    return [regex.sub(r"\{(\w+)\}", fill, template) for template in templates * 5]


@pytest.mark.parametrize("language", ["en", *WORDS])
def test_a_written_form_keeps_its_value_and_any_other_digit_changes_it(language, home):
    rng, conventions, judge = random.Random(0), load_conventions(language, home), RuleJudge()
    faults, changed = [], 0
    for spoken in phrases(language, rng):
        written = write(spoken, conventions)
        texts = [written]
        for digit in regex.finditer(r"\d", written):
            other = rng.choice([each for each in "123456789" if each != digit[0]])
            texts.append(written[: digit.start()] + other + written[digit.end() :])
        changed += len(texts) - 1
        for text, verdict in zip(
            texts, judge.judge(Pair(spoken, text, language) for text in texts), strict=True
        ):
            is_wrong, flagged = text != written, bool(score(spoken, text, language).critical)
            # The judge may leave a row undecided, but must never contradict the scorer.
            if flagged != is_wrong or verdict.intent == is_wrong:
                faults.append((spoken, text, flagged, verdict.intent))
    assert changed > 20
    assert not faults, "\n".join(map(str, faults))
