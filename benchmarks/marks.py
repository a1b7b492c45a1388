"""Fit the words' risks, and measure the marks, the alternatives, the estimate and a simulated operator.

It reads the file that `benchmarks.hearings` writes. The speakers are dealt into four folds, and each fold
is measured with weights that were fitted on the other three. Last, it prints risk.toml, fitted on all.
"""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path

import msgspec
import numpy as np

from dictation.document.risk import FITTED, FirstHearing, log_odds, risk_from
from dictation.document.runs import placed, segment, whole_words
from dictation.feedback.alternatives import choices_at
from dictation.feedback.estimate import kind_of_mark
from dictation.feedback.second_hearing import WORD, evidence_for
from dictation.formatting import write
from dictation.formatting.conventions import conventions_for
from dictation.protocol.events import Estimate
from dictation.recognition.endpointing import Span
from dictation.recognition.policy import Commit
from dictation.session.core import CaseOptions, Session
from models.recogniser import SecondOpinion, Word, to_samples, to_seconds
from scribe_live import CostModel
from scribe_live.alignment.edits import adjacent_runs
from scribe_live.numbers import is_number_word
from scribe_live.scoring.comparison import compare
from scribe_live.scoring.cost import CorrectionCost
from tui.screen.state.buffer import Spans
from tui.screen.state.flags import next_stop, with_context

FOLDS = 4
FIRST_SHARE, SECOND_SHARE = 0.12, 0.08  # Of accented words. With the critical words, an eighth in all.
ONLY_MEASURED = ("en-south-asian", "held-out")
GROUPS = {"en-south-asian": "Accented", "en-commonvoice": "Accented", "held-out": "Synthetic court sentences"}
CONVENTIONS, COSTS = conventions_for("en", ""), CostModel()


class Recording:
    def __init__(self, row):
        self.speaker = row.get("speaker") or row["audio_filepath"]
        self.set, self.groups = row["set"], [GROUPS.get(row["set"], row["set"])]
        self.is_accented = self.groups == ["Accented"]
        # The lecture's text was edited, so it is not quite what was said.
        if self.is_accented and not row["audio_filepath"].startswith("lecture"):
            self.groups.append("Accented, without the lecture")
        # The model was trained on voices like the synthetic ones, so they would make every word look safe.
        self.may_be_fitted = self.set not in (*ONLY_MEASURED, "tuning")
        self.commits = [
            Commit(msgspec.convert(each["words"], tuple[Word, ...]), Span(*each["span"]), 0, each["gap"])
            for each in row["log"]
            if isinstance(each, dict)
        ]
        self.opinions = msgspec.convert(row["sentences"], list[SecondOpinion])
        session = self.dictated()
        self.comparison = compare(write(row["text"], CONVENTIONS), session.document.text, "en")
        edits = [edit for edit in self.comparison.edits if edit.is_error and edit.category != "punctuation"]
        self.errors = list(adjacent_runs([edit for edit in edits if edit.kind not in ("case", "hyphen")]))
        self.wrong = [self.span_of([edit]) for run in self.errors for edit in run if edit.kind != "deletion"]
        wrong_times = [word for at, word in words_in(session) if overlaps(at, word, self.wrong)]
        hearing, self.first, self.second, self.labels = FirstHearing(), [], [], []
        for opinion in self.opinions:
            sentence = session.unheard.take_sentence()
            for word, second in zip(sentence, evidence_for(sentence, opinion), strict=True):
                if first := hearing.evidence(word.text, word.probability):
                    self.first.append(first)
                    self.second.append(second)
                    middle = (word.start + word.end) // 2
                    self.labels.append(any(each.start <= middle < each.end for each in wrong_times))

    def dictated(self):
        session = Session(CONVENTIONS, CaseOptions())
        self.events = [event for commit in self.commits for event in session.commit(commit)]
        self.events += session.finish()
        return session

    def span_of(self, run):
        return self.comparison.hypothesis.span(run[0].heard_start, run[-1].heard_end)


def words_in(session):
    words = placed(whole_words(run for _, run in session.document.runs()), 0)
    return [(at, word) for at, word in words if WORD.search(word.text)]


def overlaps(at, word, spans):
    """A missing word's point belongs to the word before it."""
    return any(start < at + len(word.text) + (start == end) and at < end for start, end in spans)


def logistic(evidence, labels):
    """Newton's method, with a light ridge."""
    x = np.array([[1, *each.values()] for each in evidence], float)
    weights, ridge = np.zeros(x.shape[1]), np.diag([1e-6] + [1.0] * (x.shape[1] - 1))
    for _ in range(20):
        p = 1 / (1 + np.exp(-x @ weights))
        weights += np.linalg.solve((x.T * (p * (1 - p))) @ x + ridge, x.T @ (labels - p) - ridge @ weights)
    return dict(zip(["bias", *evidence[0]], weights.round(3).tolist(), strict=True))


