"""What the tests of the formatter share."""

import json
from pathlib import Path

import regex

from dictation.formatting import Formatter
from models.recogniser import Word, text_of, to_samples

FOLDER = Path(__file__).parent / "cases"
LANGUAGES = ("en", "hi", "ml", "kn")


def _cases():
    for path in sorted(FOLDER.glob("*.jsonl")):
        for row in map(json.loads, path.read_text("utf-8").splitlines()):
            yield row["language"], row["heard"], row["written"]
    for path in sorted(FOLDER.glob("*.txt")):
        for line in path.read_text("utf-8").splitlines():
            if line and not line.startswith("#"):
                raw, _, written = line.partition(" => ")
                yield path.stem[:2], raw, (written or raw).replace(r"\n", "\n")


CASES = list(_cases())


def words_of(text):
    """Cut as finely as a recogniser might: every mark is a word of its own."""
    return [Word(part) for part in regex.findall(r"\s*(?:[\p{L}\p{M}\u200c\u200d]+|\d+|\S)", text)]


def timed(text):
    """Words of 0.3 s. Each slash that stands alone is a pause of 0.6 s."""
    words, now = [], 0
    for part in text.split():
        if part != "/":
            words.append(Word(" " * bool(words) + part, now, now + to_samples(0.3)))
        now += to_samples(0.6 if part == "/" else 0.3)
    return words


class Dictated:
    """Keeps the dictated text as a document would."""

    def __init__(self, conventions, text=""):
        self.formatter = Formatter(conventions, text)
        self.text = text

    def commit(self, words):
        words = words_of(words) if isinstance(words, str) else words
        self.text += text_of(words)
        changes = self.formatter.add(words)
        for change in changes:
            assert 0 <= change.start <= change.end <= len(self.text)
            self.text = change.apply(self.text)
        return changes
