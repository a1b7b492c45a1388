from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scribe_live.numbers import Digits, Number, is_negation, parse_digits, parse_number
from scribe_live.numbers.lexicon import lexicon

WHOLE = {
    "en": """zero=0; forty-five=45; one hundred and five=105; a hundred=100; nineteen hundred=1900;
        two thousand ten=2010; one lakh fifty thousand=150000; two crore five lakh=20500000; 1.5 lakh=150000;
        five thousand crore=50000000000; 2 lakh 50 thousand=250000; one and a half lakh=150000;
        1,50,000=150000; two point five=2.5; three point twenty five=3.25; one point five lakh=150000;
        one and half lakh=150000; half a lakh=50000; twelve hundred fifty=1250; one thousand and one=1001;
        two lakh twenty five thousand three hundred=225300""",
    "hi": """पाँच सौ=500; तीन सौ दो=302; दो हज़ार दस=2010; डेढ़ लाख=150000; ढाई सौ=250; साढ़े तीन हजार=3500;
        सवा लाख=125000; सवा दो लाख=225000; पौने दो सौ=175; उन्नीस सौ निन्यानवे=1999; ५०० =500;
        एक करोड़ बीस लाख=12000000;
        अड़तालीस=48; दो दशमलव पांच=2.5""",
    "ml": """അഞ്ഞൂറ്=500; മുന്നൂറ്റി രണ്ട്=302; മുന്നൂറ്റിരണ്ട്=302; ഇരുപത്തിയഞ്ച്=25; ഇരുപത്തഞ്ച്=25; രണ്ടായിരത്തി പത്ത്=2010;
        രണ്ടായിരത്തിപ്പത്ത്=2010; ആയിരത്തി തൊള്ളായിരത്തി അറുപത്തിനാല്=1964; അയ്യായിരം=5000; ഇരുപത്തയ്യായിരം=25000;
        ഒരു ലക്ഷത്തി അമ്പതിനായിരം=150000; ഒന്നര ലക്ഷം=150000; രണ്ടു കോടി=20000000; നാനൂറ്റി തൊണ്ണൂറ്റിയെട്ട്=498;
        നൂറ്റിയൊന്ന്=101; പതിനായിരം=10000; ൫൦൦=500; അഞ്ചുലക്ഷം=500000; പത്തൊൻപത്=19; അന്‍പത്=50""",
    "kn": """ಐದು ಸಾವಿರ=5000; ಮುನ್ನೂರ ಎರಡು=302; ಮುನ್ನೂರೆರಡು=302; ಇಪ್ಪತ್ತೈದು=25; ನಾನೂರ ತೊಂಬತ್ತೆಂಟು=498; ನೂರೊಂದು=101;
        ಎರಡು ಸಾವಿರದ ಹತ್ತು=2010; ಒಂದು ಲಕ್ಷದ ಐವತ್ತು ಸಾವಿರ=150000; ಒಂದೂವರೆ ಲಕ್ಷ=150000; ಐದುಸಾವಿರ=5000; ೫೦೦=500;
        ಸಾವಿರದ ಒಂಬೈನೂರ ಅರವತ್ತನಾಲ್ಕು=1964; ಎಂಟುನೂರು=800; ಇಪ್ಪತ್ಮೂರು=23; ಎರಡು ಕೋಟಿ=20000000""",
}


@pytest.mark.parametrize(
    ("language", "case"), [(language, case) for language, cases in WHOLE.items() for case in cases.split(";")]
)
def test_a_whole_phrase(language, case):
    phrase, value = case.split("=")
    words = phrase.split()
    assert parse_number(["x", *words, "x"], language, start=1) == Number(Decimal(value), len(words))


