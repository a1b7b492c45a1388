"""Scripted dictation into real Writer, with its user at work in the same document."""

import random
import zipfile

import pytest

from dictation.protocol.events import Edit, Final, TimedWord
from server.libreoffice.launch import connect_to_office
from tests.integrations.libreoffice.driving import Dictation, until


@pytest.fixture(scope="module")
def connection(office):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("UserInstallation", office.profile)
        with connect_to_office() as joined:
            joined.settimeout(60)
            yield joined


@pytest.fixture
def begin(connection, user):
    begun = []

    def start(*arguments, **options):
        while begun:
            begun.pop().end()
        begun.append(Dictation(connection, *arguments, **options))
        return begun[0]

    yield start
    begun.pop().end()


@pytest.fixture
def voice(begin):
    return begin()


def test_a_gap_is_written_where_the_next_words_go(voice, user):
    note = "[not transcribed 0:02–0:05]"
    voice.say("He paid")
    voice.deliver(Edit(7, 7, f" {note}", "format", (TimedWord(note, 2.5, 5, 0, 8, True, "no_words"),)))
    assert user.text() == f"He paid {note}"
    assert user.undo() == "He paid"


def test_an_utterance_is_one_undo_step_with_its_rewrites_and_its_late_mark(voice, user):
    voice.say("He paid rupees one lakh fifty thousand to P W one")
    voice.say(".", after=2)
    voice.say(" It falls under section four ninety eight A")
    voice.say(".", after=2)
    whole = "He paid Rs. 1,50,000/- to PW1. It falls under Section 498A."
    assert user.text() == voice.text == whole
    assert user.steps() == ["Dictation 1: He", "Dictation 2: It"]
    assert [user.undo(), user.undo()] == ["He paid Rs. 1,50,000/- to PW1.", ""]
    user.command("Redo")
    user.command("Redo")
    assert user.text() == whole


def test_typing_never_shares_an_undo_step_with_dictation(voice, user):
    user.write("Order")
    voice.say("the witness")
    user.write("es")
    voice.go_on(" were heard")
    user.write("x")
    assert user.text() == "Order the witnesses were heardx"
    undone = [user.undo() for _ in range(4)]
    assert undone == ["Order the witnesses were heard", "Order the witnesses", "Order the witness", "Order"]


def test_scratch_that_is_honoured_and_can_be_undone(voice, user):
    voice.say("He came. He did not stay.")
    voice.say(" Scratch that.")
    assert user.text() == "He came."
    assert user.undo() == "He came. He did not stay."


def test_scratch_that_leaves_what_the_user_typed_or_changed(voice, user):
    voice.say("He came. He paid 5 coins to the clerk.")
    user.go_after("coins")
    user.write(" and a ring")
    user.go_after("paid 5")
    user.write("0")
    user.go_after("clerk.")
    user.write(" Mine.")
    voice.say(" Scratch that.")
    assert user.text() == "He came. 50 and a ring Mine."
    assert "kept" in voice.notices[0]


def test_scratch_that_after_undo_takes_nothing_else(voice, user):
    voice.say("He came.")
    voice.say(" He left.")
    user.undo()
    user.write(" He left.")
    voice.say(" Scratch that.")
    assert user.text() == "He came. He left."


def test_no_typing_is_lost_wherever_it_falls(voice, user):
    chance, typed = random.Random(3), []
    phrases = ["section four", "ninety eight", "P W two left.", "Scratch that.", "full stop", "new paragraph"]
    for letter in "αβγδεζηθικλμνξπρστυφ":
        voice.say(f" {chance.choice(phrases)}", after=chance.choice([0, 1]))
        user.go_back(chance.choice([0, 0, 1, 3, 7, 15]))
        typed.append(chance.choice(["{}", " {}", "{} "]).format(letter))
        user.write(typed[-1])
    assert all(user.text().count(each.strip()) == 1 for each in typed)


def test_a_comment_inside_a_scratched_word_survives(voice, user):
    voice.say("He came. She left.")
    user.go_after(" le")
    user.insert("textfield.Annotation", Content="check")
    user.command("GoToEndOfDoc")
    voice.say(" Scratch that.")
    assert user.fields() == 1


@pytest.mark.parametrize(("chosen", "typed"), [("4", "3"), ("Section", "Rule 9,")])
def test_a_number_is_rewritten_only_where_the_user_left_it_alone(voice, user, chosen, typed):
    voice.say("under section four")
    user.select(chosen)
    user.write(typed)
    user.command("GoToEndOfDoc")
    voice.go_on(" ninety eight")
    if chosen == "4":
        assert user.text() == "under Section 3 ninety eight"
        assert "was not written" in voice.notices[0]
    else:
        assert user.text() == "under Rule 9, 498"


