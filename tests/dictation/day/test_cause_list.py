"""Cause lists as people save them, and the order in which their cases are called."""

import datetime

import openpyxl
import pytest

from dictation.day.cause_list import Listed, read_cause_list
from dictation.day.day import Day
from dictation.day.names import names_in
from scribe_live import ScribeError

CASES = [
    Listed(item="1", number="OS 199/2000", parties="Rajan v. Leela", stage="Evidence"),
    Listed(item="2", number="SC 12/2024", parties="State v. Babu, Suresh", stage="Evidence"),
]


@pytest.fixture
def read(tmp_path):
    def reading(text, encoding="utf-8"):
        (path := tmp_path / "list.csv").write_text(text, encoding)
        return read_cause_list(path)

    return reading


@pytest.mark.parametrize(
    "text",
    [
        "Sl. No.,Case No.,Parties,Stage\n1,OS 199/2000,Rajan v. Leela,Evidence\n"
        '2,SC 12/2024,"State Vs. Babu, Suresh",Evidence',
        "IN THE MUNSIFF COURT\nCause list, 02.01.2027\n\nSR NO;CASES;PARTY NAME\nEvidence;;\n"
        '1);OS 199/2000;"Rajan\nversus\nLeela"\n\nSR NO;CASES;PARTY NAME\n'
        '2);SC 12/2024;"State V/s Babu\nSuresh"\n;Total cases;2\nPrinted on 02.01.2027',
        "Case Type\tCase Number\tYear\tPlaintiff\tDefendant/Accused\tPosted for\n"
        "OS\t199.0\t2000.0\tRajan\tLeela\tEvidence\nSC\t12\t2024\tState\tBabu\tEvidence\n\t\t\t\tSuresh\t",
        ",Case,Petitioner vs Respondent\n,Evidence,\n,OS 199/2000,Rajan V Leela\n"
        ',SC 12/2024,"State vs Babu, Suresh"',
        "क्र. सं.,प्रकरण संख्या,वादी,प्रतिवादी,प्रयोजन\n1,OS 199/2000,Rajan,Leela,Evidence\n"
        '2,SC 12/2024,State,"Babu, Suresh",Evidence',
        "ക്രമ നമ്പർ,കേസ് നമ്പർ,വാദി,പ്രതി,ഘട്ടം\n1,OS 199/2000,Rajan,Leela,Evidence\n"
        '2,SC 12/2024,State,"Babu, Suresh",Evidence',
        "ಕ್ರಮ ಸಂಖ್ಯೆ,ಪ್ರಕರಣ ಸಂಖ್ಯೆ,ವಾದಿ,ಪ್ರತಿವಾದಿ,ಹಂತ\n1,OS 199/2000,Rajan,Leela,Evidence\n"
        '2,SC 12/2024,State,"Babu, Suresh",Evidence',
    ],
)
def test_every_layout_gives_the_same_cases(read, text):
    assert read(text) == read(text, "utf-16") == CASES


def test_a_workbook_is_read_from_the_sheet_with_the_list(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in (["Cause list", datetime.date(2027, 1, 2)], ["S.No", "Case No", "Parties"], ["Evidence"]):
        sheet.append(row)
    sheet.merge_cells("A3:C3")
    for case in CASES:
        sheet.append([float(case.item), case.number, case.parties])
    book.save(tmp_path / "list.xlsx")
    assert read_cause_list(tmp_path / "list.xlsx") == CASES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Name,Age\nRajan,40", "no header row with a case number"),
        ("Case No,Parties\n", "no cases"),
        ("Item,Case No,Parties\n1,OS 1/2020,A v. B\n2,,C v. D", "row 3, has parties but no case number"),
        ("Case No,Parties\nDec-24,A v. B", "row 2: .* taken it for a date"),
        ("Case No,Parties\nOS 1/2020,Babu, Suresh v. B", "row 2, does not fit"),
        ('Case No,Parties\nOS 1/2020,"A v. B\nOS 2/2020,C v. D\n', "close every quote"),
    ],
)
def test_a_list_that_could_be_misread_is_refused(read, text, message):
    with pytest.raises(ScribeError, match=message):
        read(text)


def test_an_initial_does_not_part_the_sides(read):
    assert read("Case,Parties\nOS 1/2020,Rajan V. Nair vs Leela V")[0].parties == "Rajan V. Nair v. Leela V"


@pytest.mark.parametrize(
    ("parties", "names"),
    [
        ("1) SREELATHA K P and 2 others v. KSEB & Anr.", ["Sreelatha K P", "KSEB"]),
        ("State v. Sri. Thankachan @ Babu S/o Ouseph", ["Thankachan", "Babu", "Ouseph"]),
        ("M/s Zyon Chits rep. by its Manager v. D'Souza", ["Zyon Chits", "Manager", "D'Souza"]),
        ("श्री रामलाल बनाम सीता देवी एवं अन्य", ["रामलाल", "सीता देवी"]),
    ],
)
def test_the_names_become_terms(parties, names):
    assert [term.written for term in names_in(Listed(item="1", number="1", parties=parties))] == names


def _day(*numbers):
    (day := Day.load()).take([Listed(item=number, number=number) for number in numbers])
    return day


def test_the_cases_that_were_passed_over_are_called_again_at_the_end():
    day, order = _day("a", "b", "c", "d"), []
    for state in ("called", "passed over", "passed over", "called", "called", "called"):
        day.cases[day.current].state = state
        order.append(index := day.following())
        day.go_to(index or 0)
    assert order == [1, 2, 3, 1, 2, None]


def test_a_corrected_list_keeps_what_was_dictated():
    day = _day("1/23", "12/3", "c")
    day.cases[0].order, day.cases[1].order = "first", "second"
    day.go_to(1)
    day.save()
    (day := Day.load()).take([Listed(item="1", number="d"), Listed(item="2", number="12 / 3", parties="New")])
    assert [(case.listed.number, case.order) for case in day.cases] == [
        ("d", None),
        ("12 / 3", "second"),
        ("1/23", "first"),
    ]
    assert day.current == 1
    day.take([Listed(item="S1", number="e")], supplementary=True)
    assert len(day.cases) == 4
