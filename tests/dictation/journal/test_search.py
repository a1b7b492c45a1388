"""Finding a stored dictation: by its words, and by a part of its id."""

import pytest

from dictation.journal.journal import Journal
from dictation.journal.search import needles_of, terms_of
from dictation.journal.store import Store
from dictation.protocol.fields import Fields
from scribe_live import ScribeError
from tests.dictation.journal.operator import Operator


def _store(text, language="en", **details):
    (operator := Operator(language)).say(text)
    return operator.store(**details)


def _found(query):
    return [each.id for each in Store().summaries(search=query)]


@pytest.mark.parametrize(
    ("query", "text", "matches"),
    [
        ("sreelatha", "Smt. K.Sreelatha's house", True),
        ("sree house", "Sreelatha's house", True),
        ("sree land", "Sreelatha's house", False),
        ("os", "those", False),
        ("OS 199/2000", "O.S. No. 199/2000", True),
        ("O.S.No.199 of 2000", "OS/0199/2000", True),
        ("crl.a. 12/2019", "Crl.A. No. 12 of 2019", True),
        ("12/2024", "112/2024 on 12.03.2024", False),
        ("199", "O.S. No. 199/2000", True),
        ("19", "O.S. No. 199/2000", False),
        ("12/3/2024", "on 12.03.2024.", True),
        ("150000", "Rs. 1,50,000/-", True),
        ("P.W.1", "PW1 came", True),
        ("PW1", "PW12 and 1 more", False),
        ("Ex.P1", "marked Ex.P1.", True),
        ("498", "Section 498A", True),
        ("dsouza", "D'Souza", True),
        ("जमानत ३०२", "धारा 302 में ज़मानत", True),
        ("രാമൻ", "രാമന്റെ വീട്", True),
        ("രാമന്\u200d", "ശ്രീരാമൻ", True),
        ("ജാമ്യം", "ജാമ്യത്തിൽ", True),
        ("ಸಾಕ್ಷಿ", "ಸಾಕ್ಷಿಗೆ ಓದಿ", True),
        ("ಸಾಕ್ಷಿ", "ಆರೋಪಿ", False),
    ],
)
def test_what_a_query_matches(query, text, matches):
    assert all(needle in terms_of(text) for needle in needles_of(query)) == matches


def test_the_name_the_fields_and_the_text_are_searched():
    older = _store("Bail is granted.", name="Morning", created=1e9)
    newer = _store("ജാമ്യം bail", "ml", fields=Fields(case="S.C. No. 12/2024", parties="State v. Rajan"))
    assert _found("bail") == [newer.id, older.id]
    assert _found("morning granted") == [older.id]
    assert _found("sc 12/2024") == _found("rajan") == _found("ജാമ്യം") == [newer.id]
    assert _found("%") == _found("rajan morning") == []


def test_the_index_follows_changes_and_is_made_again_when_damaged(home):
    folder, operator = _store("First."), Operator()
    assert _found("first") == [folder.id]
    Store().rename(folder.id, "Renamed")
    assert _found("renamed") == [folder.id]
    journal = Journal(folder)
    for word in ("Second", "third"):
        operator.say(word)
        journal.add(operator.entries[-1])
        journal.save()
        assert _found("first") == [folder.id]
    assert _found("third") == [folder.id]
    journal.close()
    (home / "index.sqlite").write_bytes(b"damaged" * 1000)
    assert _found("third") == _found("third") == [folder.id]
    assert (home / "index.sqlite").stat().st_mode & 0o077 == 0


def test_a_deleted_dictation_leaves_nothing_in_the_index(home):
    kept, gone = _store("Kept."), _store("The zamindar lied.", name="Quilon")
    assert _found("zamindar") == [gone.id]
    Store().delete(gone.id)
    content = b"".join(path.read_bytes().lower() for path in home.rglob("*") if path.is_file())
    assert not any(word in content for word in (b"zamindar", b"quilon", gone.id.encode()))
    assert _found("") == [kept.id]


def test_an_id_may_be_a_prefix_or_last():
    store = Store()
    for name, created, owner in (("ab000001", 2e9, "clerk"), ("ab100002", 1e9, "")):
        folder = _store("Text.", created=created, owner=owner)
        folder.path.rename(folder.path.with_name(name))
    assert store.folder("AB1").id == store.resolve("last", "") == store.resolve("ab", "") == "ab100002"
    assert store.folder("last").id == "ab000001"
    with pytest.raises(ScribeError, match="2 ids begin with 'ab'"):
        store.folder("ab")
    for wanted in ("", "*", "c", "../ab"):
        with pytest.raises(ScribeError, match="no dictation"):
            store.folder(wanted)
