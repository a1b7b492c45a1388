"""Capitals and punctuation for transcripts that have none. Stock Whisper supplies them, but never a word."""

import calendar
from collections.abc import Sequence
from pathlib import Path

import regex
import torch
from rapidfuzz.distance import Levenshtein
from transformers import AutoTokenizer, WhisperFeatureExtractor, WhisperForConditionalGeneration

from corpus.sentences import capitalised, in_british_spelling
from models.recogniser import SAMPLE_RATE, Audio

_WORD = regex.compile(r"([\w']+)([^\w']*)")
_BATCH = 192
_MONTHS = {name.lower() for name in calendar.month_name}
_WRITTEN_TITLES = {"mister": "Mr", "missus": "Mrs"}


def recognised(clips: Sequence[Audio], checkpoint: Path) -> list[str]:
    device, kind = ("cuda", torch.float16) if torch.cuda.is_available() else ("cpu", torch.float32)
    whisper = WhisperForConditionalGeneration.from_pretrained(checkpoint, dtype=kind).to(device)
    tokenizer, extract = AutoTokenizer.from_pretrained(checkpoint), WhisperFeatureExtractor()
    # Whisper copies the style of its prompt, and with none it often leaves the marks out.
    prompt = tokenizer.get_prompt_ids("Well, then, let us begin.", return_tensors="pt").to(device)
    texts = []
    for start in range(0, len(clips), _BATCH):
        batch = clips[start : start + _BATCH]
        features = extract(
            batch, sampling_rate=SAMPLE_RATE, return_tensors="pt", device=device
        ).input_features
        most = 10 + 6 * max(map(len, batch)) // SAMPLE_RATE
        ids = whisper.generate(
            features.to(device, kind), language="en", prompt_ids=prompt, max_new_tokens=most
        )
        texts += tokenizer.batch_decode(ids, skip_special_tokens=True)
    return texts


def punctuated(transcript: str, heard: str, ordinary: frozenset[str]) -> str:
    """The words of `transcript`, with the capitals and marks that `heard` has in their places."""
    words = [_WRITTEN_TITLES.get(word, word) for word in transcript.lower().split()]
    theirs = _WORD.findall(heard)
    marks = [""] * len(words)
    for step in Levenshtein.opcodes([word.lower() for word in words], [word.lower() for word, _ in theirs]):
        for offset, at in enumerate(range(step.src_start, step.src_end)):
            if step.tag == "equal":
                word, marks[at] = theirs[step.dest_start + offset]
                words[at] = word.lower() if word.isupper() and len(word) > 1 else word
            elif words[at].partition("'")[0] not in ordinary:
                words[at] = capitalised(words[at])
                marks[at] = theirs[step.dest_start + offset][1] if step.tag == "replace" else ""
    text = ""
    for word, mark in zip(words, marks, strict=True):
        starts_sentence = not text or text[-1] in ".?"
        is_capital = starts_sentence or word == "i" or word.startswith("i'")
        text += (" " if text and text[-1] != "-" else "") + (capitalised(word) if is_capital else word)
        text += "" if word in ("Mr", "Mrs", "Dr", "St") else _plain_mark(mark)
    return in_british_spelling(text if text[-1] in ".?," else text.rstrip("-") + ".")


def _plain_mark(mark: str) -> str:
    """Dictated text has few kinds of mark. The rest are spoken as commands."""
    if mark == "-":
        return mark
    found = regex.search(r"[.?!,;:]", mark)
    return {"!": ".", ";": ",", ":": ","}.get(found[0], found[0]) if found else ""


def spelt_out(transcript: str) -> str:
    """A transcript of letters, numbers and single words, which needs no recogniser."""
    words = [
        word if len(word) == 1 else word.lower()
        for word in transcript.replace("AND A HALF", "and_a half").split()
    ]
    words = [capitalised(word) if word in _MONTHS else word for word in words]
    return capitalised(" ".join(words).replace("_", " ")) + "."
