import csv
import io
import random
import shutil

import msgspec
import numpy as np
import pytest

from scribe_live import Row, ScribeError, evaluate
from scribe_live.evaluation.measure import Measurement, Scoring
from scribe_live.evaluation.metrics import measured_metrics
from scribe_live.meaning import RuleJudge
from scribe_live.report import csv as spreadsheet
from scribe_live.report import html as page
from scribe_live.report.build import Contents, Entrant, build_report
from scribe_live.report.statistics import differences, spearman
from scribe_live.report.thresholds import Threshold, parse_threshold

KEPT, LOST, UNDECIDED = (
    Row("He did not go.", "He did not go."),
    Row("He did not go.", "He did go."),
    Row("वह घर गया", "वह शहर गया"),
)


def report_of(rows, rival=None, judged=False, **contents):
    scoring = Scoring(judge=RuleJudge() if judged else None)
    theirs = rival and Entrant("old", Measurement(rival, scoring))
    return build_report(Entrant("new", Measurement(rows, scoring)), theirs, Contents(**contents))


def test_totals_means_and_medians_by_group():
    rows = [
        Row("a b c d e f g h", "a b c d e f g h", "en", domain="civil"),
        Row("a b", "a x", "en", domain="CIVIL"),
        Row("a b", "x y", "en", source="tape"),
        Row("वह गया", "वह गया", domain="civil"),
    ]
    summary = evaluate(rows).summary
    english, civil = summary.by_language["en"], summary.by_domain["civil"]
    assert (english.wer, english.mean["wer"], english.median["wer"]) == (3 / 12, 0.5, 0.5)
    assert (civil.rows, civil.wer_s, civil.mean["lexical"], civil.median["wer_s"]) == (3, 1 / 12, 0.5 / 3, 0)
    assert (list(summary.by_domain), summary.by_language["hi"].rows) == (["civil", "tape"], 1)


def test_an_undecided_row_gets_no_credit():
    result = evaluate([KEPT, LOST, UNDECIDED, UNDECIDED], judge=RuleJudge())
    assert [row.intent for row in result.rows] == [1, 0, None, None]
    summary = result.summary
    assert (summary.intent, summary.mean["intent"], summary.median["intent"]) == (0.25, 0.25, 0)
    assert (summary.undecided["intent"], summary.at_best["intent"]) == (2, 0.75)
    assert summary.by_language["hi"].intent is None
    assert not Threshold("intent", 0.5).check(summary).passed
    assert "could not decide 2" in Threshold("intent", 0.25).check(summary).message
    assert not Threshold("intent", 0).check(summary.by_language["hi"]).passed


@pytest.mark.parametrize(
    ("mode", "judged", "plain"),
    [
        ("transcribe", "judged_wer", "wer_s"),
        ("verbatim", "wer", "wer"),
        ("translate", "intent", "bleu"),
        ("translit", "judged_cer", "cer"),
        ("codemix", "judged_wer", "wer_s"),
    ],
)
def test_the_leading_metric_suits_the_mode(mode, judged, plain):
    assert [measured_metrics(mode, each, False)[0] for each in (True, False)] == [judged, plain]


def test_a_translation_is_scored_as_english_and_grouped_by_what_was_spoken():
    rows = [Row("I will go to the court at nine.", "I will go to the court at nine.", "hi")]
    result = evaluate(rows, mode="translate")
    assert (result.rows[0].language, list(result.summary.by_language)) == ("en", ["hi"])
    assert (result.rows[0].bleu, result.summary.bleu) == pytest.approx((100, 100))


@pytest.mark.parametrize(
    ("typed", "expected"),
    [("15%", ("wer_s", 0.15)), ("CER <= .2", ("cer", 0.2)), ("critical=3", ("critical", 3))],
)
def test_thresholds(typed, expected):
    assert parse_threshold(typed, measured_metrics("transcribe", False, False)) == Threshold(*expected)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("wer=15", "Write 15% or 0.15"),
        ("wer>0.1", "wrong way round"),
        ("wer=nan", "not understood"),
        ("speed=1", "no metric"),
        ("intent=0.9", "without --meaning"),
        ("bleu=0.3", "bleu=30"),
        ("critical=5%", "not a percentage"),
    ],
)
def test_a_threshold_that_could_pass_by_mistake_is_refused(typed, message):
    with pytest.raises(ScribeError, match=message):
        parse_threshold(typed, measured_metrics("translate", False, False))


