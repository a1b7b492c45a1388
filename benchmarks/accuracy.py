"""The live text of real recordings, beside another release's; and of poor recordings, and of Hindi."""

import argparse
import asyncio
import tempfile
from pathlib import Path

import regex

from benchmarks import ours
from benchmarks.conditions import CONDITIONS
from benchmarks.measures import RATE, cer, passage, wer
from models.audio import read_audio
from scribe_live import score
from server.protocol.messages import Start


def live(names, programs):
    print("| Recording | | WER | Punctuation errors | Gaps |\n|---|---|---|---|---|")
    for label, program in programs.items():
        with ours.serving(program=program) as (url, _):
            for name in names:
                audio, reference = passage(name)
                text = asyncio.run(ours.dictate(url, audio))[1][-1][1]
                ours.keep_text(f"{name}-{label}", reference, text)
                text, gaps = regex.subn(r"\[[^\]]*\]", "", text)
                marks = score(reference, text).errors["punctuation"]
                print(f"| {name} | {label} | {wer(reference, text):.1%} | {marks} | {gaps} |", flush=True)


def poor_recordings():
    audio, reference = passage("en-court")
    with ours.serving() as (url, _), tempfile.TemporaryDirectory() as folder:
        recordings = {name: read_audio(make(audio, Path(folder))) for name, make in CONDITIONS.items()}
        for name, recording in ({"clean": audio} | recordings).items():
            print(f"{name}: {wer(reference, asyncio.run(ours.text_of(url, recording))):.1%} WER", flush=True)


def hindi(programs):
    audio, reference = passage("hi-sentences")
    for label, program in programs.items():
        with ours.serving("--language", "hi", program=program) as (url, _):
            seconds, text = asyncio.run(ours.dictate(url, audio, Start(language="hi")))[1][-1]
        ours.keep_text(f"hi-sentences-{label}", reference, text)
        behind = seconds - len(audio) / RATE
        print(
            f"{label}: {cer(reference, text):.1%} CER, {wer(reference, text):.1%} WER, {behind:.1f} s behind"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "what", nargs="+", help="`poor`, `hindi`, or recordings such as en-accents and en-read"
    )
    ours.add_baseline_option(parser)
    what = (options := parser.parse_args()).what
    if what == ["poor"]:
        poor_recordings()
    elif what == ["hindi"]:
        hindi(ours.programs(options))
    else:
        live(what, ours.programs(options))
