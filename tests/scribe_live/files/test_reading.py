import zipfile

import openpyxl
import pytest

from scribe_live import Row, ScribeError, read_script, read_set, read_text, score

WORD = '<w:document xmlns:w="urn:w"><w:body>{}</w:body></w:document>'
WRITER = """<o:document-content xmlns:o="urn:o" xmlns:t="urn:t" xmlns:s="urn:s"><o:automatic-styles>
<s:style s:name="Old"><s:text-properties s:font-name="Kruti Dev 010"/></s:style></o:automatic-styles>
<o:body><o:text>{}</o:text></o:body></o:document-content>"""


def document(folder, suffix, body):
    path = folder / f"script{suffix}"
    with zipfile.ZipFile(path, "w") as archive:
        if suffix == ".docx":
            archive.writestr("word/document.xml", WORD.format(body))
        else:
            archive.writestr("content.xml", WRITER.format(body))
    return path


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("वह नहीं गया। അവൻ വന്നു.", encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16")]
    + [("He said “no” – £800, café", encoding) for encoding in ("cp1252", "utf-8", "utf-16-le")],
)
def test_encodings(tmp_path, text, encoding):
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "a.txt") == text


def test_a_word_document(tmp_path):
    body = """<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>I d</w:t></w:r><w:r><w:t>id </w:t></w:r>
        <w:ins><w:r><w:t>not</w:t></w:r></w:ins><w:del><w:r><w:delText>so</w:delText></w:r></w:del>
        <w:hyperlink><w:r><w:tab/><w:t>go.</w:t></w:r></w:hyperlink></w:p>
        <w:tbl><w:tr><w:tc><w:p><w:r><w:t>गवाह</w:t><w:br/><w:t>PW1</w:t></w:r></w:p></w:tc></w:tr></w:tbl>"""
    assert read_script(document(tmp_path, ".docx", body)) == "I did not\tgo.\nगवाह\nPW1"


def test_a_writer_document(tmp_path):
    body = """<t:tracked-changes><t:p>gone</t:p></t:tracked-changes><t:h>Order</t:h>
        <t:list><t:list-item><t:p>I d<t:span>id</t:span><t:s/>not<o:annotation>
        <t:p>why</t:p></o:annotation> go.</t:p></t:list-item></t:list><t:p t:style-name="Old">गवाह</t:p>"""
    assert read_script(document(tmp_path, ".odt", body)) == "Order\nI did not go.\nगवाह"


@pytest.mark.parametrize(
    ("suffix", "body"),
    [
        (
            ".docx",
            '<w:p><w:r><w:rPr><w:rFonts w:ascii="Kruti Dev 010"/></w:rPr><w:t>vkns\'k</w:t></w:r></w:p>',
        ),
        (".odt", '<t:p t:style-name="Old">vkns\'k</t:p>'),
    ],
)
def test_a_legacy_font_is_named(tmp_path, suffix, body):
    with pytest.raises(ScribeError, match=r"legacy font \(Kruti Dev 010\).*Unicode"):
        read_script(document(tmp_path, suffix, body))


@pytest.mark.parametrize(
    "text",
    [
        "eSa vfHk;qDr dks tkurk gw¡A",
        "Hkkjr ljdkj",
        "U;k;ky; esa xokg us c;ku fn;k",
        "vkosnd dk vkosnu fujLr fd;k tkrk gSA",
        "Rm³ {]Xnsb I­p. AhÀ ho«nÂ h¶p",
        "£Á£ÀÄ DgÉÆÃ¦AiÀÄ£ÀÄß £ÉÆÃrzÉ",
    ],
)
def test_legacy_text_is_recognised_without_its_font(text):
    with pytest.raises(ScribeError, match="legacy font"):
        score(text, "x")


