"""The scorer's speed and memory, each as a ratio measured in this run.

python benchmarks/scoring.py [peer] [sentences] [command] [long] [live] [aside] [cache]
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path

from scribe_live import LiveScorer, Row, ScribeError, evaluate, score, warm_up

PHRASES = ["PW1", "Ex.P12", "19.02.2010", "Rs. 1,50,000/-", "Section 302 IPC", "not", "High Court", "25"]


def make_words(count, seed):
    """Made-up words with the frequencies of real ones, punctuated, with a court phrase in every fifty."""
    rng = random.Random(seed)
    lexicon = ["".join(rng.choices("etaoinshrdlucmfw", k=rng.randint(2, 9))) for _ in range(8000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(lexicon) + 1)))
    words = []
    for word in rng.choices(lexicon, cum_weights=weights, k=count):
        draw = rng.random()
        words.append(
            rng.choice(PHRASES) if draw < 0.02 else word + ("." if draw > 0.94 else "," * (draw > 0.9))
        )
    return words


def misheard(words, rng, rate=0.15):
    heard = []
    for word in words:
        draw = rng.random() / rate
        if draw < 0.6:
            heard.append(rng.choice(words) if draw < 0.3 else word[:-1] + "y")
        elif draw < 0.8:
            heard += [word, rng.choice(words)]
        elif draw >= 1:
            heard.append(word)
    return heard


def make_pair(tokens, seed=0):
    words = make_words(round(tokens / 1.1), seed)
    return " ".join(words), " ".join(misheard(words, random.Random(seed)))


def seconds(function, repeats=1):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return statistics.median(times)


def verdict(name, figures, met):
    print(f"{'met   ' if met else 'MISSED'} {name}: {figures}", flush=True)
    return met


def peer():
    import scribe

    pair = make_pair(2000)
    theirs = seconds(lambda: scribe.text_error_rates(*pair, scribe.DomainConfig.legal()))
    ours, paper = (seconds(lambda paper=paper: score(*pair, paper=paper), 7) for paper in (False, True))
    figures = f"{ours * 1000:.0f} ms (--paper {paper * 1000:.0f}) against {theirs:.1f} s"
    figures += f": {theirs / ours:.0f}x"
    return verdict(f"{score(*pair).tokens:,} tokens, 100x scribe-eval", figures, theirs / ours >= 100)


def make_rows(count):
    rng, words = random.Random(0), make_words(200_000, 0)
    starts = [rng.randrange(len(words) - 25) for _ in range(100_000)][:count]
    texts = [words[start : start + rng.randint(8, 22)] for start in starts]
    return [Row(" ".join(text), " ".join(misheard(text, rng))) for text in texts]


def as_records(rows):
    return [{"text": row.reference, "pred_text": row.hypothesis} for row in rows]


def sentences():
    import scribe

    rows = make_rows(100_000)
    records = as_records(rows[:10_000])
    theirs = seconds(lambda: scribe.evaluate_records(records, domain_config=scribe.DomainConfig.legal()))
    ours, many = seconds(lambda: evaluate(rows[:10_000])), seconds(lambda: evaluate(rows))
    figures = (
        f"{ours:.1f} s against {theirs:.1f} s: {theirs / ours:.1f}x; 100,000 take {many / ours:.1f}x as long"
    )
    return verdict("10,000 sentences, 3x scribe-eval", figures, theirs / ours >= 3 and many / ours <= 12)


def process_seconds(*arguments):
    before = sum(os.times()[2:4])
    subprocess.run([sys.executable, "-c", *arguments], stdout=subprocess.DEVNULL, check=True)
    return sum(os.times()[2:4]) - before


def command():
    """From a file to totals, each in a process of its own. Ours also loads numba, and makes the report."""
    peer_code = (
        "import scribe, sys\n"
        "rows = scribe.compute_sample_errors(sys.argv[1], domain_config=scribe.DomainConfig.legal())\n"
        "scribe.compute_aggregate_metrics(rows)"
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "set.jsonl")
        path.write_text("".join(json.dumps(record) + "\n" for record in as_records(make_rows(10_000))))
        theirs = process_seconds(peer_code, path)
        ours = process_seconds("import tui.cli; tui.cli.main()", "evaluate", path, "--json")
    figures = f"{ours:.1f} s against {theirs:.1f} s: {theirs / ours:.1f}x"
    return verdict("the whole command on 10,000, 4x scribe-eval", figures, theirs / ours >= 4)


def run_command(folder, pair, environment=None):
    """The seconds, peak megabytes and output of `scribe-live score` in a process of its own."""
    paths = [Path(folder, name) for name in ("reference.txt", "hypothesis.txt")]
    for path, text in zip(paths, pair, strict=True):
        path.write_text(text, "utf-8")
    # A child's own ru_maxrss starts from its parent's, so the peak is read from /proc.
    code = (
        "import atexit, pathlib, tui.cli\n"
        "atexit.register(lambda: print(pathlib.Path('/proc/self/status').read_text()))\n"
        "tui.cli.main()"
    )
    start = time.perf_counter()
    command = [sys.executable, "-c", code, "score", *paths, "--json"]
    output = subprocess.run(command, capture_output=True, text=True, check=True, env=environment).stdout
    return time.perf_counter() - start, int(output.rpartition("VmHWM:")[2].split()[0]) / 1000, output


def long():
    small, large = make_pair(10_000), make_pair(100_000)
    short, full = seconds(lambda: score(*small), 5), seconds(lambda: score(*large), 3)
    with tempfile.TemporaryDirectory() as folder:
        _, megabytes, _ = run_command(folder, large)
    figures = f"{full:.2f} s, {full / short:.1f}x the time of 10,000; the command peaks at {megabytes:.0f} MB"
    met = verdict("100,000 tokens, 15x and 300 MB", figures, full / short <= 15 and megabytes < 300)
    other, start = make_pair(100_000, seed=1)[0], time.process_time()
    try:
        outcome = f"WER_S {score(large[0], other).wer_s:.0%}"
    except ScribeError:
        outcome = "refused"
    taken = time.process_time() - start
    return verdict("100,000 unrelated tokens", f"{outcome} after {taken:.1f} s", taken < 30) and met


def live():
    words, rng = make_words(46_000, 0), random.Random(0)
    scorer, times = LiveScorer(" ".join(words)), {500: [], 50_000: []}
    for at in range(0, len(words), 3):
        text = " " + " ".join(misheard(words[at : at + 3], rng))
        start = time.process_time()
        tokens = scorer.commit(text).tokens
        scorer.changes()
        for centre, taken in times.items():
            if abs(tokens - centre) < 400:
                taken.append(time.process_time() - start)
    early, late = (statistics.mean(taken) * 1000 for taken in times.values())
    figures = f"{late:.2f} ms against {early:.2f} ms: {late / early:.2f}x"
    return verdict("a commit at token 50,000, 2x one at 500", figures, late <= 2 * early)


def aside():
    words, rng = make_words(4000, 0), random.Random(0)
    scorer = LiveScorer(" ".join(words))

    def say(spoken):
        for at in range(0, len(spoken), 3):
            scorer.commit(" " + " ".join(spoken[at : at + 3]))
            scorer.changes()

    heard, talk = misheard(words[:2000], rng), rng.choices(words, k=6000)
    reading = seconds(lambda: say(heard)) / len(heard) * 3000
    say(talk[:4000])
    talking = seconds(lambda: say(talk[4000:])) / 2000 * 3000
    figures = f"{talking:.2f} ms against {reading:.2f} ms"
    return verdict(
        "a commit 5,000 words into an aside, as cheap as in a reading", figures, talking <= reading
    )


def cache():
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"NUMBA_CACHE_DIR": folder, "NUMBA_DEBUG_CACHE": "1"}
        first, second = (run_command(folder, ("I did not go.", "I did go."), environment) for _ in range(2))
    compiled = ["data saved" in run[2] for run in (first, second)]
    return verdict(
        "the second score compiles nothing",
        f"{first[0]:.1f} s, then {second[0]:.1f} s",
        compiled == [True, False],
    )


if __name__ == "__main__":
    checks = {check.__name__: check for check in (peer, sentences, command, long, live, aside, cache)}
    warm_up()
    results = [checks[name]() for name in sys.argv[1:] or checks]
    sys.exit(not all(results))
