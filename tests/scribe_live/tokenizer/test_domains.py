import pytest

from scribe_live import ScribeError, Vocabulary, score, tokenize


def entities(text, domain="legal"):
    return [token.text for token in tokenize(text, domain) if token.category == "entity"]


@pytest.mark.parametrize(
    ("domain", "text", "expected"),
    [
        ("legal", "I am PW1, u/s 302 IPC; see Ex.P1.", ["PW1", "u/s", "IPC", "Ex.P1"]),
        ("legal", "अग्रिम जमानत, സുപ്രീം കോടതി, ಜಾಮೀನು", ["अग्रिम जमानत", "സുപ്രീം കോടതി", "ಜಾಮೀನು"]),
        ("none", "PW1 of the High Court", []),
        ("medical", "Give 2.5 mg/kg after the ECG", ["2.5 mg/kg", "ECG"]),
        ("technical", "The REST of the rest is v1.2.3", ["REST", "v1.2.3"]),
        (["legal", "medical"], "PW1 took 500mg", ["PW1", "500mg"]),
    ],
)
def test_bundled_vocabularies(domain, text, expected):
    assert entities(text, domain) == expected


def test_a_dose_has_one_value_in_any_spacing():
    assert score("take 500mg", "take 500 mg", domain="medical").wer_s == 0
    assert score("take 500 mg", "take 500 ml", domain="medical").critical
    assert score("take 1.5 mg", "take 15 mg", domain="medical").errors["entity"] == 1


def test_the_longest_term_wins_across_files_and_line_breaks(tmp_path):
    short, long = tmp_path / "short.txt", tmp_path / "long.txt"
    short.write_text("# names\n@name: mine\n@category: X\nRam  # a witness\nREGEX: Form \\d+|Form \\d+ B\n")
    long.write_text("Ram Kumar Singh\r\nRam Kumar\r\nHigh Court of Kerala\r\n", "utf-16")
    text = "Ram\r\nKumar Singh and ram filed Form\n16 B in the High Court of\nKerala at Rampur"
    assert entities(text, [short, "legal", str(long)]) == [
        "Ram\r\nKumar Singh",
        "ram",
        "Form\n16 B",
        "High Court of\nKerala",
    ]


def test_vocabularies_that_come_over_the_wire():
    assert entities("Leela met രാമന്\u200d", Vocabulary.from_terms(["leela", "രാമൻ", " "])) == [
        "Leela",
        "രാമന്\u200d",
    ]
    assert entities("Will will", Vocabulary.from_text("@case_sensitive: true\nWill")) == ["Will"]


@pytest.mark.parametrize(
    ("text", "message"),
    [("a\nREGEX: (x", "line 2.*not valid"), ("@name legal", "line 1.*colon"), ("# x", "no terms")],
)
def test_a_bad_domain_file(text, message):
    with pytest.raises(ScribeError, match=message):
        Vocabulary.from_text(text)


def test_an_unknown_domain_lists_the_known_ones():
    with pytest.raises(ScribeError, match="legal, medical, technical"):
        score("a", "a", domain="lgal")