@pytest.mark.parametrize(
    "text",
    [
        "Tell us, McDonald, of the iPhone and eBay.",
        "£5 §2 ½ café déjà vu",
        "Mukkam Thekkady Pakkam",
        "Tell us, Kirk",
    ],
)
def test_odd_english_is_not_taken_for_a_legacy_font(text):
    assert score(text, text).wer_s == 0


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b" \r\n", "is empty"),
        ("a.txt", bytes(range(256)), "not a text file"),
        ("a.docx", b"plain", "not really a .docx"),
        ("a.DOC", b"plain", "Save it as .docx"),
        ("a.txt", None, "Cannot read"),
    ],
)
def test_a_bad_script(tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(ScribeError, match=message):
        read_script(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", '\ufeff{"text": "a, b", "pred_text": "", "source_dataset": 0}\r\n\r\n'),
        ("a.json", '[\n{"text": "a, b", "pred_text": "", "source_dataset": "0"}\n]'),
        ("a.csv", 'text,pred_text,source_dataset\n"a, b",,0\n'),
        ("a.csv", "Court tests\r\n\r\n Text ;Pred Text;SOURCE_DATASET\r\n;;\r\na, b;;0\r\n"),
        ("a.tsv", "ground_truth\tasr_output\tsource_dataset\na, b\t\t0"),
    ],
)
def test_sets_as_they_are_saved(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    (row,) = read_set(tmp_path / name)
    assert row == Row("a, b", "", None, "0", row.where)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.jsonl", '{"text": "a", "pred_text": "a"}\n{"text": "a"}', "row 2.*'pred_text'.*missing"),
        ("a.jsonl", '{"text": null, "pred_text": "a"}', "row 1.*'text'.*missing"),
        ("a.jsonl", '{"text": 5, "pred_text": "a"}', "row 1.*not text"),
        ("a.jsonl", '{"text": "a", "pred_text": "a"}\n{"text"', "line 2.*not valid JSON"),
        ("a.jsonl", "5", "row 1.*not an object"),
        ("a.csv", "text,pred_text\na,b\nc", "row 3.*'pred_text'.*missing"),
        ("a.csv", "text,pred_text\na, b,c", "row 2.*3 cells"),
        ("a.csv", 'text,pred_text\n"a,b\nc,d', "row 2.*quote"),
        ("a.csv", "said,heard\na,b", "no header"),
        ("a.csv", "text,pred_text\n", "no rows"),
    ],
)
def test_a_bad_set_names_the_row(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(ScribeError, match=message):
        read_set(tmp_path / name)


@pytest.mark.parametrize(
    ("value", "is_shown"),
    [("", False), ('w:val="1"', False), ('w:val="0"', True), ('w:val="false"', True), ('w:val="off"', True)],
)
def test_only_text_that_word_hides_is_left_out(tmp_path, value, is_shown):
    body = (
        f"<w:p><w:r><w:rPr><w:vanish {value}/></w:rPr><w:t>not </w:t></w:r><w:r><w:t>paid</w:t></w:r></w:p>"
    )
    assert read_script(document(tmp_path, ".docx", body)) == "not " * is_shown + "paid"


@pytest.mark.parametrize("lost", ["?? ?? ???", "PW1 ?????? said so", "?????"])
def test_letters_that_were_saved_as_question_marks_are_refused(tmp_path, lost):
    (tmp_path / "a.csv").write_text(f"text,pred_text\nfine,fine\n{lost},{lost}\n")
    for read in (read_set, read_script):
        with pytest.raises(ScribeError, match=r"line 3.*question marks.*UTF-8"):
            read(tmp_path / "a.csv")


@pytest.mark.parametrize("text", ["He said ??? to me", "What???? Why??", "वह ???? गया"])
def test_question_marks_that_were_typed_are_text(tmp_path, text):
    (tmp_path / "a.csv").write_text(f"text,pred_text\n{text},{text}\n", "utf-8")
    assert read_set(tmp_path / "a.csv")[0].reference == text


def test_a_workbook_is_read_from_the_sheet_that_has_the_set(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes", "on the set"])
    sheet = book.create_sheet()
    for row in (["Court tests"], [], ["Text", "Pred Text"], ['वह; "नहीं", गया', None], [500, 2.5]):
        sheet.append(row)
    book.save(tmp_path / "a.XLSX")
    rows = [(row.reference, row.hypothesis, row.place) for row in read_set(tmp_path / "a.XLSX")]
    assert rows == [('वह; "नहीं", गया', "", "row 4"), ("500", "2.5", "row 5")]
    (tmp_path / "b.xlsx").write_text("text,pred_text")
    with pytest.raises(ScribeError, match=r"not really an \.xlsx"):
        read_set(tmp_path / "b.xlsx")
