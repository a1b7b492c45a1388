import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dictation.formatting import Change, write
from dictation.formatting import formatter as formatter_module
from models.recogniser import text_of
from scribe_live.numbers import is_negation
from tests.dictation.formatting.support import CASES, LANGUAGES, Dictated, timed, words_of


def shuffled_speech(language, rng, size):
    """Fragments of the cases, run together, so that the rules meet in ways that nobody planned."""
    sentences = [raw.split() for code, raw, _ in CASES if code == language]
    words = []
    while len(words) < size:
        sentence = rng.choice(sentences)
        start = rng.randrange(len(sentence))
        words += sentence[start : start + rng.randint(1, 7)]
    return " ".join(words)


def commit_in_cuts(dictated, words, rng):
    while words:
        size = rng.randint(1, 6)
        dictated.commit(words[:size])
        words = words[size:]


@settings(max_examples=120, derandomize=True, deadline=None)
@given(st.sampled_from(("en", "en", *LANGUAGES)), st.integers())
def test_the_result_does_not_depend_on_commits(bundled, language, seed):
    rng = random.Random(seed)
    text = shuffled_speech(language, rng, 40)
    dictated = Dictated(bundled(language))
    commit_in_cuts(dictated, words_of(text), rng)
    assert dictated.text == write(text, bundled(language))


def test_nor_does_it_in_a_long_dictation_with_pauses(bundled):
    rng = random.Random(1)
    parts = shuffled_speech("en", rng, 1500).split()
    words = timed(" ".join(part + " /" * (rng.random() < 0.2) for part in parts))
    whole, cut = Dictated(bundled()), Dictated(bundled())
    whole.commit(words)
    commit_in_cuts(cut, words, rng)
    assert cut.text == whole.text != text_of(words)


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_negation_is_never_lost(bundled, language):
    negation = {"en": "never", "hi": "नहीं", "ml": "ഇല്ല", "kn": "ಇಲ್ಲ"}[language]
    assert is_negation(negation, language)
    commands = bundled(language).command_file.commands.values()
    scratches = [phrase for command in commands if command.does == "scratch" for phrase in command.say]
    rng = random.Random(2)
    for code, raw, _ in CASES:
        if code == language and not any(phrase in raw.lower() for phrase in scratches):
            words = raw.split()
            words.insert(rng.randint(0, len(words)), negation)
            assert negation in write(" ".join(words), bundled(language)).lower()


def test_not_is_a_zero_only_between_the_digits_of_a_name(bundled):
    for raw in [
        "rupees five not six",
        "five not six rupees",
        "on five not six May 2010",
        "PW five not six",
    ]:
        assert " not " in write(raw, bundled())


def test_later_words_revise_a_form(bundled):
    dictated = Dictated(bundled())
    shown = []
    for word in ("Under section", " four", " ninety", " eight", " A", "."):
        dictated.commit(word)
        shown.append(dictated.text.removeprefix("Under "))
    assert shown == ["section", "Section 4", "Section 490", "Section 498", "Section 498A", "Section 498A."]


def test_changes_touch_only_what_differs(bundled):
    assert Dictated(bundled()).commit("See section one twenty B now.") == [
        Change(4, 5, "S", "format"),
        Change(12, 23, "120", "format"),
    ]


def test_changes_keep_graphemes_whole(bundled):
    dictated = Dictated(bundled("kn"))
    dictated.commit("ಕಲಂ ಮುನ್ನೂರ")
    (change,) = dictated.commit(" ಏಳರ")
    assert (change.start, change.text) == (4, "307")


@pytest.mark.parametrize(
    "command",
    [", full stop.", " comma", ". New paragraph.", ". Scratch that.", ". Insert oath.", ". Question,"],
)
def test_a_command_is_one_change(bundled, command):
    dictated = Dictated(bundled())
    dictated.commit("He came. He paid five hundred rupees")
    assert [change.cause for change in dictated.commit(command)] == ["command"]


def test_a_mark_that_arrives_late_is_no_second_command(bundled):
    dictated = Dictated(bundled())
    dictated.commit("He came full stop")
    assert [change.cause for change in dictated.commit(".")] == ["format"]
    assert dictated.text == "He came."


