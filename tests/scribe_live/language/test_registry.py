import pytest

from models.languages import code_of, language_of
from scribe_live import ScribeError, score
from scribe_live.language.registry import known_languages, language_by_script, language_code, load_language
from scribe_live.meaning import Pair, RuleJudge


@pytest.mark.parametrize(
    ("typed", "code"),
    [("Hindi", "hi"), ("hin", "hi"), (" ML_in", "ml"), ("Tamil", "ta"), ("bangla", "bn"), ("fr-CA", "fr")],
)
def test_the_scorer_and_the_recogniser_read_a_language_name_alike(typed, code):
    assert language_code(typed) == code_of(typed) == code


def test_a_code_that_whisper_lacks_can_be_scored_but_not_recognised():
    assert language_code("Odia") == "or"
    with pytest.raises(ScribeError, match="Whisper has no language 'Odia'"):
        code_of("Odia")


@pytest.mark.parametrize("code", known_languages())
def test_a_language_with_rules_is_fully_described(code):
    language = load_language(code)
    assert language.country and language.titles
    assert (language_of(code).name, language_of(code).script) == (language.name, language.script)
    assert language.script == "Latin" or (language.font and language_by_script()[language.script] == code)


@pytest.mark.parametrize(
    ("reference", "hypothesis", "language"),
    [
        ("he wont sign", "he sign", "en"),
        ("वह नॉट गिल्टी है", "वह गिल्टी है", "hi"),
        ("அவர் வரவில்லை", "அவர் வந்தார்", "ta"),
    ],
)
def test_the_scorer_and_the_judge_know_the_same_negations(reference, hypothesis, language):
    assert [error.kind for error in score(reference, hypothesis, language).critical] == ["negation"]
    assert next(RuleJudge().judge([Pair(reference, hypothesis, language)])).intent == 0
