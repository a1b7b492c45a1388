import numpy as np
import pytest

from scribe_live import CostModel, ScribeError, advise, compare, score

TEXT = "On that day, the witness Raman paid 500 to the accused near the old market and went home."


def seconds(*changes, **options):
    heard = TEXT
    for old, new in changes:
        heard = heard.replace(old, new)
    return score(TEXT, heard, **options).correction_seconds


def spearman(left, right):
    def ranks(values):
        values = np.array(values)
        return (values[None] < values[:, None]).sum(1) + (values[None] == values[:, None]).sum(1) / 2

    return np.corrcoef(ranks(left), ranks(right))[0, 1]


def test_cost_follows_the_human_ratings_as_cer_does(rated):
    scores = [score(row["text"], row["pred_text"], row["language"]) for row in rated]
    badness = [-row["rating"] for row in rated]
    cost = spearman([each.correction_seconds / each.typing_seconds for each in scores], badness)
    assert cost >= spearman([each.cer for each in scores], badness) - 0.03


@pytest.mark.parametrize(
    "word", [("old", "odd"), ("accused", "defendant"), ("market ", ""), ("went", "went to")]
)
@pytest.mark.parametrize("grave", [("500", "600"), ("Raman", "Ramon")])
def test_a_number_or_name_costs_more_than_a_word_and_a_word_more_than_a_comma(grave, word):
    assert seconds(grave) > seconds(word) > seconds((",", "")) > seconds() == 0


def test_scattered_errors_cost_more_than_adjacent_ones():
    assert seconds(("day", "way"), ("market", "basket")) > seconds(("old market", "odd basket"))


def test_the_verdict_counts_the_time_spent_speaking():
    perfect, poor = score(TEXT, TEXT), score(TEXT, TEXT[::-1])
    assert (perfect.verdict, poor.verdict) == ("dictating saves time", "dictating loses time")
    saved = poor.typing_seconds - poor.speaking_seconds - poor.correction_seconds
    assert poor.minutes_saved_per_1000_words == pytest.approx(saved / 60 * 1000 / len(TEXT.split()))
    assert poor.correction_range[0] < poor.correction_seconds < poor.correction_range[1]
    assert score(TEXT, TEXT, costs=CostModel(typing_speed=120)).verdict == "dictating loses time"


def test_the_weights_can_be_set_in_a_file(tmp_path):
    path = tmp_path / "costs.toml"
    path.write_text("typing_speed = 60\ncheck_number = 20\n")
    costs = CostModel.from_file(path)
    assert score(TEXT, TEXT, costs=costs).typing_seconds == pytest.approx(len(TEXT) / 5)
    assert seconds(("500", "600"), costs=costs) > 20


@pytest.mark.parametrize(
    "line", ["typing_speed = 0", "listen = -1", "lisen = 2", "find = 'x'", "move = nan", "x"]
)
def test_a_bad_weight_is_named(tmp_path, line):
    path = tmp_path / "costs.toml"
    path.write_text(line)
    with pytest.raises(ScribeError, match=line.split()[0]):
        CostModel.from_file(path)


def test_advice():
    pairs = [
        ("I met Fathima, then left.", "I met fatima then left"),
        ("He saw Fathima there.", "He saw fatima here"),
    ]
    advice = advise(compare(*pair) for pair in pairs)
    first = advice.confusions[0]
    assert (first.reference, first.heard, first.count) == ("Fathima", "fatima", 2)
    assert [term.term for term in advice.terms] == ["Fathima"]
    assert advice.punctuation.verdict == "under-produced"
    assert advise([compare("He left.", "He, left.")]).punctuation.verdict == "over-produced"
