import shutil
import subprocess
import zipfile
from io import BytesIO

import docx
import odfdo
import pytest
import regex
from docx.shared import Pt

from dictation.document.entries import Locked
from dictation.export import Transcript, exported, write_export, write_together
from dictation.export.convert import convert
from dictation.export.corrections import lock_stored
from dictation.export.papers.templates import bundled_copy, templates_folder
from dictation.export.unchecked import unchecked_in
from dictation.journal.journal import Journal
from dictation.protocol.fields import Fields
from dictation.protocol.operations import SetKind, Undo
from scribe_live import ScribeError, read_script
from tests.dictation.journal.operator import Operator

needs_libreoffice = pytest.mark.skipif(
    not (shutil.which("soffice") and shutil.which("pdftotext")), reason="needs LibreOffice"
)
COURT = {"court": "SESSIONS COURT <&>", "judge": "K. Meera, Sessions Judge", "date": "9.6.2025"}


def stored(text, language="en", **fields):
    operator = Operator(language)
    operator.correct("", text)
    return operator.store(fields=Fields(**{"case": "S.C. 12/2024"} | COURT | fields))


def paper(text, language="en", **fields):
    return Transcript.of(stored(text, language, **fields))


def words_of(transcript, path, **options):
    write_export(transcript, path, overwrite=True, **options)
    return " ".join(read_script(path).split())


def template_of(path, *paragraphs):
    """Each paragraph is a list of runs, since an office program cuts text up as it is edited."""
    if path.suffix == ".docx":
        document = docx.Document()
        for runs in paragraphs:
            paragraph = document.add_paragraph()
            for run in runs:
                paragraph.add_run(run).font.size = Pt(14)
    else:
        document = odfdo.Document("text")
        for runs in paragraphs:
            document.body.append(paragraph := odfdo.Paragraph())
            for run in runs:
                paragraph.append(odfdo.Span(run))
    document.save(str(path))
    return path


@needs_libreoffice
@pytest.mark.parametrize("ending", [".pdf", ".docx"])
def test_the_printed_pages_of_each_paper(tmp_path, ending):
    long = "\n\n".join(["I saw the accused at the gate."] * 30)
    papers = [
        paper(
            f"Cross-examination\n\n{long}\n\nQ. Why?\nA. I was there.\n\nI left.",
            paper="deposition",
            witness="PW1, Suresh\nAge: 42",
        ),
        paper(
            "The accused is absent. Call on 16.06.2025.",
            paper="order",
            case="C.C. 7/2023",
            parties="State v. Rajan",
        ),
        paper(
            "Judgment.\n\nPW1 proved Ex.P1 complaint.\n\n7. He is acquitted.",
            paper="judgment",
            parties="Plea: Not guilty",
        ),
        paper("സാക്ഷി പ്രതിയെ തിരിച്ചറിഞ്ഞു.", "ml", paper="order", case="O.S. 5/2020"),
    ]
    write_together(papers, path := tmp_path / f"day{ending}")
    if ending != ".pdf":
        (path := tmp_path / "day.pdf").write_bytes(
            convert((tmp_path / "day.docx").read_bytes(), ending, ".pdf")
        )
    pages = subprocess.check_output(["pdftotext", "-layout", path, "-"], text=True).split("\f")[:-1]
    *deposition, order, judgment, malayalam = (regex.sub(r"\s+", " ", page).strip() for page in pages)
    assert len(deposition) > 1
    for number, page in enumerate(deposition, 1):
        assert page.startswith(f"S.C. 12/2024 · PW1 Page {number}")
        assert regex.search(r"Witness: _+ Judge: _+$", page)
    assert "SESSIONS COURT <&> Present: K. Meera, Sessions Judge" in deposition[0]
    assert "Deposition of PW1 Name: Suresh Age: 42 The witness, being duly sworn" in deposition[0]
    assert "follows. Cross-examination 1. I saw" in deposition[0]
    assert "Q. Why? A. I was there. 31. I left. Taken down before me" in " ".join(deposition)
    assert order == (
        "C.C. 7/2023 Page 1 SESSIONS COURT <&> C.C. 7/2023 State v. Rajan Date: 09.06.2025 ORDER "
        f"The accused is absent. Call on 16.06.2025. Next date: 16.06.2025 {'_' * 24} K. Meera Sessions Judge"
    )
    assert (
        "Monday, the 9th day of June, 2025 S.C. 12/2024 Plea: Not guilty JUDGMENT 1. PW1 proved" in judgment
    )
    assert "complaint. 7. He is acquitted. Dictated to" in judgment
    assert "Proved by Ex.P1 Complaint PW1 Material objects Nil" in judgment
    assert malayalam.startswith("O.S. 5/2020")
    assert b"Malayalam" in path.read_bytes()


