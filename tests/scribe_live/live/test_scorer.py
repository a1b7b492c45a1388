import random

import pytest

from scribe_live import LiveScorer, ScribeError, Timing, score

NAMES = [
    "Raman",
    "Leela",
    "Joseph",
    "Fathima",
    "Suresh",
    "Anita",
    "Gopal",
    "Mary",
    "Basheer",
    "Kavya",
    "Vinod",
]
PLACES = ["market", "temple", "school", "bridge", "station", "harbour", "clinic", "mill", "bank", "library"]
STORY = """I am a driver, and I live near the old market. On 19.02.2010 at 10:30 p.m. I was walking home.
A white car stopped beside the temple gate, and two men got down from it. The taller man carried an iron rod.
He shouted at my neighbour and demanded Rs. 5,000/- from him. My neighbour said that he had no money at all.
Then the other man pushed him against the wall of the school. I ran towards them and called loudly for help.
Several people came out of their houses with torches. Both men escaped in the direction of the river bridge.
We took the injured man to the district hospital by autorickshaw. The doctor stitched a wound on his forehead.
Next morning I gave my statement, which is Ex.P1, to the police. They charged both under Section 324 IPC."""
LINES = STORY.splitlines()


def deposition(paragraphs, rng):
    """The same few phrases over and over."""
    return [
        f"PW{number} stated that he saw {rng.choice(NAMES)} near the {rng.choice(PLACES)} on that day. "
        "It is not correct to say that I am deposing falsely. "
        f"I know {rng.choice(NAMES)} for {number + 2} years."
        for number in range(1, paragraphs + 1)
    ]


def read(script, text, size=3, **options):
    live, words = LiveScorer(script, **options), text.split()
    for at in range(0, len(words), size):
        live.commit(" ".join(words[at : at + size]))
    return live


def speak(live, text, spoken=None):
    """Commit `text`, with the time that it takes to say `spoken`."""
    spoken = text if spoken is None else spoken
    seconds = (len(spoken) + 3 * sum(map(str.isdigit, spoken))) / 12
    return live.commit(" " + text if text else "", Timing(0, seconds + 1, seconds))


def tokens(text):
    return score(text, text).tokens


def garble(words, rng, rate):
    heard = []
    for word in words:
        draw = rng.random() / rate
        if draw < 0.3:
            heard.append(rng.choice(words))
        elif draw < 0.6:
            heard.append(word.lower().strip(".,")[:-1] + "x")
        elif draw < 0.8:
            heard += [word, rng.choice(words)]
        elif draw >= 1:
            heard.append(word)
    return heard


SCRIPTS = {
    "story": STORY,
    "deposition": "\n".join(deposition(6, random.Random(0))),
    "ml": "ഇന്ന് അല്ലെങ്കിൽ നാളെയാകട്ടെ. അത് എനിക്ക് അറിയാം, പണം ഇല്ല. അവൻ അല്ല സുപ്രീം കോടതി പറഞ്ഞത്. " * 3,
    "hi": "मैं अभियुक्त को जानता हूँ। उस ने मुझ से 5,000 रुपये लिए। धारा 147,148 का आरोप सही नहीं है। " * 3,
}


@pytest.mark.parametrize("name", SCRIPTS)
@pytest.mark.parametrize("seed", range(25))
def test_a_straight_reading_finishes_with_the_batch_score(name, seed):
    rng, script = random.Random(seed), SCRIPTS[name]
    words = garble(script.split(), rng, rng.choice([0.05, 0.15, 0.3]))
    live, at, lead = LiveScorer(script), 0, rng.choice(["", " "])
    while at < len(words):
        size = rng.choice([1, 1, 2, 5, 30])
        live.commit((lead if at else "") + " ".join(words[at : at + size]))
        at += size
    assert live.finish() == score(script, " ".join(words))


@pytest.mark.parametrize("script", SCRIPTS.values(), ids=SCRIPTS)
def test_a_perfect_reading_never_shows_an_error(script):
    live = LiveScorer(script)
    for word in script.split():
        running = live.commit(word)
        assert (running.wer_s, running.skipped, live.changes().critical) == (0, 0, []), word
    assert (running.unread, live.position) == (0, len(script.rstrip()))


