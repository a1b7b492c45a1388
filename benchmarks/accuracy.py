"""The live text beside faster-whisper's offline text with small, and the live text on poor recordings."""

import argparse
import asyncio
import tempfile
from pathlib import Path

from faster_whisper import WhisperModel

from benchmarks import ours
from benchmarks.conditions import CONDITIONS
from benchmarks.measures import cer, passage, wer
from models.audio import read_audio
from models.store.cache import prepare
from scribe_live import score
from server.protocol.messages import Start


def against_offline(names):
    print("| Recording | Live WER | Offline WER | Live punctuation errors | Offline |\n|---|---|---|---|---|")
    for name in names:
        audio, reference = passage(name)
        with ours.serving() as (url, _):
            live = asyncio.run(ours.dictate(url, audio))[1][-1][1]
        peer = WhisperModel(str(prepare("small").folder), compute_type="int8")
        offline = "".join(segment.text for segment in peer.transcribe(audio, language="en")[0])
        cells = [f"{wer(reference, text):.1%}" for text in (live, offline)]
        cells += [str(score(reference, text).errors["punctuation"]) for text in (live, offline)]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def poor_recordings():
    audio, reference = passage("en-court")
    with ours.serving() as (url, _), tempfile.TemporaryDirectory() as folder:
        recordings = {name: read_audio(make(audio, Path(folder))) for name, make in CONDITIONS.items()}
        for name, recording in ({"clean": audio} | recordings).items():
            print(f"{name}: {wer(reference, asyncio.run(ours.text_of(url, recording))):.1%} WER", flush=True)


def hindi():
    audio, reference = passage("hi-sentences")
    with ours.serving("--language", "hi") as (url, _):
        seconds, text = asyncio.run(ours.dictate(url, audio, Start(language="hi")))[1][-1]
    print(
        f"{cer(reference, text):.1%} CER, {wer(reference, text):.1%} WER, done after {seconds:.0f} s\n{text}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "what", nargs="+", help="`poor`, `hindi`, or recordings such as en-accents and en-read"
    )
    what = parser.parse_args().what
    {"poor": poor_recordings, "hindi": hindi}.get(what[0], lambda: against_offline(what))()
