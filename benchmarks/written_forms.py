"""The error vector of synthetic depositions, with and without the written forms and commands.

    python -m benchmarks.written_forms [--show] [FOLDER or FILE ...]

Each line of a deposition is "spoken => written". The three voices take the files of a folder in turn.
The audio and the recogniser's words are cached, so a change of rules is measured at once.
The rules were built on `depositions/building`, and never on `depositions/held-out`.
"""

import argparse
import hashlib
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
from platformdirs import user_cache_path

from benchmarks.synthesis import VOICES, load_voice, save_opus, speak
from dictation.formatting import Conventions, Formatter, load_conventions
from dictation.recognition import batch
from models.audio import stream_audio
from models.lineup import choose_model, for_recordings
from models.recogniser import Request, Word, text_of
from scribe_live import CATEGORIES, score

DEPOSITIONS = Path(__file__).parent / "depositions"
CACHE = user_cache_path("scribe-live") / "benchmarks" / "written-forms"


@dataclass(frozen=True)
class Deposition:
    name: str
    voice: str
    spoken: tuple[str, ...]
    written: str


def read_deposition(path: Path) -> Deposition:
    lines = [line.partition(" =>") for line in path.read_text().splitlines()]
    written = " ".join((text if arrow else spoken).strip() for spoken, arrow, text in lines)
    paragraphs = (" ".join(paragraph.split()) for paragraph in written.split(r"\n\n"))
    voice = VOICES[sorted(path.parent.glob("*.txt")).index(path) % len(VOICES)]
    return Deposition(
        path.stem, voice, tuple(line[0] for line in lines), "\n\n".join(filter(None, paragraphs))
    )


@cache
def decoder() -> batch.Decoder:
    return batch.Decoder.of(for_recordings(choose_model("en")))


def recognise(deposition: Deposition, *, afresh: bool) -> list[Word]:
    digest = hashlib.sha256(repr((deposition.voice, deposition.spoken)).encode()).hexdigest()[:12]
    audio, raw = (CACHE / f"{deposition.name}-{digest}.{ending}" for ending in ("opus", "json"))
    CACHE.mkdir(parents=True, exist_ok=True)
    if not audio.exists():
        save_opus(speak(load_voice(deposition.voice), deposition.spoken), audio)
    if afresh or not raw.exists():
        template = Request(audio=np.zeros(0, np.float32), language="en")
        commits = batch.transcribe(stream_audio(audio), decoder(), template)
        raw.write_bytes(msgspec.json.encode([word for commit in commits for word in commit.words]))
    words = msgspec.json.decode(raw.read_bytes(), type=list[Word])
    return [msgspec.structs.replace(words[0], text=words[0].text.lstrip()), *words[1:]]


def written(words: list[Word], conventions: Conventions) -> str:
    formatter, text = Formatter(conventions), ""
    for word in words:
        text += word.text
        for change in formatter.add([word]):
            text = change.apply(text)
    return text


def report(label: str, references: list[str], texts: list[str]) -> None:
    scores = [score(reference, text, "en") for reference, text in zip(references, texts, strict=True)]
    tokens = sum(each.tokens for each in scores)
    counts = {category: sum(each.errors[category] for each in scores) for category in CATEGORIES}
    vector = "  ".join(f"{category} {count / tokens:5.1%} ({count})" for category, count in counts.items())
    plain = sum(each.wer * each.words for each in scores) / sum(each.words for each in scores)
    critical = sum(len(each.critical) for each in scores)
    print(f"  {label:14}{vector}  plain WER {plain:5.1%}  critical {critical}  of {tokens} tokens")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", type=Path, default=sorted(DEPOSITIONS.iterdir()))
    parser.add_argument("--show", action="store_true", help="print what was heard and written")
    parser.add_argument("--afresh", action="store_true", help="run the recogniser again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        conventions = load_conventions("en", Path(home))
    for path in options.sets:
        depositions = [*map(read_deposition, sorted(path.glob("*.txt")) if path.is_dir() else [path])]
        raw = [recognise(deposition, afresh=options.afresh) for deposition in depositions]
        references = [deposition.written for deposition in depositions]
        texts = [written(words, conventions) for words in raw]
        print(path.name)
        report("without rules", references, [text_of(words) for words in raw])
        report("with rules", references, texts)
        if options.show:
            for deposition, words, text in zip(depositions, raw, texts, strict=True):
                print(f"\n{deposition.name}, {deposition.voice}\nHEARD {text_of(words)}\nWRITTEN {text}")


if __name__ == "__main__":
    main()
