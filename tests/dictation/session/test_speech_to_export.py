"""Synthetic speech (`python -m benchmarks.synthesis test`), through the live path, to a DOCX file.

It needs no ../shared.
benchmarks/written_forms.py measures how often it does.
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
    with closing(DurableSession(SessionOptions(language="en", model="court"), CaseOptions())) as durable:
        durable.arrived.append(audio)
        for _, commit in dictate(audio):
            durable.handle(commit)
        durable.finish()

    exported = tmp_path / "deposition.docx"
    CliRunner().invoke(app, ["export", durable.journal.folder.id, str(exported)], catch_exceptions=False)
    first, second = (paragraph.text for paragraph in docx.Document(exported).paragraphs)
    # Whisper hears "paid" as "pay" here, and may miss the stop after the date. Neither is a matter of form.
    assert first.startswith("PW2 ")
    assert " Rs. 5,00,000/- on 03.03.2018" in first
    assert first.endswith(" The receipt is Ex.B2.")
    assert second == "Section 120B does not apply."
