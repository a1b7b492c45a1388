import json
import sys

import pytest

from scribe_live import Layout, ScribeError, read_set
from scribe_live.evaluation.huggingface import is_dataset
from scribe_live.evaluation.sets import as_file, open_set


def saved(folder, name, text):
    (folder / name).write_text(text, "utf-8")
    return folder / name


def test_sarvams_columns(tmp_path):
    text = "ground_truth,asr_output,language,context,audio_file\nपाँच,5,Hindi,a bank,gone.wav\n"
    (row,) = read_set(saved(tmp_path, "a.csv", text))
    assert (row.reference, row.hypothesis, row.language, row.context) == ("पाँच", "5", "Hindi", "a bank")


def test_fleurs_columns_and_audio_beside_the_set(tmp_path):
    saved(tmp_path, "manifest.jsonl", json.dumps({"audio": "clips\\a.wav", "transcription": "Yes."}))
    found = open_set(tmp_path)
    assert (found.rows[0].reference, found.unheard) == ("Yes.", [0])
    assert found.recording(0) == tmp_path / "clips" / "a.wav"


def test_named_columns_win_over_the_usual_ones(tmp_path):
    path = saved(tmp_path, "a.csv", "Trial 3\nGold Text;text;Court\nsaid;heard;Kollam\n")
    layout = Layout(columns={"reference": "gold text", "hypothesis": "text", "domain": "court"})
    (row,) = read_set(path, layout)
    assert (row.reference, row.hypothesis, row.domain, row.place) == ("said", "heard", "Kollam", "row 3")
    with pytest.raises(ScribeError, match=r"no column 'bench'.*gold_text, text, court"):
        read_set(path, Layout(columns={"domain": "bench"}))


@pytest.mark.parametrize(
    ("name", "text", "unheard", "blank"),
    [
        ("a.jsonl", '{"text":"a","pred_text":"","audio":"a.wav"}\n{"text":"a","pred_text":null}', [1], []),
        ("a.csv", "text,pred_text,audio\na,,a.wav\nb,,b.wav", [0, 1], []),
        ("a.csv", "text,pred_text,audio\na,a,a.wav\nb,,b.wav\nc,,", [], [1]),
    ],
)
def test_no_words_heard_is_not_the_same_as_not_heard_yet(tmp_path, name, text, unheard, blank):
    found = open_set(saved(tmp_path, name, text))
    assert (found.unheard, found.blank) == (unheard, blank)


def test_ratings(tmp_path):
    path = saved(tmp_path, "a.csv", "text;pred_text;Rating;rating note;x\na;a;4,5;fine;1\nb;b;#DIV/0!;;inf\n")
    found, (note,) = open_set(path).ratings()
    assert found == {"rating": [4.5, None]}
    assert "'rating_note' was not used" in note
    with pytest.raises(ScribeError, match="row 3: the rating is not a number"):
        open_set(path, Layout(ratings=("x",))).ratings()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("adalat-ai/fleurs-ro", True),
        ("sets/typo", False),
        ("set/a.csv", False),
        ("a", False),
        ("a/b/c", False),
    ],
)
def test_a_mistyped_path_is_no_hub_id(tmp_path, monkeypatch, name, expected):
    (tmp_path / "sets").mkdir()
    monkeypatch.chdir(tmp_path)
    assert is_dataset(tmp_path.joinpath(name).relative_to(tmp_path)) == expected


def test_a_dataset_without_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "datasets", None)
    with pytest.raises(ScribeError, match=r"pip install '.\[datasets\]'"):
        open_set(tmp_path)


def test_datasets_in_folders_with_embedded_audio(tmp_path):
    pytest.importorskip("datasets", reason="the datasets extra is not installed")
    from datasets import DatasetDict

    from tests.scribe_live.hub_layout import dataset

    rows = dataset([b"one", b"two"], ["ഒന്ന്", "രണ്ട്"])
    DatasetDict(train=rows.select([0]), test=rows).save_to_disk(tmp_path / "saved")
    (tmp_path / "clone" / "data").mkdir(parents=True)
    rows.to_parquet(tmp_path / "clone" / "data" / "test-00000-of-00001.parquet")
    for folder in ("saved", "clone", "clone/data/test-00000-of-00001.parquet"):
        found = open_set(tmp_path / folder)
        assert ([row.reference for row in found.rows], found.unheard) == (["ഒന്ന്", "രണ്ട്"], [0, 1])
        assert found.rows[0].domain == "legal"
        with as_file(found.recording(1)) as path:
            assert path.read_bytes() == b"two"
        assert not path.exists()
    assert len(open_set(tmp_path / "saved", Layout(split="train")).rows) == 1
    with pytest.raises(ScribeError, match=r"no split 'dev'.*train, test"):
        open_set(tmp_path / "saved", Layout(split="dev"))
    (tmp_path / "empty").mkdir()
    with pytest.raises(ScribeError, match="cannot be loaded"):
        open_set(tmp_path / "empty")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("set.tsv", 'text\tprediction\n"NaN," he said\tno\n'),
        ("set.tsv", 'text\tprediction\n"""NaN,"" he said"\tno\n'),
        ("set.jsonl", '{"text": "\\"NaN,\\" he said", "pred_text": "no", "context": NaN}\n'),
    ],
)
def test_sets_as_corpora_and_data_frames_write_them(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert [(row.reference, row.hypothesis) for row in read_set(tmp_path / name)] == [
        ('"NaN," he said', "no")
    ]
