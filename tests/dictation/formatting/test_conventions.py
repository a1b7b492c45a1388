import pytest

from dictation.formatting import load_conventions, write
from scribe_live import ScribeError, score
from tests.dictation.formatting.support import Dictated, words_of

STYLES = [
    ('date = "{dd}/{mm}/{yyyy}"', "on nineteenth February 2010", "on 19/02/2010"),
    ('date = "{d}-{m}-{yyyy}"', "on nineteenth February 2010", "on 19-2-2010"),
    ('date = "{d} {month} {yyyy}"', "on 19.02.2010", "on 19 February 2010"),
    ('time = "{hh}.{mm}"\npm = "PM"', "at nine thirty p.m. He ran.", "at 09.30 PM. He ran."),
    ('am = "AM"', "at nine a.m. today", "at 9 AM today"),
    ('money = "₹{amount}"', "paid 1.5 lakh rupees", "paid ₹1,50,000"),
    ('grouping = "international"', "paid 1.5 lakh rupees", "paid Rs. 150,000/-"),
    ('grouping = "none"', "paid 1.5 lakh rupees", "paid Rs. 150000/-"),
    ('own_money = "₹{amount}"', "उसने डेढ़ लाख रुपये दिए।", "उसने ₹1,50,000 दिए।"),
    ('lettered = "{number}-{letter}"', "under section one twenty B", "under Section 120-B"),
    ('section = "Sec.{number}"', "under section three not two", "under Sec.302"),
    ('sections = "Ss. {number}"', "under sections 302 and 34", "under Ss. 302 and 34"),
    ('under_section = "u/s {number}"', "held under section three not two", "held u/s 302"),
    ('read_with = "r/w"', "section 302 read with section 34", "Section 302 r/w Section 34"),
    ('read_with = "r/w"', "section 302 read with thirty four", "Section 302 r/w 34"),
    ('witness = "{dotted}{number}"', "P W one came", "P.W.1 came"),
    ('witness = "{letters}-{number}"', "D W two came", "DW-2 came"),
    ('exhibit = "Ext.{letters}{number}"', "it is exhibit P one", "it is Ext.P1"),
    ('witness_exhibit = "Ext.{witness}/{mark}"', "it is exhibit P W one slash A", "it is Ext.PW1/A"),
    ('object = "MO-{number}"', "it is M O one", "it is MO-1"),
    ('case = "No. {number} of {year}"', "in Crl A number twelve of 2019", "in Crl.A. No. 12 of 2019"),
    ('case_types = { "O S" = "OS" }', "in O S number 12 of 2019", "in OS No. 12/2019"),
    ('citation = "({year}) {court} {number}"', "see 2024 I N S C 835", "see (2024) INSC 835"),
]


def saved(path, text, encoding="utf-8"):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding)
    return path


@pytest.mark.parametrize(("setting", "raw", "written"), STYLES)
def test_each_convention_is_a_setting(bundled, tmp_path, setting, raw, written):
    language = "en" if raw.isascii() else "hi"
    saved(tmp_path / "style.toml", setting)
    assert write(raw, load_conventions(language, tmp_path)) == written
    # A perfect reading scores no errors, whichever of the two styles the script is in.
    default = write(raw, bundled(language))
    assert score(written, default, language).wer_s == score(default, written, language).wer_s == 0


def test_the_named_file_lies_over_the_home_file(tmp_path):
    saved(tmp_path / "style.toml", 'object = "MO-{number}"\nwitness = "{letters}-{number}"')
    court = saved(tmp_path / "court.toml", 'witness = "{dotted}{number}"\nnumbered_paragraphs = false')
    conventions = load_conventions("en", tmp_path, court)
    assert write("PW1 saw MO2", conventions) == "P.W.1 saw MO-2"
    assert not conventions.style.numbered_paragraphs


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(tmp_path, encoding):
    saved(tmp_path / "style.toml", '# My court\r\nmoney = "₹{amount}"\r\n', encoding)
    assert write("500 rupees", load_conventions("en", tmp_path)) == "₹500"


