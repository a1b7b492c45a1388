import json
import zipfile

import av
import pytest

from dictation.export import FORMATS, Transcript, write_export
from scribe_live import ScribeError, read_script

HEADING = "IN THE COURT OF SESSION <&>\nS.C. No. 12/2024"


@pytest.fixture
def transcript(operator):
    operator.say("The acused paid fifty thousand rupees full stop", "A blunder slipped out.", "scratch that")
    operator.say("new paragraph", "She did not see him at the gate.")
    operator.correct("acused", "accused")
    operator.correct("the gate", "<b>the\x07gate</b> --> &")
    return Transcript.of(operator.store(name="Rao", heading=HEADING))


def _inside(path):
    if not zipfile.is_zipfile(path):
        return path.read_text("utf-8")
    with zipfile.ZipFile(path) as archive:
        return "".join(archive.read(name).decode(errors="ignore") for name in archive.namelist())


@pytest.mark.parametrize("ending", sorted(FORMATS.keys() - {".pdf"}))
def test_the_corrected_text_is_exported_and_the_scratched_is_not(transcript, tmp_path, ending):
    write_export(transcript, path := tmp_path / f"record{ending.upper()}")
    assert "The accused paid Rs. 50,000/-." in _inside(path)
    assert not any(word in _inside(path) for word in ("blunder", "scratch", "acused"))


@pytest.mark.parametrize("ending", [".odt", ".docx"])
def test_markup_stays_text(transcript, tmp_path, ending):
    write_export(transcript, path := tmp_path / f"record{ending}")
    assert "She did not see him at <b>the gate</b> --> &." in read_script(path)


@pytest.mark.parametrize("ending", [".srt", ".vtt"])
def test_a_player_reads_the_subtitles_at_the_times_of_the_words(transcript, tmp_path, ending):
    write_export(transcript, path := tmp_path / f"record{ending}")
    with av.open(str(path)) as file:
        cues = [(float(p.pts * p.time_base), bytes(p).decode()) for p in file.demux() if p.size]
    assert [start for start, _ in cues] == [0, 4.8]
    assert not any(mark in cues[1][1] for mark in ("<b>", "-->"))


def test_json_has_the_timed_words(transcript, tmp_path):
    write_export(transcript, path := tmp_path / "record.json")
    record = json.loads(path.read_bytes())
    assert [word["text"] for word in record["words"]] == record["text"].split()
    assert (record["heading"], len(record["paragraphs"])) == (HEADING, 2)


@pytest.mark.parametrize("ending", sorted(FORMATS.keys() - {".pdf"}))
def test_an_empty_dictation_can_be_exported(operator, tmp_path, ending):
    write_export(Transcript.of(operator.store()), path := tmp_path / f"record{ending}")
    assert path.exists()


def test_nothing_is_overwritten_unasked(transcript, tmp_path):
    (path := tmp_path / "record.txt").write_text("signed")
    with pytest.raises(ScribeError, match="--force"):
        write_export(transcript, path)
    assert path.read_text() == "signed"
    write_export(transcript, path, overwrite=True)
    assert path.read_text("utf-8").startswith(HEADING)


@pytest.mark.parametrize(("name", "cause"), [("record.rtf", ".odt"), ("absent/record.txt", "folder")])
def test_a_bad_target_is_explained(transcript, tmp_path, name, cause):
    with pytest.raises(ScribeError, match=cause):
        write_export(transcript, tmp_path / name)
