"""The formatter, which turns the recogniser's raw text into written text as words are committed.

Each call formats the unsettled end of the raw text afresh, and reports how that differs from last time.
So the result cannot depend on where the commits fell. `step` is what it does at one token: it tries a voice
command, then a written form, then one of the case's terms, then a misspelt legal term, and otherwise copies
the token.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace

import regex

from dictation.formatting.conventions import Conventions
from dictation.formatting.diff import Change, changes_between
from dictation.formatting.itn import Reader
from dictation.formatting.modes import in_latin, unpunctuated
from dictation.formatting.output import REACH, Fragment, Output, Step, text_of
from dictation.formatting.sentences import (
    AFTER_VERB,
    END_OF_SPEECH,
    WORDS_BEFORE,
    Punctuating,
    guessed_since,
    has_stop,
    is_guessed_stop,
    lacks_mark,
    starts_sentence,
    without_guesses,
    words_after,
    words_before,
)
from dictation.formatting.terms import Term, Terms
from dictation.formatting.tokens import GUESSED_MARKS, STOPS, Token, TokenStream, tokenise
from models.recogniser import Word, to_samples

PAUSE = to_samples(0.35)
_END_OF_UTTERANCE = to_samples(0.75)
_CONTEXT = WORDS_BEFORE
"""No rule looks further back than this many tokens."""
_GROWING = 2
"""The last tokens may yet become one: "10" and "." before "30"."""
_OPENS = regex.compile(r'(?:[\n(“]|(?<!\S)")\Z')
"""A line, a bracket or a quotation has just been opened."""


class Formatter:
    _settled: list[Fragment]
    """The recent fragments that later words cannot reformat, though a command may still delete them."""
    _open: str
    """The raw text after the settled fragments."""
    _shown: list[Fragment]
    """What the dictated text ends with now."""

    def __init__(self, conventions: Conventions, text: str = "") -> None:
        """`text` is the dictated text so far. It is sealed: the formatter never changes it."""
        self._conventions = conventions
        self._terms = Terms()
        self._length = len(text)
        self._last_sound = 0
        rule = conventions.sentences
        self._punctuating = Punctuating(rule) if rule else None
        self._start_after(text[-200:])

    def add(self, words: Sequence[Word]) -> list[Change]:
        """Append the words to the dictated text as they are, and then apply the changes in order."""
        known = self._settled[-1].end + len(self._open)
        for word in words:
            self._note_pause(word)
            self._open += word.text
            self._length += len(word.text)
        return self._rewrite(known)

    def pause(self, *, last: bool = False) -> list[Change]:
        """The speaker has stopped, for good if `last`. The changes end the sentence, if that is due.

        The next word takes the stop back if it carries the sentence on.
        """
        if not (self._punctuating and self._open and self._last_sound) or self._punctuating.now:
            return []
        end = self._settled[-1].end + len(self._open)
        self._silences[end] = max(self._silences.get(end, 0), END_OF_SPEECH if last else _END_OF_UTTERANCE)
        return self._rewrite(end)

    def restart(self, text: str) -> None:
        """Go on after this text instead, with the same recogniser."""
        self._length = len(text)
        self._start_after(text[-200:])

    def _rewrite(self, known: int) -> list[Change]:
        """The raw text after the offset `known` has just been appended."""
        start, text, shown = self._settled[-1].end, self._open, self._shown
        self._shown = self._write_open()
        arrived = [
            Fragment(
                first := max(fragment.start, known), fragment.end, text[first - start : fragment.end - start]
            )
            for fragment in self._shown
            if fragment.end > known
        ]
        same = 0
        while same < min(len(shown), len(self._shown)) and shown[same] is self._shown[same]:
            same += 1
        changes = changes_between(shown[same:] + arrived, self._shown[same:], self._length)
        self._length += sum(len(change.text) - (change.end - change.start) for change in changes)
        changes += self._new_doubts(same)
        self._drop_old_fragments()
        return changes

    def seal(self) -> None:
        """Later words change nothing that came before."""
        last = self._shown[-1]
        self._start_after(Output(self._shown).ending(200), last)

    def unsettled_length(self) -> int | None:
        """How much of the end of the text later words could change. None if no cut is safe before it."""
        stream, first = self._open_stream(), len(self._context)
        # A command may swallow the marks before it, or join two words.
        if not stream[first].is_word or self._conventions.commands.starts_at(stream, first):
            return None
        may_take_back = self._punctuating and self._punctuating.may_be_in_sentence
        if may_take_back and guessed_since(Output(self._shown), self._sentence_start):
            return None
        count = len(self._settled)
        if stream.furthest >= len(stream.tokens) or self._shown[count - 1 : count] != self._settled[-1:]:
            return None
        rest = text_of(self._shown[count:])
        return len(rest) if rest.startswith(" ") else None

    def awaits_more(self) -> bool:
        """Whether a rule looked for a word after the last: a number or a phrase may be unfinished."""
        stream = self._open_stream()
        _write_rest(stream, Output(list(self._settled)), len(self._context), self._conventions, self._terms)
        return stream.furthest >= len(stream.tokens)

    def set_terms(self, terms: Iterable[Term]) -> None:
        """This case's vocabulary. It applies from the last few words on."""
        self._terms = Terms(terms)

    def _start_after(self, text: str, last: Fragment | None = None) -> None:
        sealed = Fragment(
            0,
            0,
            text,
            "sealed",
            next_letter=last.next_letter if last else "unchanged",
            closes_gap=bool(_OPENS.search(text) or (last and last.closes_gap)),
        )
        self._settled = [sealed]
        self._shown = [sealed]
        self._context: list[Token] = tokenise(text)[-_CONTEXT:]
        self._open = ""
        self._pauses: set[int] = set()
        self._silences: dict[int, int] = {}
        """The silence before each word that came while the recogniser was not punctuating, by its offset."""
        self._sentence_start = 0
        """The offset after the recogniser's last stop."""
        self._own_sentences: list[range] = []
        """The offsets of each sentence that the recogniser has just ended itself."""
        self._marked_to = 0

    def _new_doubts(self, first: int) -> list[Change]:
        """A form is marked once a word follows it, since that word may yet settle it: "one lakh fifty"."""
        shown, doubts = self._shown, []
        for at in range(max(0, first - 1), len(shown)):
            fragment = shown[at]
            is_open = fragment.kind == "form" and at == len(shown) - 1
            if not fragment.doubtful or fragment.end <= self._marked_to or is_open:
                continue
            # A command leaves no word of its own, so the nearest one bears the mark.
            near = (*range(at, max(0, at - 4), -1), *range(at + 1, len(shown)))
            if bearer := next((n for n in near if any(map(str.isalnum, shown[n].text))), None):
                end, text = self._length - len(text_of(shown[bearer + 1 :])), shown[bearer].text.lstrip()
                doubts.append(Change(end - len(text), end, text, "format", doubtful=True))
                self._marked_to = fragment.end
        return doubts

    def _note_pause(self, word: Word) -> None:
        offset = self._settled[-1].end + len(self._open)
        silence = word.start - self._last_sound if word.text[:1].isspace() and self._last_sound else 0
        silence = max(silence, self._silences.pop(offset, 0))
        if silence >= PAUSE and word.spaced:
            self._pauses.add(offset)
        # A word with no times is typed text, which has no pauses to go by.
        punctuating = self._punctuating if word.end and word.text.strip() else None
        if punctuating and has_stop(word):
            if punctuating.may_be_in_sentence:
                self._own_sentences.append(range(self._sentence_start, offset + len(word.text)))
            self._sentence_start = offset + len(word.text)
        if punctuating and not punctuating.note(word, silence, opens_text=not self._length):
            self._silences[offset] = silence
        if any(map(str.isalnum, word.text)):
            self._last_sound = word.end

    def _open_stream(self) -> TokenStream:
        return TokenStream(self._context + tokenise(self._open, self._settled[-1].end, self._pauses))

    def _write_open(self) -> list[Fragment]:
        """All fragments within reach. Those that no later word can affect become settled."""
        start = self._settled[-1].end
        stream, output = self._open_stream(), Output(list(self._settled))
        tokens, index = stream.tokens, len(self._context)
        unsettled = None
        while index < len(tokens):
            taken = self._stop_before(stream, output, index) or self._step(stream, output, index)
            if unsettled is None and max(stream.furthest, taken.end - 1) >= len(tokens) - _GROWING:
                unsettled = index
                self._settled = list(output.fragments)
            output.apply(taken)
            index = taken.end
        if stop := self._stop_before(stream, output, index):
            output.apply(stop)
        if spaces := self._open[output.last.end - start :]:
            output.fragments.append(Fragment(output.last.end, output.last.end + len(spaces), spaces))
        if unsettled is not None:
            self._context = list(tokens[max(0, unsettled - _CONTEXT) : unsettled])
            self._open = self._open[self._settled[-1].end - start :]
        return output.fragments

    def _stop_before(self, stream: TokenStream, output: Output, index: int) -> Step | None:
        """Forms and commands take their words first, so no stop can fall inside one."""
        rule, silence = self._conventions.sentences, self._silences.get(output.last.end)
        if not rule or silence is None or not lacks_mark(output):
            return None
        following = stream[index]
        action = self._conventions.commands.action_at(stream, output, index)
        if action not in (None, "line", "paragraph", "scratch") or (following.text and not following.is_word):
            return None
        silence = END_OF_SPEECH if action == "paragraph" else silence
        after = words_after(stream, index) if silence >= AFTER_VERB and action != "paragraph" else []
        ends = rule.ends_at(words_before(stream, index), silence, after)
        return Step([rule.stop(output)], index) if ends else None

    def _step(self, stream: TokenStream, output: Output, index: int) -> Step:
        taken, rule = step(stream, output, index, self._conventions, self._terms), self._conventions.sentences
        first, *rest = taken.fragments
        token = stream[index]
        if not rule or first.kind == "command":
            return taken
        if token.start in self._silences:
            first = rule.capitalised(first, token, output)
        if is_guessed_stop(output.last):
            running_on = self._step(stream, Output(output.fragments[:-1]), index)
            first = replace(first, without_stop=running_on.fragments[0].text)
        taken = replace(taken, fragments=[first, *rest])
        own = token.key in STOPS and next((each for each in self._own_sentences if token.start in each), None)
        if own:
            return without_guesses(taken, guessed_since(output, own.start))
        return taken

    def _drop_old_fragments(self) -> None:
        end = self._settled[-1].end
        distant = bisect_left(self._settled, end - REACH, key=lambda fragment: fragment.end)
        del self._settled[:distant], self._shown[:distant]
        self._own_sentences = [each for each in self._own_sentences if each.stop > end]
        self._pauses = {pause for pause in self._pauses if pause >= end}
        self._silences = {offset: silence for offset, silence in self._silences.items() if offset >= end}