def test_users_edit_commands_and_stock_paragraphs(tmp_path):
    saved(
        tmp_path / "commands" / "en.toml",
        """
        [commands]
        comma.say = []
        question.writes = "Ques:"
        dash = { say = ["long dash"], does = "join", writes = "—" }
        [stock]
        "insert oath" = ""
        "usual order" = "Call on {date} for hearing."
        """,
    )
    raw = "He came comma then long dash left. Question, why? Insert oath. Usual order. He went."
    written = "He came comma then—left.\n\nQues: Why? Insert oath.\n\nCall on {date} for hearing. He went."
    assert write(raw, load_conventions("en", tmp_path)) == written


def test_users_add_commands_for_a_language_with_no_data(tmp_path):
    saved(tmp_path / "commands" / "fr.toml", 'commands.comma = { say = ["virgule"], writes = "," }')
    assert write("oui virgule non", load_conventions("fr", tmp_path)) == "oui, non"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("style.toml", 'dtae = "x"', "unknown field `dtae`"),
        ("style.toml", 'date = "{dd}.{mm}"', "`date` must show {yyyy}"),
        ("style.toml", 'date = "dd/mm/yyyy"', "`date` must show {d} or {dd}"),
        ("style.toml", 'money = "{sum}"', "it takes {amount}"),
        ("style.toml", 'money = "{amount:d}"', "it takes {amount}"),
        ("style.toml", 'money = "{amount"', "brace"),
        ("style.toml", 'grouping = "lakh"', "grouping"),
        ("style.toml", "money = 5", "Expected `str`"),
        ("style.toml", "money = Rs.", "line 1"),
        ("commands/en.toml", 'commands.x = { say = ["x"] }', "`writes`"),
        ("commands/en.toml", 'commands.x = { say = ["x"], does = "shout" }', "shout"),
        ("commands/en.toml", 'commands.comma.never = ["a b"]', "needs one _"),
    ],
)
def test_a_mistake_is_named(tmp_path, name, text, message):
    path = saved(tmp_path / name, text)
    with pytest.raises(ScribeError) as failure:
        load_conventions("en", tmp_path)
    assert str(path) in str(failure.value)
    assert message in str(failure.value)


def test_a_missing_style_file_is_named(tmp_path):
    with pytest.raises(ScribeError, match=r"absent\.toml"):
        load_conventions("en", tmp_path, tmp_path / "absent.toml")


def test_a_court_adds_and_removes_forms(tmp_path):
    saved(
        tmp_path / "forms" / "en.toml",
        """
        [forms]
        bundle = 'bundle <number 1-99> tab <letter> => B{number}/{letter}'
        spelling = []
        [words]
        party = "garnishee"
        """,
    )
    raw = "Garnishee number two saw the color of bundle twenty one tab c."
    assert write(raw, load_conventions("en", tmp_path)) == "Garnishee No. 2 saw the color of B21/C."


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("a <nmber>", "there is no <nmber>"),
        ("a (b", "ends too soon"),
        ("a ] b", "out of place"),
        ("a <own>", "refers to itself"),
        ("a <word /(/>", "regular expression"),
        ("a => {b}", "gives no {b}"),
        ("a <word> => {word:bold}", "`bold` is none of"),
    ],
)
def test_a_faulty_form_is_named(tmp_path, rule, message):
    path = saved(tmp_path / "forms" / "en.toml", f"forms.own = '{rule}'")
    with pytest.raises(ScribeError) as failure:
        load_conventions("en", tmp_path)
    assert all(part in str(failure.value) for part in (str(path), "`own`", message))


def test_guessed_punctuation_can_be_switched_off(tmp_path):
    conventions = load_conventions("en", tmp_path, "guessed_punctuation = false")
    raw = "I met Dr. K. Rao, at No. 5. And he left, comma, at 9.30 p.m., on foot. Full stop. He ran?"
    written = "I met Dr. K. Rao at No. 5 and he left, at 9:30 p.m. on foot. He ran"
    assert write(raw, conventions) == written
    dictated = Dictated(conventions)
    for word in words_of(raw):
        dictated.commit([word])
    assert dictated.text == written
