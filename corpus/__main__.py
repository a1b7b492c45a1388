"""Build the court model's training set: `python -m corpus MATERIAL OUT`.

MATERIAL has the folders speech/, voices/ and court-text/. Clips that are already in OUT are kept, so a build
that was stopped goes on where it was.
"""

import argparse
import json
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from corpus.script import Line, write_script
from corpus.voices import Kokoro
from dictation.formatting.terms import ordinary_words
from models.audio import read_audio, to_pcm, to_wav
from models.training.job import trainable
from scribe_live.files.atomic import write_whole

Row = dict[str, Any]

# How often a clip of each set is drawn. Real speech so makes up about half of what the model hears.
_REAL_SETS = {"en-train-libri": 4.0, "en-train-learners": 1.6, "en-train-digits": 0.7, "ml-train": 1.0}
_TEST_ROWS = 20


def real_rows(material: Path, out: Path, checkpoint: Path) -> list[Row]:
    from corpus import transcripts

    rows = []
    for name, weight in _REAL_SETS.items():
        folder = material / "speech" / name
        for row in map(json.loads, (folder / "manifest.jsonl").read_text("utf-8").splitlines()):
            rows.append(
                row | {"audio_filepath": folder / row["audio_filepath"], "weight": weight, "set": name}
            )
    rows.sort(key=lambda row: row["duration"])
    with ThreadPoolExecutor() as pool:
        clips = list(pool.map(read_audio, (row["audio_filepath"] for row in rows)))
    for at, (row, clip) in enumerate(zip(rows, clips, strict=True)):
        row["audio_filepath"] = f"real-{at}.wav"
        write_whole(out / row["audio_filepath"], to_wav(to_pcm(clip)), sync=False)
        if row["set"] == "en-train-digits":
            row["text"] = transcripts.spelt_out(row["text"])
    read = [at for at, row in enumerate(rows) if row["set"] in ("en-train-libri", "en-train-learners")]
    for at, heard in zip(read, transcripts.recognised([clips[at] for at in read], checkpoint), strict=True):
        rows[at]["text"] = transcripts.punctuated(rows[at]["text"], heard, ordinary_words())
    return rows


def synthetic_rows(lines: Iterable[tuple[int, Line]], kokoro: Kokoro, out: Path) -> Iterable[Row]:
    for at, line in lines:
        if not (path := out / f"synthetic-{at}.wav").exists():
            write_whole(path, to_wav(to_pcm(kokoro.say(line.speech))), sync=False)
        speaker = max(line.speech.blend, key=line.speech.blend.__getitem__)
        yield {"audio_filepath": path.name, "text": line.text, "language": line.language, "speaker": speaker}


def write_sets(rows: list[Row], out: Path) -> None:
    """The few test rows only show that training worked. benchmarks/ has the real measures."""
    for name, part in (("train", rows[:-_TEST_ROWS]), ("test", rows[-_TEST_ROWS:])):
        (out / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in part))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("material", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--clips", type=int, default=8000, help="How many to synthesise.")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    script = enumerate(write_script(options.material, options.clips, options.seed))
    spoken = list(synthetic_rows(script, Kokoro(options.material / "voices"), options.out))
    write_sets(real_rows(options.material, options.out, trainable("small")) + spoken, options.out)
