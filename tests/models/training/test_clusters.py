import pytest

from models.recogniser import Word, text_of
from models.whisper.hallucination import well_formed


def mended(known, *texts):
    return text_of(well_formed([Word(text) for text in texts], known))


@pytest.mark.parametrize(
    "text",
    ["അതു്", "എൻ്റെ", "അവന്\u200d", "ഫലിയ്\u200cക്കും", "ദുഃഖം", "ज\u093cिला", "हूँ", "आँख", "ಕೋರ್ಟ್", "café", "ที่นี่", "5%"],
)
def test_sound_spelling_is_left_alone(text):
    assert mended("", f" {text}") == f" {text}"


@pytest.mark.parametrize(
    ("known", "texts", "expected"),
    [
        ("", [" \u0d3fവന്നു"], " വന്നു"),
        ("", [" പറ\u0d3f\u0d41ഞ്ഞു.\u0d02"], " പറിഞ്ഞു."),
        ("", [" പ\u0d47\u0d3eയി"], " പ\u0d4bയി"),
        ("", [" നല്ല", " \u0d4d", " "], " നല്ല"),
        (" പട", ["\u0d3f"], "\u0d3f"),
        (" പടി", ["\u0d3f", " पर\u094d\u093e"], " पर\u094d"),
    ],
)
def test_a_sign_with_nothing_to_sit_on_is_dropped(known, texts, expected):
    assert mended(known, *texts) == expected