@pytest.mark.parametrize("size", [1, 3, 50])
def test_a_long_value_in_words_that_comes_out_in_figures_is_neither_skipped_nor_unread(size):
    script = """He took Rupees one lakh fifty thousand five hundred and twenty five from me at the shop.
        He came on the nineteenth day of February two thousand and ten.
        I paid two lakh fifty five thousand rupees."""
    heard = "He took Rs. 1,50,525/- from me at the shop. He came on 19.02.2010. I paid Rs. 2,55,000/-."
    final = read(script, heard, size).finish()
    assert (final, final.wer_s) == (score(script, heard), 0)


def test_a_decimal_point_that_begins_a_commit_is_not_a_stop():
    assert read("It was about .5 cm deep.", "It was about .5 cm deep.").finish().wer_s == 0


@pytest.mark.parametrize("lead", ["", " "])
def test_words_can_be_taken_back_by_count(lead):
    live = LiveScorer("I know the accused well.")
    for text in ("I know", lead + "the other", lead + "man, sir."):
        live.commit(text)
    assert live.retract_words(3).wer_s == 0
    live.commit(lead + "accused well.")
    assert live.finish() == score("I know the accused well.", "I know the accused well.")
    assert live.retract_words(99).tokens == 0


def test_a_stop_may_come_with_the_next_commit():
    live = LiveScorer("I know him. The next day he left.")
    assert live.commit("I know him").wer_s == 0
    assert live.commit(". The next").wer_s == 0
    live.commit(" day he left.")
    assert live.finish() == score("I know him. The next day he left.", "I know him. The next day he left.")


def test_the_unread_rest_is_no_error():
    live = LiveScorer("मैं अभियुक्त को जानता हूँ।", language="hi")
    assert (live.score.tokens, live.score.unread, live.finish().unread) == (0, 6, 6)
    live.commit("मैं अभियुक्त को")
    final = live.finish()
    assert (final.tokens, final.unread, final.wer_s, live.position) == (3, 3, 0, len("मैं अभियुक्त को"))


def test_starting_in_the_middle():
    final = read(STORY, " ".join(LINES[3:5])).finish()
    assert (final.wer_s, final.skipped) == (0, tokens(" ".join(LINES[:3])))
    assert final.unread == tokens(" ".join(LINES[5:]))


def test_skipping_a_paragraph_and_coming_back_to_it():
    live = read(STORY, " ".join(LINES[:2] + LINES[3:5]))
    (mark,) = live.marks
    assert (mark.kind, STORY[mark.start : mark.end]) == ("skipped", LINES[2])
    assert (live.score.wer_s, live.score.skipped) == (0, tokens(LINES[2]))
    for line in [LINES[2], *LINES[5:]]:
        live.commit(line)
    final = live.finish()
    assert (final.wer_s, final.skipped, final.repeated, final.tokens, live.marks) == (
        0,
        0,
        0,
        tokens(STORY),
        [],
    )


@pytest.mark.parametrize("again", ["The taller man carried an iron rod.", LINES[1], "carried an iron rod."])
def test_repeating(again):
    live = read(STORY, " ".join([*LINES[:2], again, *LINES[2:]]))
    final = live.finish()
    assert (final.wer_s, final.repeated, final.tokens) == (0, tokens(again), tokens(STORY))
    assert {mark.kind for mark in live.marks} == {"repeated"}


@pytest.mark.parametrize("times", [1, 12])
def test_speaking_off_the_script(times):
    asides = [
        "Please close the door, he said, and ask the man outside to wait.",
        "Is the fan on? I cannot hear.",
    ]
    aside = " ".join(f"{asides[at % 2]} Item{'abcdefghijkl'[at]}." for at in range(times))
    final = read(STORY, " ".join([*LINES[:2], aside, *LINES[2:]])).finish()
    assert (final.wer_s, final.skipped, final.repeated, final.off_script) == (0, 0, 0, tokens(aside))