def test_without_libreoffice_a_pdf_is_refused_and_the_rest_work(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(ScribeError, match="needs LibreOffice"):
        write_export(paper("Heard.", paper="order"), tmp_path / "order.pdf")
    assert not (tmp_path / "order.pdf").exists()
    assert "ORDER Heard." in words_of(paper("Heard.", paper="order"), tmp_path / "order.docx")


def test_word_gets_each_indic_stretch_as_a_complex_script_run():
    content = exported([paper("PW1 സാക്ഷി വന്നു 10 बजे।", "ml", paper="order")], ".docx")
    document = docx.Document(BytesIO(content))
    (runs,) = [each.runs for each in document.paragraphs if "PW1" in each.text]
    marks = [(run.text, bool(run.font.complex_script), *run.element.xpath(".//@w:bidi")) for run in runs]
    assert marks == [("PW1 ", False), ("സാക്ഷി വന്നു", True, "ml-IN"), (" 10 ", False), ("बजे।", True, "hi-IN")]
    assert document.settings.element.xpath("//*[@w:name='compatibilityMode']/@w:val") == ["15"]


def test_a_dictated_oath_and_certificate_replace_the_bundled_ones(tmp_path):
    text = "The witness is duly sworn.\n\nI came.\n\nRead over and found correct."
    words = words_of(paper(text, paper="deposition"), tmp_path / "paper.odt")
    assert (words.count("sworn"), words.lower().count("read over")) == (1, 1)


@pytest.mark.parametrize("ending", [".odt", ".docx"])
class TestOwnTemplate:
    def test_fields_are_filled_and_stay_text(self, tmp_path, ending):
        template = template_of(
            tmp_path / f"own{ending}",
            ["Before {", "{ Co", "urt }}, in {{case}}"],
            ["{{ witness }}"],
            ["{{ body }}"],
            ["End"],
        )
        transcript = paper("He said {{ 7 * 7 }} <b>.\n\nQ. Why?", case="{{ judge }}")
        words = words_of(transcript, tmp_path / f"out{ending}", template=template)
        assert words == "Before SESSIONS COURT <&>, in {{ judge }} He said {{ 7 * 7 }} <b>. Q. Why? End"

    @pytest.mark.parametrize(
        ("line", "cause"),
        [
            ("{{ case }}", r"has no \{\{ body"),
            ("{{ body }} {{ cort }}", "'cort'.*court"),
            ("{{ body }} {{ case number }}", "mistake"),
            ("{{ body }} {{ case.__class__.__mro__ }}", "mistake"),
        ],
    )
    def test_a_mistake_is_named(self, tmp_path, ending, line, cause):
        with pytest.raises(ScribeError, match=f"own{ending} .*{cause}"):
            exported([paper("Heard.")], ending, template_of(tmp_path / f"own{ending}", [line]))

    def test_a_file_that_is_no_document_is_explained(self, tmp_path, ending):
        with zipfile.ZipFile(path := tmp_path / f"own{ending}", "w") as archive:
            archive.writestr("note.txt", "")
        with pytest.raises(ScribeError, match="Save it again"):
            exported([paper("Heard.")], ending, path)

    def test_the_courts_copy_is_used_unasked(self, tmp_path, ending):
        templates_folder().mkdir()
        with (
            zipfile.ZipFile(BytesIO(bundled_copy("order", ending, "en"))) as old,
            zipfile.ZipFile(templates_folder() / f"order{ending}", "w") as new,
        ):
            for name in old.namelist():
                new.writestr(name, old.read(name).replace(b"Date:", b"Heard on"))
        assert "Heard on 09.06.2025" in words_of(paper("Heard.", paper="order"), tmp_path / f"out{ending}")

    def test_no_template_hides_the_corrections(self, tmp_path, ending):
        template = template_of(tmp_path / f"own{ending}", ["{{ body }}"])
        words = words_of(corrected_after_lock(), tmp_path / f"out{ending}", template=template)
        assert "1 I did see him. I did not see him." in words


def corrected_after_lock():
    operator = Operator()
    operator.say("I did see him. New paragraph. He paid Rs. 500/- to me on the road that day.")
    operator.correct("road", "bus")
    lock_stored(folder := operator.store(), Fields(case="S.C. 1"), Fields())
    known = len(operator.entries)
    operator.correct("did", "did not")
    operator.correct("500", "900")
    operator.apply(Undo())
    operator.correct(" that day", "")
    operator.apply(SetKind(revision=operator.revision, offset=len(operator.text), kind="question"))
    operator.apply(Undo())
    journal = Journal(folder)
    for entry in operator.entries[known:]:
        journal.add(entry)
    journal.save()
    journal.close()
    with pytest.raises(ScribeError, match="locked"):
        Transcript.of(folder, fields=Fields(case="S.C. 2"))
    return Transcript.of(folder)


def test_what_changes_after_the_lock_is_listed_with_its_time():
    transcript = corrected_after_lock()
    assert [(each.paragraph, each.was, each.text) for each in transcript.corrections] == [
        ("1", "I did see him.", "I did not see him."),
        ("2", "on the bus that day.", "on the bus."),
    ]
    first, second = (each.time.timestamp() for each in transcript.corrections)
    assert transcript.details.locked.time < first <= second


def test_a_new_kind_after_the_lock_is_a_correction_too(operator):
    operator.correct("", "He came.\n\nHe came.")
    operator.apply(SetKind(revision=1, offset=12, kind="question"))
    (listed,) = Transcript.of(operator.store(locked=Locked(0, 1))).corrections
    assert (listed.was, listed.text) == ("[narrative] He came.", "[question] He came.")


def test_another_style_rewrites_the_forms_and_nothing_else():
    folder = stored("On 19.02.2010 PW1 paid Rs. 5,000/- by Ex.P1, and said full stop, fifty thousand rupees.")
    style = 'date = "{d}/{m}/{yyyy}"\nmoney = "₹{amount}"\nexhibit = "Ext.{letters}{number}"'
    transcript = Transcript.of(folder, style=f"{style}\nnumbered_paragraphs = false")
    assert (
        transcript.text
        == "On 19/2/2010 PW1 paid ₹5,000 by Ext.P1, and said full stop, fifty thousand rupees."
    )
    assert transcript.outline[0].label == ""
    assert "Rs. 5,000/-" in Transcript.of(folder).text


def test_what_is_unchecked_is_told(operator):
    operator.say("He came.")
    operator.review()
    assert unchecked_in(Transcript.of(operator.store())) == ""
    operator.say("PW1 did not pay.")
    operator.say("Rao", probability=0.2)
    assert unchecked_in(Transcript.of(operator.store(fields=Fields(paper="order", case="1")))) == (
        "Not checked yet: 5 words (1 doubtful word, 1 number, 1 negation). "
        "These fields are empty: court, judge."
    )


@pytest.mark.parametrize(
    ("fields", "stem"),
    [
        (Fields(case="S.C. No. 12/2024", witness="PW1, Suresh"), "S.C. No. 12-2024 PW1"),
        (Fields(case="../W.P.(C) 8:1", paper="order"), "W.P.(C) 8 1 order"),
        (Fields(), "dictation-ab"),
    ],
)
def test_the_file_is_named_after_the_case(fields, stem):
    assert fields.file_stem("", "ab") == stem
