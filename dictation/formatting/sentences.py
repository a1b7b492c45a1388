"""Sentences from pauses, for a recogniser that writes no punctuation.

`Punctuating` watches whether the recogniser writes marks of its own. While it does not, `SentenceRule` says
whether a pause ends a sentence, by its length and by the words on both sides of it. If the recogniser
then ends the sentence itself, the stops that were guessed inside it are taken back.
What differs by language is in `languages/<code>/sentences.toml`.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Annotated

import msgspec
import regex

from dictation.formatting.output import Fragment, Output, Step
from dictation.formatting.tokens import GUESSED_MARKS, STOPS, Token, TokenStream, fold
from models.recogniser import Word, to_samples
from scribe_live.language.registry import detect_language
from scribe_live.numbers import is_number_word

AFTER_VERB = to_samples(0.5)
"""After a finite verb, a shorter pause is more often a comma."""
END_OF_SPEECH = to_samples(3600)
"""The silence after a dictation's or a paragraph's last word."""
WORDS_BEFORE = 8

_LONGEST_UNMARKED = 50
"""A recogniser that writes more words than this with no mark or capital has stopped punctuating."""
_SENTENCE_BREAK = regex.compile(r"[.?!।\n]\s")


def starts_sentence(output: Output) -> bool:
    ending = output.ending().rstrip("\"”’') ")
    return not ending or ending[-1] in STOPS or ending[-1] == "\n"


def current_sentence(output: Output) -> str:
    return _SENTENCE_BREAK.split(output.ending(400))[-1]


def words_before(stream: TokenStream, index: int) -> list[str]:
    return [token.key for token in stream.tokens[max(0, index - WORDS_BEFORE) : index] if token.is_word]


def words_after(stream: TokenStream, index: int) -> list[str]:
    """The next word, and the one after it if no pause or mark comes between."""
    if not stream[index].is_word:
        return []
    second = stream[index + 1]
    return (
        [stream[index].key, second.key] if second.is_word and not second.after_pause else [stream[index].key]
    )


class SentenceFile(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """`languages/en/sentences.toml` explains the fields."""

    stop: str = ""
    pause: Annotated[float, msgspec.Meta(gt=0, le=60)] = 1.5
    ends: str = ""
    never_ends: str = ""
    never_starts: str = ""
    negators: str = ""
    provisions: str = ""
    subjects: str = ""
    question: str = ""
    capitals: str = ""

    def __post_init__(self) -> None:
        try:
            SentenceRule(self)
        except regex.error as error:
            raise ValueError(f"a list has a faulty regular expression ({error})") from None


@lru_cache(maxsize=64)
def _pattern(choices: str, form: str) -> regex.Pattern[str]:
    keys = regex.sub(r"[\p{L}\p{M}]+", lambda word: fold(word[0]), choices)
    listed = "|".join(keys.split()).replace("_", " ")
    return regex.compile(form.format(listed or "(*FAIL)"))


class SentenceRule:
    """Its methods take words as their keys."""

    def __init__(self, file: SentenceFile) -> None:
        self._stop, self._pause = file.stop, to_samples(file.pause)
        self._ends, self._never_ends, self._negators = (
            _pattern(each, "(?<![^ ])(?:{})$") for each in (file.ends, file.never_ends, file.negators)
        )
        self._never_starts, self._provisions, self._subjects = (
            _pattern(each, "^(?:{})$") for each in (file.never_starts, file.provisions, file.subjects)
        )
        self._question = _pattern(file.question, "^(?:{})")
        self._capitals = frozenset(map(fold, file.capitals.split()))
        self.has_capitals = bool(self._capitals)

    def is_unfinished(self, before: Sequence[str]) -> bool:
        return bool(self._never_ends.search(" ".join(before)))

    def is_complete(self, before: Sequence[str], following: str = "") -> bool:
        """Whether these words end on a finite verb, and the next does not carry their sentence on."""
        goes_on = self.is_unfinished(before) or self._never_starts.match(following)
        return bool(self._ends.search(" ".join(before))) and not goes_on and not _is_number(before[-1])

    def carries_on(self, following: Sequence[str]) -> bool:
        """Whether these words belong to those before. A negator before a subject is the answer "no"."""
        first, second = [*following, "", ""][:2]
        is_answer = self._negators.search(first) and self._subjects.match(second)
        return bool(self._never_starts.match(first)) and not is_answer

    def ends_at(self, before: Sequence[str], silence: int, following: Sequence[str]) -> bool:
        """`following` is empty while the next word is not known, and at the end of a paragraph."""
        if silence < AFTER_VERB or not before or self.carries_on(following):
            return False
        word = following[0] if following else ""
        may_run_on = _is_number(word) if word else silence < END_OF_SPEECH
        if _is_number(before[-1]) and may_run_on:
            return False
        is_long, is_complete = silence >= self._pause, self.is_complete(before)
        is_negated = not is_complete and bool(self._negators.search(" ".join(before)))
        if is_negated or self._is_in_citation(before, word):
            # A stop here could change the meaning, so it waits for a plain sign of a new sentence.
            is_new = bool(self._subjects.match(word)) if word else not may_run_on
            return is_new and (is_long or is_negated)
        if is_long:
            return not self.is_unfinished(before)
        # Few sentences open with their verb. The word before it was more likely a noun that looks like one.
        return is_complete and not (self.is_complete([word]) and not self._negators.search(word))

    def _is_in_citation(self, before: Sequence[str], word: str) -> bool:
        """After the 302 of "section 302", or the A of "498 A", the name of an Act may follow."""
        is_label = _is_number(before[-1]) or len(before[-1]) == 1
        return is_label and any(map(self._provisions.match, (*before, word)))

    def stop(self, output: Output) -> Fragment:
        """It stands for no raw text. As a guessed mark, it gives way to a spoken one."""
        mark = "?" if self._question.match(fold(current_sentence(output).strip())) else self._stop
        return Fragment(output.last.end, output.last.end, mark, next_letter="capital")

    def capitalised(self, fragment: Fragment, token: Token, output: Output) -> Fragment:
        word = fragment.text.lstrip()
        opens_text = self.has_capitals and not output.ending().strip()
        if word[:2].islower() and (token.key in self._capitals or opens_text):
            return replace(fragment, text=fragment.text.removesuffix(word) + word[0].upper() + word[1:])
        return fragment


def _is_number(key: str) -> bool:
    return key[:1].isdigit() or is_number_word(key, detect_language(key))


def lacks_mark(output: Output) -> bool:
    """Whether the text ends with words that the formatter may still put a mark after."""
    last = output.last
    if last.kind == "sealed" or (last.kind == "command" and last.text not in ('"', ")")) or last.closes_gap:
        return False
    return not (starts_sentence(output) or output.ending(1) in GUESSED_MARKS)


def has_stop(word: Word) -> bool:
    return word.text.rstrip('"”) ')[-1:] in STOPS


def is_guessed_stop(fragment: Fragment) -> bool:
    return fragment.kind == "raw" and fragment.start == fragment.end and fragment.text in STOPS


def guessed_since(output: Output, offset: int) -> list[Fragment]:
    """The fragments from the first stop guessed after `offset` on. A command confirms those before it."""
    count = 0
    for at, fragment in enumerate(output.backwards(), 1):
        if fragment.end <= offset or fragment.kind in ("command", "sealed"):
            break
        count = at if is_guessed_stop(fragment) else count
    return output.latest(count)


def without_guesses(taken: Step, guessed: Sequence[Fragment]) -> Step:
    """The step that copies the recogniser's own stop, widened to take back those in `guessed`."""
    kept = [
        each if each.without_stop is None else replace(each, text=each.without_stop, without_stop=None)
        for each in guessed
        if not is_guessed_stop(each)
    ]
    return Step([*kept, *taken.fragments], taken.end, len(guessed))


