import pytest

from dictation.settings import load_settings, set_default_model
from models.training.evaluate import Result, Trial, objection
from scribe_live import score

REFERENCE = "He did not see the accused at the gate that night."
WEAK = "He did not sea the excused at a gate that knight."
GOOD = "He did not see the accused at a gate that night."
DANGEROUS = "He did see the accused at the gate that night."


@pytest.mark.parametrize(
    ("texts", "reason"),
    [
        ({"old": WEAK, "new": GOOD}, None),
        ({"old": GOOD, "new": GOOD}, "no lower than the old model's"),
        ({"old": WEAK, "new": DANGEROUS}, "1 critical errors"),
        ({"old": WEAK, "new": GOOD, "default": REFERENCE}, "no lower than the default model's"),
    ],
)
def test_better_means_fewer_errors_and_no_more_critical_ones(texts, reason):
    results = {role: Result(score(REFERENCE, text, language="en"), [text]) for role, text in texts.items()}
    found = objection(Trial("test split", [REFERENCE], results))
    assert reason in found if reason else found is None


@pytest.mark.parametrize(
    "before",
    [
        '# Court 3\nlanguage = "ml"  # mostly\n',
        '# Court 3\r\nlanguage = "ml"\r\n[models]\r\nml = "old"\r\nhi = "kept"\r\n[keys]\r\nundo = "u"\r\n',
        '# Court 3\nlanguage = "ml"\nmodels = { hi = "kept" }',
    ],
)
def test_a_new_default_leaves_the_other_settings_and_comments(home, before):
    home.mkdir()
    (home / "settings.toml").write_text(before, "utf-8-sig", newline="")
    old = load_settings()
    set_default_model("ml", 'C:\\മാതൃക "2"')
    new = load_settings()
    assert new.models == old.models | {"ml": 'C:\\മാതൃക "2"'}
    assert (new.language, new.keys) == ("ml", old.keys)
    assert (home / "settings.toml").read_text("utf-8").startswith("# Court 3\n")
