import pytest

from dictation.formatting import Term
from dictation.vocabulary import read_terms
from scribe_live import ScribeError

LINES = ["# This case", "", " Sreelatha = shree lata, sri latha ", "Rao, K.", "ശ്രീലത\tശ്രീ ലത", "Sreelatha"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    (path := tmp_path / "names.txt").write_bytes(newline.join(LINES).encode(encoding))
    assert read_terms(path) == (
        Term("Sreelatha", ("shree lata", "sri latha")),
        Term("Rao, K."),
        Term("ശ്രീലത", ("ശ്രീ ലത",)),
    )


@pytest.mark.parametrize(
    "table",
    [
        'Sreelatha,"shree lata, sri latha"\r\n"Rao, K.",\r\n',
        "sep=;\nSreelatha;shree lata, sri latha\nRao, K.;\n;\n",
        'Names in this case,,\n\nSl. No.,NAME,Spoken as\n1,Sreelatha,shree lata; sri latha\n2,"Rao, K."',
        'Role,Witness name,Spoken 1,Spoken 2\nteacher,Sreelatha,shree lata,sri latha\naccused,"Rao, K.",,',
        '1,Sreelatha,shree lata\n2,"Rao, K.",\n3,Sreelatha,sri latha',
    ],
)
def test_a_table_reads_the_same_however_it_was_laid_out(tmp_path, table):
    (path := tmp_path / "names.CSV").write_bytes(table.encode("utf-8-sig"))
    assert read_terms(path) == (Term("Sreelatha", ("shree lata", "sri latha")), Term("Rao, K."))


@pytest.mark.parametrize("header", ["", "Name\n"])
def test_a_table_of_one_column(tmp_path, header):
    (path := tmp_path / "names.csv").write_text(f'{header}Sreelatha\n"Rao, K."\nTrade Name\n')
    assert read_terms(path) == (Term("Sreelatha"), Term("Rao, K."), Term("Trade Name"))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "\n", "no terms"),
        ("a.txt", "Rao\n= rau", "line 2"),
        ("a.csv", "name,spoken", "no terms"),
        ("a.csv", "Rao,accused,Kochi", "over two columns"),
    ],
)
def test_a_faulty_list_is_explained(tmp_path, name, content, cause):
    (path := tmp_path / name).write_text(content)
    with pytest.raises(ScribeError, match=cause):
        read_terms(path)
