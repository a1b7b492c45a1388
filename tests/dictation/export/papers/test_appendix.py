from datetime import date

import pytest

from dictation.export.papers.appendix import draft_appendix
from dictation.export.papers.dates import next_date_in, read_date


def rows(text, group):
    return [(i.label, i.description, *i.proved_by) for i in draft_appendix(text, "en")[group]]


@pytest.mark.parametrize(
    ("text", "group", "labels"),
    [
        ("DW1 and PWs 1 to 3 and 10 were examined.", "witnesses", "PW1 PW2 PW3 PW10 DW1"),
        ("P.W.2, 45 years old, met P.W.1 and 2 others.", "witnesses", "P.W.1 P.W.2"),
        (
            "Exts.P1 to P3, Ext.D1 and Ext.P2(a) were marked.",
            "exhibits",
            "Ext.P1 Ext.P2 Ext.P2(a) Ext.P3 Ext.D1",
        ),
        ("He gave Ex.P1 to PW3.", "exhibits", "Ex.P1"),
        ("Ex.PW1/A was marked.", "exhibits", "Ex.PW1/A"),
        ("Ex.PW1/A was marked.", "witnesses", ""),
        ("MOs 1, 2 and 4 were seized.", "objects", "MO1 MO2 MO4"),
    ],
)
def test_lists_and_ranges_are_spelt_out(text, group, labels):
    assert [row[0] for row in rows(text, group)] == labels.split()


def test_only_what_the_text_says_is_filled_in():
    text = (
        "PW1, Suresh Kumar, proved Ex.P1 complaint. PW2 is the doctor who saw him. Dr. K. Rao (PW3) came. "
        "Ex.P2 wound certificate was marked through PW2, and Ex.P3 through PW3. PW4 did not prove Ex.P4. "
        "Ex.P4 shows nothing. PW1 told PW4 that Ex.P5 was proved. Ex.P6 is the cheque dated 19.02.2010. "
        "PW4 is not the owner. According to PW4, Babu, the accused, ran. PW4, Babu and Raju came."
    )
    assert rows(text, "witnesses") == [
        ("PW1", "Suresh Kumar"),
        ("PW2", "Doctor"),
        ("PW3", "Dr. K. Rao"),
        ("PW4", ""),
    ]
    assert rows(text, "exhibits") == [
        ("Ex.P1", "Complaint", "PW1"),
        ("Ex.P2", "Wound certificate", "PW2"),
        ("Ex.P3", "", "PW3"),
        ("Ex.P4", ""),
        ("Ex.P5", ""),
        ("Ex.P6", "Cheque dated 19.02.2010"),
    ]


@pytest.mark.parametrize(
    "text", ["9.6.2025", "09/06/2025", "2025-06-09", "9th June, 2025", "June 9, 2025", "9 जून 2025"]
)
def test_a_date_is_read_however_it_is_spelt(text):
    assert read_date(text) == date(2025, 6, 9)


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("Pay the costs by 20.06.2025. Call on 16.06.2025.", 16),
        ("It was adjourned on 02.06.2025. Posted to 17th June, 2025.", 17),
        ("Reply by 12.06.2025, and call on 16.06.2025.", None),
        ("The suit is dismissed. Pay by 20.06.2025.", None),
    ],
)
def test_the_next_date_is_never_a_guess(text, day):
    assert next_date_in(text, date(2025, 6, 9)) == (day and date(2025, 6, day))
