"""A whole recording, beside faster-whisper's `transcribe` with stock small and the same beam."""

import argparse
import time

import numpy as np
from faster_whisper import WhisperModel

from benchmarks.measures import passage, wer
from dictation.recognition.batch import Decoder, transcribe
from models.hardware import usable_cores
from models.lineup import choose_model, for_recordings
from models.recogniser import Request, text_of
from models.store.cache import prepare


def compare(names, beam):
    small = prepare("small")
    decoder = Decoder.of(for_recordings(choose_model("en")))
    peer = WhisperModel(str(small.folder), compute_type="int8", cpu_threads=usable_cores())

    def ours(audio):
        blocks = np.array_split(audio, len(audio) // 512)
        commits = transcribe(blocks, decoder, Request(audio=audio, language="en", beam=beam))
        return "".join(text_of(each.words) for each in commits)

    def theirs(audio):
        return "".join(segment.text for segment in peer.transcribe(audio, language="en", beam_size=beam)[0])

    print("| Recording | Ours | faster-whisper | Times faster |\n|---|---|---|---|")
    for name in names:
        audio, reference = passage(name)
        cells, seconds = [], []
        for system in (ours, theirs):
            started = time.perf_counter()
            text = system(audio)
            seconds.append(time.perf_counter() - started)
            cells.append(f"{seconds[-1]:.1f} s, {wer(reference, text):.1%} WER")
        print(f"| {name} | {' | '.join(cells)} | {seconds[1] / seconds[0]:.2f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["en-court", "en-printing", "en-accents", "en-read"])
    parser.add_argument("--beam", type=int, default=1)
    options = parser.parse_args()
    compare(options.names, options.beam)