class Punctuating:
    """Whether the recogniser is writing marks of its own. Whisper drifts into that and out of it."""

    def __init__(self, rule: SentenceRule) -> None:
        self._rule = rule
        self._recent: deque[str] = deque(maxlen=WORDS_BEFORE)
        self._words_left: int | None = None
        """For how many more words its last mark counts. None before the first word."""
        self._since_stop = 0

    @property
    def may_be_in_sentence(self) -> bool:
        """Whether the words since its last stop are few enough to be one sentence, which it may yet end."""
        return self._since_stop <= _LONGEST_UNMARKED

    @property
    def now(self) -> bool:
        return bool(self._words_left)

    def note(self, word: Word, silence: int, *, opens_text: bool) -> bool:
        """Whether it was punctuating when it came to this word, after that much silence."""
        text = word.text.strip()
        if self._words_left is None:
            # Where there are capitals, a recogniser that punctuates opens with one.
            is_bare = text[0].islower() and opens_text if self._rule.has_capitals else True
            self._words_left = 0 if is_bare else _LONGEST_UNMARKED
        was = self.now
        if silence >= AFTER_VERB and self._rule.is_complete(self._recent, fold(text)):
            self._words_left = 0  # One sentence end with no mark may be its choice. The next is not.
        self._recent.append(fold(text))
        self._since_stop = 0 if has_stop(word) else self._since_stop + 1
        has_capital = self._rule.has_capitals and text[1:2].islower() and text[0].isupper()
        is_marked = has_capital or text.rstrip('"”)')[-1:] in GUESSED_MARKS
        self._words_left = _LONGEST_UNMARKED if is_marked else max(0, self._words_left - 1)
        return was
