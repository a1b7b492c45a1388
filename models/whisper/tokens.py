"""Between text and Whisper's tokens: prompts, banned tokens, and words."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import regex
from tokenizers import Tokenizer

from models.languages import language_of
from models.recogniser import Request
from models.store.tokenizer import token_list
from scribe_live.errors import ScribeError

# Marks that only subtitles use. Whisper's own list also bans ( ) / : ; and ", which legal text needs.
_SUBTITLE_MARKS = regex.compile(r"[#*<>=\[\]\\^_`{|}~♩-♯]|--|\(\(|\)\)|\.\.|…|^ \($")
_FIGURES = regex.compile(r"[\p{N}\p{Sc}%°]|^ ?[IVX]{2,}$")
_CONTEXT_TOKENS = 14
_TERM_TOKENS = 96
_ENGLISH_ONLY_END = 50256


def _byte_of_letter() -> dict[str, int]:
    """Byte-level BPE spells each byte as a printable letter; the unprintable ones are moved past 255."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    moved = [byte for byte in range(256) if byte not in printable]
    return {chr(byte): byte for byte in printable} | {chr(256 + i): byte for i, byte in enumerate(moved)}


def term_list(terms: Sequence[str]) -> str:
    """Expected terms as they stand in a prompt, in training and in use."""
    return f" {', '.join(terms)}." if terms else ""


class Tokens:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.encode_special_tokens = True  # A user's term that looks like a token stays text.
        self._ids = self._tokenizer.get_vocab()
        self.end = self._special("endoftext")
        byte_of = _byte_of_letter()
        spellings = token_list(self._tokenizer, self.end)
        self._bytes = [bytes(map(byte_of.__getitem__, spelling)) for spelling in spellings]
        self.no_timestamps = self._special("notimestamps")
        self.banned = cache(self._banned)

    def encode(self, text: str) -> list[int]:
        ids: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        return ids

    def decode(self, ids: Sequence[int]) -> str:
        # Bytes are joined first, since one Indic letter spans tokens. A letter left unfinished is dropped.
        return b"".join(self._bytes[i] for i in ids if i < self.end).decode("utf-8", "ignore")

    def spaced(self, ids: list[int]) -> list[int]:
        """`ids` with a leading space. Some fine-tuned models start without one."""
        return ids if not ids or self._bytes[ids[0]].startswith(b" ") else self.encode(" ") + ids

    def word_spans(self, ids: Sequence[int]) -> list[range]:
        """The positions in `ids` of each word, with its punctuation."""
        starts = [at for at, i in enumerate(ids) if at == 0 or self._bytes[i].startswith(b" ")]
        return [range(start, stop) for start, stop in zip(starts, [*starts[1:], len(ids)], strict=False)]

    def is_mark(self, token: int) -> bool:
        return self._bytes[token].isascii() and not regex.search(rb"\w", self._bytes[token])

    def task(self, language: str, translate: bool = False) -> list[int]:
        """The tokens that ask for a transcript of speech in `language`, or for its translation."""
        start = self._special("startoftranscript")
        if self.end == _ENGLISH_ONLY_END and language == "en":
            return [start]  # Such a model takes no language or task.
        if self.end == _ENGLISH_ONLY_END or f"<|{language}|>" not in self._ids:
            raise ScribeError(f"This model does not know the language {language!r}. Use en, hi, ml or kn.")
        return [start, self._special(language), self._special("translate" if translate else "transcribe")]

    def preface(self, request: Request, with_context: bool = True, with_primer: bool = True) -> list[int]:
        """Expected terms and earlier text, cut so that they can never crowd out the transcript."""
        expected = self.encode(term_list(request.terms))[-_TERM_TOKENS:]
        earlier = self.encode(request.context)
        whole_words = [span.start for span in self.word_spans(earlier)]
        start = next((at for at in whole_words if len(earlier) - at <= _CONTEXT_TOKENS), len(earlier))
        context = self.encode(_primer(request) * with_primer) + earlier[start:]
        ids = expected + context if with_context else expected
        return [self._special("startofprev"), *ids] if ids else []

    def _special(self, name: str) -> int:
        return self._ids[f"<|{name}|>"]

    def _banned(self, language: str, latin: bool = True, digits: bool = True) -> list[int]:
        """Tokens that must not be written: control tokens, subtitle marks and other scripts."""
        texts = [spelt.decode("utf-8", "ignore") for spelt in self._bytes]
        banned = {i for i, text in enumerate(texts) if _SUBTITLE_MARKS.search(text)}
        if not digits:
            banned |= {i for i, text in enumerate(texts) if _FIGURES.search(text)}
        if script := language_of(language).script:
            allowed = _allowed_bytes(script, latin)
            banned |= {i for i, spelt in enumerate(self._bytes) if not allowed.fullmatch(spelt)}
        return [*sorted(banned), *range(self.end + 1, self.no_timestamps + 1502)]


def _primer(request: Request) -> str:
    primer = language_of(request.written_language).primer
    example = "" if request.digits else language_of(request.written_language).number_in_words
    return primer[:-1] + example + primer[-1:]


def _allowed_bytes(script: str, latin: bool) -> "regex.Pattern[bytes]":
    """Matches a token that is made of the script's characters, or that starts or ends partway through one."""
    letters = rf"\p{{{script}}}\p{{Latin}}" if latin else rf"\p{{{script}}}"
    wanted = regex.compile(rf"[{letters}\p{{P}}\p{{Sc}}\p{{Sm}}0-9 °\u200c\u200d]")
    # The scripts that we name, and the marks they use, all lie below the end of the currency signs.
    shared = (*range(0x20, 0x180), *range(0x900, 0xE00), *range(0x2000, 0x20C0))
    spellings = [chr(point).encode() for point in shared if wanted.match(chr(point))]
    heads = {spelt[:cut] for spelt in spellings for cut in range(1, len(spelt))}
    whole, begun = (b"|".join(map(regex.escape, sorted(group))) for group in (spellings, heads))
    return regex.compile(rb"[\x80-\xbf]{0,2}(?:%b)*(?:%b)?" % (whole, begun))