def write(text: str, conventions: Conventions, terms: Iterable[Term] = ()) -> str:
    """The written form of a whole text."""
    output = Output([Fragment(0, 0, "", "sealed")])
    _write_rest(TokenStream(tokenise(text)), output, 0, conventions, Terms(terms))
    return text_of(output.fragments) + text[output.last.end :]


def _write_rest(
    stream: TokenStream, output: Output, index: int, conventions: Conventions, terms: Terms
) -> None:
    while index < len(stream.tokens):
        output.apply(taken := step(stream, output, index, conventions, terms))
        index = taken.end


def step(stream: TokenStream, output: Output, index: int, conventions: Conventions, terms: Terms) -> Step:
    taken, is_term = _in_own_script(stream, output, index, conventions, terms)
    mode = conventions.mode
    if mode == "verbatim":
        return replace(taken, fragments=[unpunctuated(taken.fragments[0], stream, output, index)])
    if mode == "translit" or (mode == "codemix" and not is_term):
        return replace(taken, fragments=in_latin(taken.fragments, output, mode, conventions.loanwords))
    return taken


def _in_own_script(
    stream: TokenStream, output: Output, index: int, conventions: Conventions, terms: Terms
) -> tuple[Step, bool]:
    """The step, and whether it writes one of this case's terms."""
    if command := conventions.commands.step_at(stream, output, index):
        return command, False
    lexicon, token = conventions.lexicon, stream[index]
    form = Reader(stream, output, index, lexicon, conventions.commands).read() if lexicon else None
    if form:
        fragments = []
        for gap, text, end in form.pieces:
            span, after_pause = (stream[index].start, stream[end - 1].end), stream[index].after_pause
            fragments.append(Fragment(*span, gap + text, "form", after_pause, doubtful=form.doubtful))
            index = end
        return Step([_following(output.last, fragments[0]), *fragments[1:]], index), False
    if term := terms.find(stream, index, opens_sentence=starts_sentence(output)):
        fragment = Fragment(
            token.start, stream[term[1] - 1].end, token.gap + term[0], "form", token.after_pause
        )
        return Step([_following(output.last, fragment)], term[1]), True
    if lexicon and (legal := lexicon.legal_terms.misspelt(stream, index)):
        # As raw text, it is still context for a form: "अधिनियम की धारा".
        fragment = Fragment(
            token.start, stream[legal[1] - 1].end, token.gap + legal[0], "raw", token.after_pause
        )
        return Step([_following(output.last, fragment)], legal[1]), False
    return Step([_copied(stream, output, index, conventions)], index + 1), False