def test_the_bootstrap_is_paired_and_as_wide_as_theory_says():
    rng = random.Random(0)
    hard = [rng.randrange(9) for _ in range(200)]

    def system(wrong):
        said = [f"w{letter}" for letter in "abcdefghij"]
        return Measurement([Row(" ".join(said), " ".join(said[count:])) for count in wrong], Scoring())

    # Rows differ far more than the systems do, which only a paired test sees through.
    found = differences(system(hard), system([count + (at % 5 == 0) for at, count in enumerate(hard)]))
    error = 1.96 * (0.2 * 0.8 / 200) ** 0.5 / 10
    assert found["lexical"].difference == pytest.approx(-0.02)
    assert found["lexical"].interval == pytest.approx((-0.02 - error, -0.02 + error), abs=0.001)
    assert (found["lexical"].outcome, found["numeral"].outcome) == ("better", "the same")
    assert differences(system([0, 3] * 5), system([2, 0] * 5))["wer"].outcome == "too close"
    assert differences(system([0, 0]), system([5, 5]))["wer"].outcome == "too few rows"


@pytest.mark.parametrize(("other", "outcome"), [("वह घर नहीं गया", "better"), ("वह शहर गया", "undecided")])
def test_no_system_wins_on_rows_that_were_not_decided(other, outcome):
    said = UNDECIDED.reference
    report = report_of([Row(said, said)] * 10, [Row(said, other)] * 9 + [Row(said, said)], judged=True)
    assert report.against.differences["intent"].outcome == outcome


def test_spearman_with_ties_and_gaps():
    # By hand: the ranks are 1, 2.5, 2.5, 4 and 1, 3, 2, 4.
    found = spearman([1, 2, 2, 3, None, 9], np.array([0.1, 0.5, 0.2, 7, 0, np.nan]))
    assert (found.rho, found.rows) == (pytest.approx(4.5 / (4.5 * 5) ** 0.5), 4)
    assert spearman([1, 2, 3], np.zeros(3)).rho is None


def test_agreement_with_people_is_what_jiwer_gives(rated):
    rows = [Row(row["text"], row["pred_text"]) for row in rated]
    found = report_of(rows, ratings={"people": [row["rating"] for row in rated]}).ratings["people"]
    expected = {"ml": (-0.68, -0.75), "en": (-0.79, -0.91)}[rated[0]["language"]]
    assert (found["wer"].rho, found["cer"].rho) == pytest.approx(expected, abs=0.015)


def test_rows_to_review_come_worst_first():
    report = report_of([KEPT, UNDECIDED, LOST], judged=True)
    assert [(row.index, row.flags[0]) for row in report.review] == [
        (2, "negation changed"),
        (1, "intent undecided"),
    ]
    assert [(each.said, each.heard, each.sign) for each in report.review[0].aligned[1:3]] == [
        ("did", "did", ""),
        ("not", "", "L!"),
    ]


@pytest.mark.parametrize("text", ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "  =1", "\tx", "＝1"])
def test_no_cell_is_a_formula(text):
    rows = [Row(text, text, source=text)]
    report = report_of(rows)
    (line,) = csv.DictReader(io.StringIO(spreadsheet.rows_csv(report, rows).decode("utf-8-sig")))
    assert [line[name] for name in ("reference", "hypothesis", "domain", "wer")] == ["'" + text] * 3 + ["0"]
    assert f'"\'{text}"' in spreadsheet.summary_csv(report).decode()


def test_a_report_without_text_has_none_in_any_form():
    rows = [Row("Then Zubeida did not pay 7319.", "Then Xubaida did pay 7318.")] * 2
    for text in (True, False):
        report = report_of(rows, rows, judged=True, text=text)
        forms = msgspec.json.encode(report), page.html(report), spreadsheet.rows_csv(report, rows, rows)
        assert [b"ubeida" in form.lower() or b"ubaida" in form.lower() for form in forms] == [text] * 3
        assert len(report.summary.critical) == 4


def test_the_page_in_a_browser(tmp_path):
    browser = shutil.which("chromium") or pytest.skip("chromium is not installed")
    from playwright.sync_api import sync_playwright

    markup = '"><img src=x onerror=alert(1)>'
    rows = [Row("പണം കൊടുത്തില്ല", "പണം കൊടുത്തു", source=markup), Row(f"No {markup}", markup)]
    report = report_of(rows, rows, judged=True, set_name=markup, ratings={markup: [1, 2]})
    (tmp_path / "report.html").write_bytes(page.html(report))
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=browser).new_page()
        tab.set_viewport_size({"width": 390, "height": 800})
        tab.set_default_timeout(120_000)
        requests = []
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto((tmp_path / "report.html").as_uri())
        assert (len(requests), tab.locator("img, script").count()) == (1, 0)
        assert markup in tab.inner_text("h1")
        assert tab.evaluate("document.documentElement.scrollWidth") <= 390
        said, heard = tab.locator("article > [lang=ml] .critical bdi").all()
        assert (said.inner_text(), heard.inner_text()) == ("കൊടുത്തില്ല", "കൊടുത്തു")
        assert said.bounding_box()["x"] == heard.bounding_box()["x"]
        assert "built-in rules" in tab.inner_text("main") and "LLM" not in tab.inner_text("main")
