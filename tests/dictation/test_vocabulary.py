from pathlib import Path

import docx
import openpyxl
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


NAMES = (Term("Sreelatha"), Term("K. Rao"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "1\tSreelatha\n2\tK. Rao"),
        ("a.txt", "1. Sreelatha\n2.K. Rao"),
        ("a.txt", "1 Sreelatha\n2 K. Rao"),
        ("a.txt", "(a) Sreelatha\nii) K. Rao"),
        ("a.txt", "• Sreelatha\n- K. Rao"),
        ("a.txt", "•\tSreelatha\n\tK. Rao"),
        ("a.txt", "Witnesses:\nPW1\tSreelatha\nPW2\tK. Rao"),
        ("a.txt", "No.\tName\tRole\n1\tSreelatha\tteacher\n2\tK. Rao\taccused"),
        ("a.csv", "Witness,Role\nSreelatha,teacher\nK. Rao,accused"),
        ("a.csv", "Witness,Name,Age\nPW1,Sreelatha,40\nPW2,K. Rao,50"),
    ],
)
def test_numbers_bullets_and_roles_are_no_names(tmp_path, name, content):
    (path := tmp_path / name).write_text(content, "utf-8")
    assert read_terms(path) == NAMES


def test_a_name_may_start_with_a_number(tmp_path):
    (path := tmp_path / "a.txt").write_text("7 Hills Road\n3M India")
    assert read_terms(path) == (Term("7 Hills Road"), Term("3M India"))


TABLE = [
    ("No.", "Name", "Role", "Spoken"),
    ("1", "Sreelatha", "teacher", "shree lata"),
    ("2", "K. Rao", "accused", ""),
]


def test_a_table_in_a_document(tmp_path):
    document = docx.Document()
    document.add_paragraph("List of witnesses")
    for row, texts in zip(document.add_table(3, 4).rows, TABLE, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    document.save(path := str(tmp_path / "a.docx"))
    assert read_terms(Path(path)) == (Term("Sreelatha", ("shree lata",)), Term("K. Rao"))


def test_a_workbook(tmp_path):
    workbook = openpyxl.Workbook()
    for row in [("List of witnesses",), (), *TABLE]:
        workbook.active.append(row)
    workbook.save(path := tmp_path / "a.xlsx")
    assert read_terms(path) == (Term("Sreelatha", ("shree lata",)), Term("K. Rao"))
