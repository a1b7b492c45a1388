"""The recordings and the measures that the speech benchmarks and tests share."""

import json
from pathlib import Path

import jiwer
import numpy as np
import regex
from faster_whisper import decode_audio

SPEECH = Path(__file__).resolve().parents[2] / "shared" / "speech"
RATE = 16_000


def plain_words(text):
    """Lower case, no punctuation. A hyphen or a dash parts two words."""
    return regex.sub(r"[\p{P}\p{S}]", " ", regex.sub(r"['’]", "", text.lower())).split()


def wer(reference, hypothesis):
    return jiwer.wer(" ".join(plain_words(reference)), " ".join(plain_words(hypothesis)))


def cer(reference, hypothesis):
    return jiwer.cer(" ".join(plain_words(reference)), " ".join(plain_words(hypothesis)))


def clips(folder):
    """The audio and text of each clip in a folder with a manifest."""
    rows = map(json.loads, (SPEECH / folder / "manifest.jsonl").read_text("utf-8").splitlines())
    return [(decode_audio(str(SPEECH / folder / row["audio_filepath"])), row["text"]) for row in rows]


def passage(name):
    """A passage's audio and text. A folder's clips are joined, with 0.7 s between them."""
    if (SPEECH / name).is_dir():
        audios, texts = zip(*clips(name), strict=True)
        gap = np.zeros(round(0.7 * RATE), np.float32)
        return np.concatenate([part for audio in audios for part in (audio, gap)]), "\n".join(texts)
    path = SPEECH / "passages" / name
    return decode_audio(f"{path}.flac"), path.with_suffix(".txt").read_text("utf-8")


def word_ends(name):
    """Each plain word of a passage, with the second at which it ends."""
    timed = json.loads((SPEECH / "passages" / f"{name}.words.json").read_text("utf-8"))
    return [(word, end) for written, end in timed for word in plain_words(written)]


def delays(ends, messages):
    """For each word, the time from its end to the first message that has it right.

    `messages` holds (seconds since the first sample, the whole text then). A word that never comes out
    right has no delay: it counts in the WER instead.
    """
    first = {}
    for seconds, text in messages:
        # Words still far from being spoken cannot be matched, however common they are.
        spoken = [word for word, end in ends if end <= seconds + 0.5]
        if not spoken or not (hypothesis := plain_words(text)):
            continue
        for chunk in _matches(spoken, hypothesis):
            for index in chunk:
                first.setdefault(index, seconds - ends[index][1])
    return list(first.values())


def _matches(spoken, hypothesis):
    # A longest common subsequence would tie a late text's last "the" to any later "the". This takes the
    # prefix of the speech that the text is closest to.
    from rapidfuzz.distance import Levenshtein

    lengths = range(max(0, min(len(hypothesis), len(spoken)) - 60), len(spoken) + 1)
    length = min(
        lengths, key=lambda n: (Levenshtein.distance(spoken[:n], hypothesis), abs(n - len(hypothesis)))
    )
    steps = Levenshtein.opcodes(spoken[:length], hypothesis)
    return [range(step.src_start, step.src_end) for step in steps if step.tag == "equal"]