def test_a_command_gives_way_when_it_turns_out_to_be_testimony(bundled):
    dictated = Dictated(bundled())
    dictated.commit("They began new line")
    assert dictated.text == "They began\n"
    dictated.commit(" of work.")
    assert dictated.text == "They began new line of work."


@pytest.mark.parametrize(
    ("spoken", "written"),
    [
        ("He came / period", "He came."),
        ("It was a long period", "It was a long period"),
        ("He came. Answer / perhaps", "He came.\n\nA. Perhaps"),
        ("He came. Answer perhaps", "He came. Answer perhaps"),
        ("It is what I referred to / full stop / he left", "It is what I referred to. He left"),
        ("He came. Doctor saw scratch that he got", "He came. Doctor saw scratch that he got"),
        ("He came. Doctor saw / scratch that / he left", "He came. He left"),
        ("under section four / ninety / eight A", "Under Section 498A"),
    ],
)
def test_pauses(bundled, spoken, written):
    dictated = Dictated(bundled())
    dictated.commit(timed(spoken))
    assert dictated.text == written


def test_with_no_marks_a_scratch_goes_back_to_the_last_pause(bundled):
    dictated = Dictated(bundled())
    dictated.commit(timed("He went on " * 30 + "/ and fell / scratch that"))
    assert dictated.text == ("He went on " * 30).strip()


@pytest.mark.parametrize(
    ("raw", "marked"),
    [
        ("He paid rupees one lakh fifty.", ["rupees one lakh fifty"]),
        ("He paid rupees one lakh fifty thousand.", []),
        ("It is under section thirteen one.", ["section thirteen one"]),
        ("It was on 30 February 2019 at home.", ["30 February 2019"]),
        ("He came. He ran, scratch that, he left.", ["came"]),
        ("He came. He ran. Scratch that. He left.", []),
        ("He came full stop he left", ["came"]),
        ("He came, full stop. He left.", []),
    ],
)
def test_a_second_reading_is_marked_once(bundled, raw, marked):
    for commits in ([words_of(raw)], [[word] for word in words_of(raw)]):
        dictated = Dictated(bundled())
        assert [it.text for words in commits for it in dictated.commit(words) if it.doubtful] == marked


def test_sealed_text_stays(bundled):
    dictated = Dictated(bundled())
    dictated.commit("He came. See section 4")
    dictated.formatter.seal()
    dictated.commit(" ninety eight. Scratch that.")
    assert dictated.text == "He came. See Section 4"
    dictated.commit(" Scratch that.")
    assert dictated.text == "He came. See Section 4"


def test_a_seal_does_not_split_a_sum(bundled):
    dictated = Dictated(bundled())
    dictated.commit("He paid two lakh")
    dictated.formatter.seal()
    dictated.commit(" fifty thousand rupees.")
    assert dictated.text == "He paid two lakh fifty thousand rupees."


def test_resumes_after_existing_text(bundled):
    dictated = Dictated(bundled(), "Old section four.\n\n")
    dictated.commit(" P W one came full stop")
    assert dictated.text == "Old section four.\n\nPW1 came."


@pytest.mark.parametrize(("text", "space"), [('He said "', ""), ("He came (", ""), ('He said "no"', " ")])
def test_no_space_follows_an_opening_mark_in_existing_text(bundled, text, space):
    dictated = Dictated(bundled(), text)
    dictated.commit(" twice")
    assert dictated.text == f"{text}{space}twice"


@pytest.mark.parametrize(
    "number", ["धारा एकसो, एकसठ", "5,020,000 रुप्य", "15 मार्च 2000, 21", "तीन लाख साथ हजार रुप्य"]
)
def test_a_hindi_number_that_whisper_may_have_broken_is_marked(bundled, number):
    changes = Dictated(bundled("hi")).commit(f"{number} लिखा है")
    assert [change.text for change in changes if change.doubtful] == [number]


def test_the_work_of_a_word_does_not_grow(bundled, monkeypatch):
    dictated = Dictated(bundled())
    sentence = words_of(" He paid P W one and left full stop")
    steps, step = [], formatter_module.step

    def counted(raw, output, *rest):
        steps.append(len(raw.tokens) + len(output.fragments))
        return step(raw, output, *rest)

    monkeypatch.setattr(formatter_module, "step", counted)
    work = []
    for _ in range(300):
        steps.clear()
        dictated.commit(sentence)
        work.append(sum(steps))
    assert work[-1] == work[150]