@pytest.mark.parametrize("after", ["On", "10:30", "Rs.", "Section", "had no"])
def test_five_words_of_other_talk_are_no_error_even_inside_a_value(after):
    live = read(STORY, STORY.replace(f"{after} ", f"{after} please do not speak there ", 1))
    assert (live.finish().wer_s, live.changes().critical) == (0, [])


def test_a_critical_error_is_announced_within_four_words():
    live = read(STORY, " ".join(LINES[:2]) + " He shouted at my neighbour and demanded Rs. 6,000/-")
    assert not live.changes().critical
    live.commit("from him. My neighbour")
    assert [error.heard for error in live.changes().critical] == ["Rs. 6,000/-"]


@pytest.mark.parametrize("missing", range(1, 6))
@pytest.mark.parametrize("start", [0, 26, 70])
def test_a_few_missing_words_are_deletions(start, missing):
    words = STORY.split()
    text = " ".join(words[:start] + words[start + missing :])
    assert read(STORY, text).finish() == score(STORY, text)


def test_a_garbled_passage_is_not_a_skip_and_an_aside():
    text = " ".join([LINES[0], *(word[::-1] + "q" for word in " ".join(LINES[1:5]).split()), *LINES[5:]])
    assert read(STORY, text).finish() == score(STORY, text)


def test_an_unrelated_reading_scores_badly():
    final = read(
        STORY, " ".join(f"word{chr(97 + at % 26)}{chr(97 + at // 26)}" for at in range(100))
    ).finish()
    assert final.wer_s > 0.9


@pytest.mark.parametrize("seed", range(20))
def test_the_place_is_found_again_among_repeated_phrases(seed):
    rng = random.Random(seed)
    paragraphs = deposition(40, rng)
    script = "\n".join(paragraphs)
    stop, resume = rng.randrange(2, 10), rng.randrange(12, 38)
    live = read(script, " ".join(paragraphs[:stop]))
    words = " ".join(paragraphs[resume:]).split()
    for word in words[:12]:
        live.commit(word)
    assert live.position == script.index(paragraphs[resume]) + len(" ".join(words[:12]))
    live.commit(" ".join(words[12:]))
    final = live.finish()
    assert (final.wer_s, final.skipped) == (0, tokens(" ".join(paragraphs[stop:resume])))


def test_a_wrong_witness_among_repeated_phrases_is_an_error_not_a_jump():
    script = "\n".join(deposition(8, random.Random(1)))
    for wrong in ("PW4", "PW8"):
        text = script.replace(wrong, "PW3")
        assert read(script, text).finish() == score(script, text)


@pytest.mark.parametrize("with_next_words", [False, True])
def test_a_gap_with_speech_in_it_is_a_deletion(with_next_words):
    live = LiveScorer(STORY)
    for line in LINES[:3]:
        speak(live, line)
    if with_next_words:
        speak(live, LINES[4], spoken=LINES[3] + LINES[4])
    else:
        speak(live, "", spoken=LINES[3])
        speak(live, LINES[4])
    final = live.finish()
    assert (final.skipped, sum(final.errors.values())) == (0, tokens(LINES[3]))


def test_a_silent_gap_is_a_skip():
    live = LiveScorer(STORY)
    for line in LINES[:3]:
        speak(live, line)
    live.commit("", Timing(20, 40, speech=0))
    speak(live, LINES[4])
    assert (live.finish().skipped, live.finish().wer_s) == (tokens(LINES[3]), 0)


def test_speech_lost_at_the_end_is_a_deletion():
    live = LiveScorer(STORY)
    for line in LINES[:-1]:
        speak(live, line)
    speak(live, "", spoken=LINES[-1])
    assert live.finish() == score(STORY, " ".join(LINES[:-1]))


@pytest.mark.parametrize("extra", [LINES[1], "Thank you for watching, and please subscribe to this channel."])
@pytest.mark.parametrize("was_spoken", [False, True])
def test_words_with_no_speech_to_match_are_insertions(extra, was_spoken):
    live = LiveScorer(STORY)
    speak(live, LINES[0])
    speak(live, f"{LINES[1]} {extra}", spoken=None if was_spoken else LINES[1])
    speak(live, LINES[2])
    final = live.finish()
    apart, errors = final.repeated + final.off_script, sum(final.errors.values())
    assert (apart, errors) == ((tokens(extra), 0) if was_spoken else (0, tokens(extra)))