@pytest.mark.parametrize(
    ("language", "phrase", "expected"),
    [
        ("en", "four ninety eight", Number(4, 1)),
        ("en", "five and six", Number(5, 1)),
        ("en", "one hundred and the rest", Number(100, 2)),
        ("en", "two thousand three thousand", Number(2000, 2)),
        ("en", "one point of law", Number(1, 1)),
        ("en", "twenty-first May", Number(21, 1, ordinal=True)),
        ("en", "twenty third five", Number(23, 2, ordinal=True)),
        ("en", "19th", Number(19, 1, ordinal=True)),
        ("en", "a man", None),
        ("en", "and five", None),
        ("hi", "पाँचवीं", Number(5, 1, ordinal=True)),
        ("hi", "दूसरा", Number(2, 1, ordinal=True)),
        ("hi", "साढ़े", None),
        ("ml", "പത്തൊൻപതാം തീയതി", Number(19, 1, ordinal=True)),
        ("ml", "രണ്ടായിരത്തി പത്തിൽ രണ്ട്", Number(2010, 2, ending="ഇൽ")),
        ("ml", "ഒരു കാർ", None),
        ("ml", "ഒന്നും", None),
        ("ml", "കോടതി", None),
        ("ml", "പതിവ്", None),
        ("kn", "ಮೂರನೇ", Number(3, 1, ordinal=True)),
        ("kn", "ಹತ್ತರಂದು", Number(10, 1, ending="ಅರಂದು")),
        ("kn", "ಆರೋಪಿ", None),
        ("kn", "ಹತ್ತಿರ", None),
        ("ta", "௫", Number(5, 1)),
    ],
)
def test_where_a_number_ends(language, phrase, expected):
    assert parse_number(phrase.split(), language) == expected


@pytest.mark.parametrize(
    ("language", "phrase", "expected"),
    [
        ("en", "four ninety eight A of", Digits("498", 4, "A")),
        ("en", "three not two", Digits("302", 3)),
        ("en", "3 not 2", Digits("302", 3)),
        ("en", "three oh seven read with", Digits("307", 3)),
        ("en", "one twenty B", Digits("120", 3, "B")),
        ("en", "three hundred and two", Digits("302", 4)),
        ("en", "twenty twenty three", Digits("2023", 3)),
        ("en", "zero zero double four", Digits("0044", 4)),
        ("en", "three not guilty", Digits("3", 1)),
        ("en", "five a man", Digits("5", 1)),
        ("en", "not two", None),
        ("hi", "चार सौ अट्ठानवे ए", Digits("498", 4, "A")),
    ],
)
def test_digits_in_groups(language, phrase, expected):
    assert parse_digits(phrase.split(), language) == expected


def spell(number, language):
    data = lexicon(language).data
    for size in (10_000_000, 100_000, 1000, 100):
        if number >= size:
            rest = spell(number % size, language) if number % size else []
            return [*spell(number // size, language), data.scales[str(size)].split()[0], *rest]
    if str(number) in data.values:
        return data.values[str(number)].split()[:1]
    return spell(number // 10 * 10, language) + spell(number % 10, language)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.integers(0, 999_999_999), st.sampled_from(["en", "hi", "ml", "kn"]))
def test_any_number_spelt_out_is_read_back(number, language):
    words = spell(number, language)
    assert parse_number(words, language) == Number(number, len(words))


@pytest.mark.parametrize(
    ("language", "negations", "others"),
    [
        ("en", "not No never didn’t cannot without illegal", "note know nothingness now legal"),
        ("hi", "नहीं न मत बिना not", "नदी वहीं मतलब ने"),
        ("ml", "ഇല്ല അല്ല കണ്ടില്ല വേണ്ട പോകരുത് അറിയാത്ത", "നല്ല ജില്ല എല്ലാം വേണ്ടി കല്ല് കൊല്ലം അല്ലെങ്കിൽ കൊല്ലപ്പെട്ടു"),
        ("kn", "ಇಲ್ಲ ಅಲ್ಲ ನೋಡಲಿಲ್ಲ ಬೇಡ ಮಾಡಬಾರದು", "ಇಲ್ಲಿ ಅಲ್ಲಿ ಎಲ್ಲ ಜಿಲ್ಲಾ ಮನೆಯಲ್ಲಿ ಬೇಡಿಕೆ"),
    ],
)
def test_negations(language, negations, others):
    words = negations.split() + others.split()
    assert [word for word in words if is_negation(word, language)] == negations.split()