def test_a_number_is_not_joined_across_typing(voice, user):
    voice.say("under section four")
    user.write(" or")
    voice.go_on(" ninety")
    assert user.text() == "under Section 4 or ninety"


def test_an_utterance_ends_where_it_began_and_the_next_goes_to_the_cursor(voice, user):
    user.write("Top")
    user.command("InsertPara")
    voice.say("He came")
    user.go_before("Top")
    voice.go_on(" late")
    voice.say(".", after=2)
    voice.say(" Order of P W two")
    user.write("!")
    assert user.paragraphs() == ["Order of PW2! Top", "He came late."]


@pytest.mark.parametrize(
    ("typed", "said", "result"),
    [
        (" Sreelatha", " She left", "I saw Sreelatha. She left"),
        (" Sreelatha!", " She left", "I saw Sreelatha! She left"),
        (" Sreelatha", " Full stop.", "I saw Sreelatha."),
    ],
)
def test_a_late_mark_does_not_cut_into_typing(voice, user, typed, said, result):
    voice.say("I saw")
    user.write(typed)
    voice.say(".")
    assert user.text() == "I saw" + typed
    voice.say(said)
    assert user.text() == result


def test_the_mark_of_an_undone_utterance_is_left_out(voice, user):
    user.write("Mine")
    voice.say("I saw")
    user.undo()
    voice.say(".")
    voice.say(" She left")
    assert user.text() == "Mine She left"


def test_a_selection_is_neither_replaced_nor_widened(voice, user):
    user.write("keep this here")
    user.select("this")
    voice.say("P W one said")
    assert (user.text(), user.selected()) == ("keep this PW1 said here", "this")


def test_dictation_waits_for_a_rest_in_the_typing(voice, user):
    voice.say("He")
    user.press("SPACE", 0, " ")
    until(lambda: user.text() == "He ")
    voice.say(" left", wait=False)
    user.press("X", 0, "x")
    voice.settle()
    assert user.text() == "He x left"


def test_only_what_the_user_changed_is_reported_for_the_record(voice, user):
    user.write("Form:")
    voice.deliver(Final("Start" + " of it, so." * 90))
    voice.say(" P W one paid rupees five hundred. New paragraph. He left. New line. She went. Scratch that.")
    voice.say(" It falls under section four ninety eight A.")
    user.select("left")
    user.write("stayed")
    user.select("500")
    user.write("600")
    until(lambda: voice.settle() or voice.reported)
    assert voice.reported == [(" left", " stayed"), (" 500", " 600")]


def test_tracked_changes(voice, user):
    user.write("Old")
    user.command("TrackChanges")
    voice.say("P W one came. He left.")
    voice.say(" Scratch that.")
    user.command("AcceptAllTrackedChanges")
    assert user.text() == "Old PW1 came."


def test_paragraphs_and_lines(voice, user):
    voice.say("It is so. New paragraph. He left. New line. She stayed.")
    assert user.paragraphs() == ["It is so.", "He left.\nShe stayed."]
    voice.correct("\n\n", " ")
    assert user.paragraphs() == ["It is so. He left.\nShe stayed."]


def test_a_table_cell_and_then_its_deletion(voice, user):
    user.insert("TextTable")
    voice.say("P W one came.")
    assert user.cell() == "PW1 came."
    user.command("DeleteTable")
    voice.say(" Scratch that.")
    voice.say(" He left.")
    assert user.text() == "He left."


@pytest.mark.parametrize(
    ("language", "mode", "word", "look"),
    [
        ("hi", "transcribe", "अभियुक्त", {"complex": "hi-IN"}),
        ("ml", "transcribe", "സാക്ഷി", {"complex": "ml-IN", "font": "Noto Serif Malayalam"}),
        ("kn", "codemix", "ಸಾಕ್ಷಿ", {"complex": "kn-IN", "font": "Noto Serif Kannada"}),
        ("en", "transcribe", "സാക്ഷി", {"complex": "ml-IN", "font": "Noto Serif Malayalam"}),
        ("ml", "codemix", "bail", {"latin": "en-IN"}),
        ("ml", "translate", "witness", {"latin": "en-IN"}),
        ("hi", "translit", "gavah", {"latin": "hi-Latn-IN"}),
    ],
)
def test_language_and_font(begin, user, language, mode, word, look):
    user.write("mine")
    user.command("SelectAll")
    user.command("LanguageStatus", Language="Current_French (France)")
    user.set_property("CharFontNameComplex", "DejaVu Sans")
    user.command("GoToEndOfDoc")
    mine = user.look("mine")
    begin(language, mode).deliver(Final(word))
    assert look.items() <= user.look(word).items()
    assert user.look(word)["font"] != "DejaVu Sans" or word.isascii()
    assert user.look("mine") == mine
    assert user.undo() == "mine"