def _copied(stream: TokenStream, output: Output, index: int, conventions: Conventions) -> Fragment:
    token, last = stream[index], output.last
    fragment = Fragment(token.start, token.end, token.gap + token.text, "raw", token.after_pause)
    if not conventions.style.guessed_punctuation and _is_guessed(stream, index, conventions):
        next_letter = "small" if token.key in STOPS and not starts_sentence(output) else last.next_letter
        return replace(fragment, text="", next_letter=next_letter, closes_gap=last.closes_gap)
    small_words = conventions.lexicon.small_words if conventions.lexicon else frozenset()
    if last.next_letter == "small" and token.key in small_words:
        following = stream[index + 1] if token.text == "A" else None  # "A stick", but "A and B".
        if token.text[1:].islower() or (
            following and following.text.islower() and following.key not in small_words
        ):
            fragment = replace(fragment, text=fragment.text.lower())
    return _following(last, fragment)


def _is_guessed(stream: TokenStream, index: int, conventions: Conventions) -> bool:
    """Whether this is a mark that the recogniser put at a pause, and not the dot of an abbreviation."""
    if stream[index].key not in GUESSED_MARKS or (stream.attached(index + 1) and stream[index + 1].is_word):
        return False
    dotted, word = conventions.commands.dotted, stream[index - 1]
    is_short = word.key in dotted.titles | dotted.abbreviations or (
        len(word.text) == 1 and word.text.isupper()
    )
    is_label = word.key in dotted.before_numbers and stream[index + 1].key[:1].isdigit()
    return stream[index].key != "." or not (is_short or is_label)


def _following(last: Fragment, fragment: Fragment) -> Fragment:
    """With the spacing and the capital that a command before it calls for."""
    word = fragment.text.lstrip()
    gap = "" if last.closes_gap else fragment.text.removesuffix(word)
    if last.next_letter == "capital" and word[:2].islower():
        word = word[0].upper() + word[1:]
    return fragment if gap + word == fragment.text else replace(fragment, text=gap + word)
