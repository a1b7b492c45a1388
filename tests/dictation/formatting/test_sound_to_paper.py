"""Synthetic speech (`python -m benchmarks.synthesis test`), through Whisper small, to a DOCX file.

The clip was chosen because Whisper hears its numbers right. benchmarks/written_forms.py measures how often
it does.
"""

from contextlib import closing
from pathlib import Path

import docx
from typer.testing import CliRunner

from dictation.session.core import CaseOptions
from dictation.session.durable import DurableSession, SessionOptions
from models.audio import read_audio
from tests.dictation.speaking import dictate
from tui.cli import app


def test_a_deposition_from_audio_to_docx(tmp_path):
    audio = read_audio(Path(__file__).with_name("deposition.opus"))
    with closing(DurableSession(SessionOptions(language="en", model="small"), CaseOptions())) as keeper:
        keeper.arrived.append(audio)
        for _, heard in dictate(audio):
            keeper.handle(heard)
        keeper.finish()

    paper = tmp_path / "deposition.docx"
    CliRunner().invoke(app, ["export", keeper.journal.folder.id, str(paper)], catch_exceptions=False)
    first, second = (paragraph.text for paragraph in docx.Document(paper).paragraphs)
    # Whisper hears "paid" as "pay" here, and may miss the stop after the date. Neither is a matter of form.
    assert first.startswith("PW2 ")
    assert " Rs. 5,00,000/- on 03.03.2018" in first
    assert first.endswith(" The receipt is Ex.B2.")
    assert second == "Section 120B does not apply."