def test_the_courts_own_font_is_kept(begin, user):
    user.set_property("CharFontNameComplex", "Noto Sans Malayalam")
    user.write("ഞാൻ")
    begin("ml").say("കണ്ടു")
    assert user.look("കണ്ടു")["font"] == "Noto Sans Malayalam"


def test_the_saved_file_holds_no_draft_and_no_marker(voice, user, tmp_path):
    voice.say("He left")
    assert user.has_bar()
    for kind, part in (("writer8", "content.xml"), ("MS Word 2007 XML", "word/document.xml")):
        user.save((path := tmp_path / kind).as_uri(), kind)
        content = zipfile.ZipFile(path).read(part).decode()
        assert "He left" in content
        assert "a draft" not in content
        assert "bookmark" not in content
    voice.say(" early")
    assert user.text() == "He left early"


def test_text_stays_with_its_document_until_the_shortcut_moves_it(voice, user):
    voice.say("First")
    user.new()
    user.write("Other")
    voice.say(" still")
    until(user.has_bar)
    user.press("F8")
    assert voice.reply().type == "pause"
    voice.say(" lagging", wait=False)
    voice.pause()
    voice.settle()
    user.press("F8")
    assert voice.reply().type == "go"
    voice.go_on(" here")
    assert (user.text(0), user.text(1)) == ("First still lagging", "Other here")


def test_closing_the_document_pauses_and_loses_nothing(voice, user):
    user.new()
    user.close(0)
    assert voice.reply().type == "pause"
    voice.say("Last words", wait=False)
    until(user.has_bar)
    assert user.text() == ""
    user.press("F8")
    voice.settle()
    assert user.text() == "Last words"


def test_protected_text_is_not_written_in(voice, user):
    user.write("Signed")
    user.command("InsertPara")
    user.write("Open")
    user.select("Signed")
    user.insert("TextSection", IsProtected=True)
    user.go_after("Sig")
    voice.say("words", wait=False)
    user.new()  # Its bar shows that Writer has had a turn since.
    until(user.has_bar)
    user.close()
    user.go_after("Open")
    voice.settle()
    assert user.paragraphs() == ["Signed", "Open words"]


def test_the_users_own_shortcut_is_left_to_them(begin, user):
    user.bind("F8", "InsertPara")
    try:
        voice = begin()
    finally:
        user.bind("F8", "SelectionCycle")
    assert voice.greeting.startswith("Ctrl+Shift+F2 ")
    voice = begin(key="F9")
    voice.settle()
    user.press("F9")
    assert voice.reply().type == "pause"


def test_a_resumed_text_is_written_only_into_an_empty_document(begin, user):
    for _ in range(2):
        begin().deliver(Final("Stored text.", restored=True))
        assert user.text() == "Stored text."


def test_a_follower_goes_on_at_its_end_and_mirrors_corrections(begin, user):
    voice = begin(follows=True)
    voice.say("He did go.")
    user.go_before("He")
    user.write("Note: ")
    voice.say(" She stayed.")
    voice.correct("did", "did not")
    assert user.text() == "Note: He did not go. She stayed."
    assert user.undo() == "Note: He did go. She stayed."


def test_any_edits_to_a_long_text_are_mirrored(begin, user):
    """Characters beyond the BMP count once on the wire, and twice in Writer."""
    chance = random.Random(6)
    words = ["not", "𝟗𝟗", "😀", "साक्षी", "അവൻ", "Rs. 5/-", "so.", "(a)", "end.\n\nNew", "one\ntwo"]

    def phrase(count):
        return "".join(f" {word}" for word in chance.choices(words, k=count))

    voice = begin(follows=True)
    voice.deliver(Final("Start" + phrase(230), restored=True))
    for _ in range(30):
        start = chance.randrange(1, len(voice.text) - 20)
        text = chance.choice(["", "x", "😀", phrase(2)])
        voice.deliver(Edit(start, start + chance.randrange(12), text, "operator"), wait=False)
        voice.deliver(Final(phrase(1)), wait=False)
    voice.settle()
    assert not voice.notices
    assert user.text().split() == voice.text.split()