def test_scratch_that():
    live = read(STORY, LINES[0])
    before = live.score
    assert live.commit("A black van did not stop").wer_s > 0
    assert live.retract(len("A black van did not stop")) == before
    live.commit(" ".join(LINES[1:]))
    assert live.finish() == score(STORY, STORY)
    assert live.retract(10**6).tokens == 0


def test_the_formatter_can_rewrite_inside_a_word():
    live = LiveScorer("He saw PW12 there.")
    live.commit("He saw PW13")
    live.retract(1)
    live.commit("2 there.")
    assert live.finish().wer == 0


@pytest.mark.parametrize("seed", range(15))
def test_changes_add_up_and_retraction_leaves_no_trace(seed):
    rng = random.Random(seed)
    lines = [rng.choice(LINES) if rng.random() < 0.3 else line for line in LINES]
    words = garble(" ".join(lines).split(), rng, 0.1)
    live, shown, text = LiveScorer(STORY), [], ""
    for word in words:
        if rng.random() < 0.1:
            slip = " " + " ".join(rng.choice(LINES).split()[: rng.randrange(1, 15)])
            live.commit(slip)
            live.retract(len(slip))
        live.commit(" " + word)
        text += " " + word
        changes = live.changes()
        shown[changes.drop_from :] = changes.marks
        assert shown == live.marks
        running = live.score
        assert running.tokens + running.skipped + running.unread == tokens(STORY)
        assert sum(mark.category is not None for mark in shown) == sum(running.errors.values())
    at_once = LiveScorer(STORY)
    at_once.commit(text)
    assert live.finish() == at_once.finish()


def test_each_critical_error_is_reported_once():
    text = STORY.replace("no money", "money").replace("19.02", "18.02").replace("324 IPC", "324 BNS")
    live, told = LiveScorer(STORY), []
    for word in text.split():
        live.commit(word)
        told += live.changes().critical
    live.finish()
    told += live.changes().critical
    assert [(error.kind, error.reference) for error in told] == [
        ("number", "19.02.2010"),
        ("negation", "no"),
        ("reference", "IPC"),
    ]


def test_marks_point_into_the_script():
    script = "The witness saw two men near the gate at night."
    marks = read(script, "The witness was two men the gate at at night.").marks
    assert [(mark.kind, script[mark.start : mark.end], mark.heard) for mark in marks] == [
        ("substitution", "saw", "was"),
        ("deletion", "near", ""),
        ("insertion", "", "at"),
    ]


def test_an_empty_script_is_refused():
    with pytest.raises(ScribeError, match="script is empty"):
        LiveScorer(" \n")


@pytest.mark.parametrize("seed", range(40))
def test_any_jumble_of_commits_keeps_the_counts_consistent(seed):
    rng = random.Random(seed)
    whole = rng.choice(list(SCRIPTS.values()))
    script = rng.choice([whole, f'"{whole[:40]}"', "(Yes)"])
    words, live, shown = whole.split(), LiveScorer(script), []
    for _ in range(30):
        start, draw = rng.randrange(len(words)), rng.random()
        text = " ".join(
            garble(words[start : start + rng.choice([1, 5, 20, 60])], rng, rng.choice([0.01, 0.9]))
        )
        timing = rng.choice([None, Timing(0, rng.random() * 20)])
        if draw < 0.2:
            result = live.retract(rng.choice([1, 7, 100, 2000]))
        elif draw < 0.3:
            result = live.finish()
        else:
            result = live.commit(rng.choice([text, text, text, "", ". ", " (", "uh " * 50]), timing)
        assert min(result.skipped, result.unread) >= 0
        assert result.tokens + result.skipped + result.unread == tokens(script)
        changes = live.changes()
        shown[changes.drop_from :] = changes.marks
        assert shown == live.marks
        assert all(0 <= mark.start <= mark.end <= len(script) for mark in shown)
