"""The error vector of synthetic depositions, with and without the written forms, commands and sentence rule.

    python -m benchmarks.written_forms [--show] [FOLDER or FILE ...]

Each line of a deposition is "spoken => written", and a pause follows it. Piper's three voices take the
English files of a folder in turn. Kokoro speaks the Hindi ones, and large-v3-turbo takes minutes over them.
The audio and the recogniser's words are cached, so a change of rules is measured at once.
The rules were never built on the `held-out` folders.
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

from benchmarks.measures import SPEECH
from benchmarks.synthesis import VOICES, load_voice, save_opus, speak
from corpus.voices import Kokoro, Speech, phonemes
from dictation.formatting import load_conventions
from dictation.recognition import batch
from dictation.recognition.policy import Commit
from dictation.session.core import CaseOptions, Session
from models.audio import stream_audio
from models.lineup import choose_model, for_recordings
from models.recogniser import Audio, Request, text_of, to_samples
from scribe_live import CATEGORIES, score
from scribe_live.language.registry import detect_language

DEPOSITIONS = Path(__file__).parent / "depositions"
CACHE = user_cache_path("scribe-live") / "benchmarks" / "written-forms"
MODELS = {"en": None, "hi": "large-v3-turbo"}


@dataclass(frozen=True)
class Deposition:
    name: str
    language: str
    voice: str
    spoken: tuple[str, ...]
    written: str


def read_deposition(path: Path) -> Deposition:
    lines = [line.partition(" =>") for line in path.read_text().splitlines()]
    written = " ".join((text if arrow else spoken).strip() for spoken, arrow, text in lines)
    written = "\n".join(" ".join(line.split()) for line in written.split(r"\n")).strip()
    if (language := detect_language(written)) == "hi":
        voice = "hf_alpha" if "building" in path.parent.name else "hm_omega"
    else:
        voice = VOICES[sorted(path.parent.glob("*.txt")).index(path) % len(VOICES)]
    return Deposition(path.stem, language, voice, tuple(line[0] for line in lines), written)


def synthesise(deposition: Deposition) -> Audio:
    if deposition.language == "en":
        return speak(load_voice(deposition.voice), deposition.spoken)
    kokoro, pause = Kokoro(SPEECH.with_name("voices")), np.zeros(to_samples(0.5), np.float32)
    sounds = (phonemes(line.replace("।", "."), "hi") for line in deposition.spoken)
    lines = (kokoro.say(Speech(each, {deposition.voice: 1.0})) for each in sounds)
    return np.concatenate([part for line in lines for part in (line, pause)])


@cache
def decoder(language: str) -> batch.Decoder:
    return batch.Decoder.of(for_recordings(choose_model(language, MODELS[language])))


def recognise(deposition: Deposition, *, afresh: bool) -> list[Commit]:
    digest = hashlib.sha256(repr((deposition.voice, deposition.spoken)).encode()).hexdigest()[:12]
    audio, raw = (CACHE / f"{deposition.name}-{digest}.{ending}" for ending in ("opus", "commits.json"))
    CACHE.mkdir(parents=True, exist_ok=True)
    if not audio.exists():
        save_opus(synthesise(deposition), audio)
    if afresh or not raw.exists():
        template = Request(audio=np.zeros(0, np.float32), language=deposition.language)
        commits = batch.transcribe(stream_audio(audio), decoder(deposition.language), template)
        raw.write_bytes(msgspec.json.encode(list(commits)))
    return msgspec.json.decode(raw.read_bytes(), type=list[Commit])


def dictated(commits: list[Commit], language: str) -> Session:
    with tempfile.TemporaryDirectory() as home:
        session = Session(load_conventions(language, Path(home)), CaseOptions())
    for commit in commits:
        session.commit(commit)
    session.finish()
    return session


def report(label: str, depositions: list[Deposition], texts: list[str]) -> None:
    scores = [score(each.written, text, each.language) for each, text in zip(depositions, texts, strict=True)]
    tokens = sum(each.tokens for each in scores)
    counts = {category: sum(each.errors[category] for each in scores) for category in CATEGORIES}
    vector = "  ".join(f"{category} {count / tokens:5.1%} ({count})" for category, count in counts.items())
    plain = sum(each.wer * each.words for each in scores) / sum(each.words for each in scores)
    critical = sum(len(each.critical) for each in scores)
    print(f"  {label:14}{vector}  plain WER {plain:5.1%}  critical {critical}  of {tokens} tokens")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    english = [DEPOSITIONS / "building", DEPOSITIONS / "held-out"]
    parser.add_argument("sets", nargs="*", type=Path, default=english)
    parser.add_argument("--show", action="store_true", help="print what was heard and written")
    parser.add_argument("--afresh", action="store_true", help="run the recogniser again")
    options = parser.parse_args()
    for path in options.sets:
        depositions = [*map(read_deposition, sorted(path.glob("*.txt")) if path.is_dir() else [path])]
        commits = [recognise(deposition, afresh=options.afresh) for deposition in depositions]
        heard = ["".join(text_of(commit.words) for commit in each).strip() for each in commits]
        sessions = [dictated(each, it.language) for each, it in zip(commits, depositions, strict=True)]
        texts = [session.document.text for session in sessions]
        print(path.name)
        report("without rules", depositions, heard)
        report("with rules", depositions, texts)
        if options.show:
            for deposition, raw, text in zip(depositions, heard, texts, strict=True):
                print(f"\n{deposition.name}, {deposition.voice}\nHEARD {raw}\nWRITTEN {text}")


if __name__ == "__main__":
    main()
