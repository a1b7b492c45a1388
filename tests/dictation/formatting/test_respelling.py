"""A form that rests on a guess at what was said is marked, and one that does not is not."""

import pytest

from tests.dictation.formatting.support import Dictated, words_of


@pytest.mark.parametrize(
    ("language", "raw", "marked"),
    [
        ("hi", "उसने पांच सो रुपये लिए", "500 रुपये"),
        ("hi", "उसने डेड़ लाख रुपये लिए", "1,50,000 रुपये"),
        ("hi", "उसने दो हजार रुप्ये लिए", "2,000 रुपये"),
        ("hi", "धारा एकसो एकसठ का बयान", "161"),
        ("hi", "सव पाँच बजे मिला", "5:15"),
        ("hi", "वह धाई बजे आई", "2:30"),
        ("hi", "गवाह संख्या दो सो के उठा", "संख्या दो सो"),
        ("hi", "दिनांक 5 मार्च 2000, 15 को छुट्टी थी", "5 मार्च 2000, 15"),
        ("hi", "उसने डेढ़ लाख रुपये सवा पाँच बजे लिए", None),
        ("en", "He paid five lack rupees to me", "Rs. 5,00,000/-"),
        ("en", "He paid five lakh rupees to me", None),
    ],
)
def test_a_form_built_on_a_respelt_word_is_marked(bundled, language, raw, marked):
    for commits in ([words_of(raw)], [[word] for word in words_of(raw)]):
        dictated = Dictated(bundled(language))
        doubts = [it.text for words in commits for it in dictated.commit(words) if it.doubtful]
        assert doubts[-1:] == ([marked] if marked else [])