def fit_punctuation(recordings):
    """The punctuation errors, missing marks included, for each mark of a kind that was written.

    It is fitted on each set's totals, since the estimate is for minutes of speech and not for a clip.
    """
    kinds, totals = ["errors_per_comma", "errors_per_stop"], defaultdict(Counter)
    for each in recordings:
        tokens = each.comparison.hypothesis.tokens
        totals[each.set].update(kind_of_mark(t.text) for t in tokens if t.category == "punctuation")
        totals[each.set]["errors"] += each.comparison.tally.punctuation
    counts = [[each[kind] for kind in kinds] for each in totals.values()]
    weights = np.linalg.lstsq(counts, [each["errors"] for each in totals.values()])[0]
    return dict(zip(kinds, weights.clip(0).round(3).tolist(), strict=True))


def fit(everything):
    recordings = [each for each in everything if each.may_be_fitted]
    labels = np.array([label for each in recordings for label in each.labels])
    accented = np.array([each.is_accented for each in recordings for _ in each.labels])
    first = logistic(evidence := [e for each in recordings for e in each.first], labels)
    risks = np.array([risk_from(each, first) for each in evidence])
    evidence = [e for each in recordings for e in each.second]
    evidence = [each | {"first": log_odds(risk)} for each, risk in zip(evidence, risks, strict=True)]
    second = logistic(evidence, labels)
    later = np.array([risk_from(each, second) for each in evidence])
    tallies = [each.comparison.tally for each in recordings]
    marks = {
        "first": round(np.quantile(risks[accented], 1 - FIRST_SHARE), 3),
        "second": round(np.quantile(later[accented], 1 - SECOND_SHARE), 3),
        "critical": FITTED["marks"]["critical"],
    }
    estimate = {
        "errors_per_risk": round(sum(t.lexical + t.numeral + t.entity for t in tallies) / risks.sum(), 3),
    } | fit_punctuation([each for each in everything if each.set not in ONLY_MEASURED])
    return {"first": first, "second": second, "marks": marks, "estimate": estimate}


def is_number(text):
    return any(map(str.isdigit, text)) or is_number_word(WORD.search(text)[0].lower(), "en")


def tab_stops(text, doubts):
    """Where the screen's Tab key stops, if these spans are marked."""
    spans, stops = Spans(), []
    spans.add(doubts)
    while stop := next_stop(text, spans, Spans(), "en", stops[-1][1] if stops else 0, True):
        stops.append((stop.start, stop.end))
    return stops


def seconds_to_hear(stops, text, words):
    """Going to each stop, and playing it as the screen does unless it was heard with the one before."""
    key, seconds, heard_to = COSTS.key_seconds("en"), 0, 0
    for start, end in stops:
        seconds += key + COSTS.find
        if end > heard_to:
            first, heard_to = with_context(text, start, end)
            played = [word for at, word in words if overlaps(at, word, [(first, heard_to)])]
            seconds += key + to_seconds(played[-1].end - played[0].start)
    return seconds


def simulate(recording, session, sums):
    """One operator hears everything and misses nothing. The other goes only where Tab stops."""
    comparison, words, key = recording.comparison, words_in(session), COSTS.key_seconds("en")
    said, heard = comparison.reference, comparison.hypothesis

    def spans_of(chosen):
        return [
            (at + len(w.text) - len(w.text.lstrip()), at + len(w.text)) for at, w in words if chosen(at, w)
        ]

    stops = tab_stops(heard.text, spans_of(lambda _, word: word.doubtful))
    wrong = list(map(recording.span_of, recording.errors))
    perfect = tab_stops(heard.text, spans_of(lambda at, word: overlaps(at, word, wrong)))
    sentences = segment([word for _, word in words], pause=to_samples(1.5), longest=to_samples(30))
    numbers = COSTS.check_number * sum(is_number(word.text) for _, word in words)
    sums["checking numbers, in each, s"] += numbers
    sums["hearing everything, s"] += (
        sum(to_seconds(each[-1].end - each[0].start) for each in sentences) + numbers
    )
    sums["by the marks, s"] += seconds_to_hear(stops, heard.text, words) + numbers
    sums["with perfect marks and alternatives, s"] += (
        seconds_to_hear(perfect, heard.text, words) + numbers + (COSTS.recall + key) * len(wrong)
    )
    for run in recording.errors:
        start, end = recording.span_of(run)
        typing = CorrectionCost(said.tokens, heard.tokens, COSTS, "en").seconds(run, critical=False)
        typing -= COSTS.check_number * any(edit.category == "numeral" for edit in run)  # Counted above.
        is_numeric = any(
            map(is_number, WORD.findall(said.quote(run[0].start, run[-1].end) + " " + heard.text[start:end]))
        )
        sums["hearing everything, s"] += typing
        sums["wrong places"] += 1
        sums["wrong numbers"] += is_numeric
        stop = next(((a, b) for a, b in stops if start < b + 2 * (start == end) and a < end), None)
        if not stop:
            sums["wrong places left"] += 1
            sums["wrong numbers left"] += is_numeric
            continue
        right = plain(
            heard.text[:start] + " " + said.quote(run[0].start, run[-1].end) + " " + heard.text[end:]
        )
        choices = choices_at(session.document, *stop, (), ())
        results = [plain(heard.text[: each.start] + each.text + heard.text[each.end :]) for each in choices]
        sums["wrong places found"] += 1
        if right in results:
            sums["right alternative offered"] += 1
            sums["right alternative first"] += right == results[0]
            sums["by the marks, s"] += COSTS.recall + key
        else:
            sums["by the marks, s"] += typing - COSTS.find - COSTS.move


def plain(text):
    return [word.lower() for word in WORD.findall(text)]


def measure(recording, sums):
    """A row for each word: whether it is wrong, its probability, and its risk and mark after each hearing."""
    session = recording.dictated()
    rows = [
        [overlaps(at, w, recording.wrong), w.probability, w.risk, w.doubtful] for at, w in words_in(session)
    ]
    for name in ("first", "second"):
        estimate = [event for event in recording.events if isinstance(event, Estimate)][-1]
        sums[f"errors estimated, {name} hearing"] += sum(estimate.errors.values())
        for opinion in recording.opinions if name == "first" else ():
            recording.events += session.hear_again(session.unheard.take_sentence(), opinion)
    sums["errors"] += sum(recording.comparison.score.errors.values())
    sums["seconds estimated"] += estimate.correction_seconds
    sums["seconds by the scorer"] += recording.comparison.tally.correction_seconds
    simulate(recording, session, sums)
    return [[*row, word.risk, word.doubtful] for row, (_, word) in zip(rows, words_in(session), strict=True)]


def report(rows):
    wrong, probability, first, marked, second, marked_later = np.array(rows, float).T
    print(f"{len(wrong)} words, {wrong.sum():.0f} wrong. Caught with marks on 5%, 12.5%, 20% and 30%:")
    for name, risk in (("probability", -probability), ("first", first), ("second", second)):
        caught = np.cumsum(wrong[np.argsort(-risk, kind="stable")]) / wrong.sum()
        print(
            f"  {name}", *(f"{caught[int(share * len(wrong)) - 1]:.0%}" for share in (0.05, 0.125, 0.2, 0.3))
        )
    for name, marks in (("first", marked), ("second", marked_later), ("under 0.5", probability < 0.5)):
        print(f"Marks, {name}: on {marks.mean():.1%} of words, catching {marks @ wrong / wrong.sum():.0%}")
    for name, risk in (("first", first), ("second", second)):
        bins = np.digitize(risk, [0.05, 0.2, 0.5])
        chosen = [bins == each for each in np.unique(bins)]
        print(
            f"Risk / wrong, {name}:",
            *(f"{risk[c].mean():.1%} / {wrong[c].mean():.1%} of {c.sum()};" for c in chosen),
        )


def main(files):
    recordings = [
        Recording(json.loads(line)) for file in files for line in file.read_text("utf-8").splitlines()
    ]
    speakers = list(dict.fromkeys(each.speaker for each in recordings))
    rows, sums = defaultdict(list), defaultdict(Counter)
    for group in (speakers[at::FOLDS] for at in range(FOLDS)):
        FITTED.update(fit([each for each in recordings if each.speaker not in group]))
        for each in recordings:
            if each.speaker in group:
                measured = measure(each, own := Counter())
                for name in each.groups:
                    rows[name] += measured
                    sums[name].update(own)
    for group in rows:
        print(f"\n{group}: {sum(group in each.groups for each in recordings)} recordings")
        report(rows[group])
        print(*(f"{name}: {value:.0f}" for name, value in sorted(sums[group].items())), sep="\n")
    for table, values in fit(recordings).items():
        print(f"\n[{table}]", *(f"{name} = {value}" for name, value in values.items()), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    main(parser.parse_args().files)
