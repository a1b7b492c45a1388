"""Try a language's forms at one token, and choose among their readings."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import islice

from dictation.formatting.commands.match import Commands
from dictation.formatting.itn.grammar import Match, Piece
from dictation.formatting.itn.lexicon import BUILT_IN, Lexicon, WordList
from dictation.formatting.itn.numbers import Numbers
from dictation.formatting.output import Output
from dictation.formatting.sentences import starts_sentence
from dictation.formatting.sounds import consonants_of
from dictation.formatting.tokens import Token, TokenStream

_LOOK_BACK = 6
_MOST_FIRST_WORDS = 50_000
_DOUBT = "?"


class _ReadsOnError(Exception):
    pass


class _OneToken(TokenStream):
    def __getitem__(self, index: int) -> Token:
        if index > 0:
            raise _ReadsOnError
        return super().__getitem__(index)


class Reader:
    def __init__(
        self, stream: TokenStream, output: Output, start: int, lexicon: Lexicon, commands: Commands
    ) -> None:
        self._stream, self._output, self._start = stream, output, start
        self._lexicon, self._commands = lexicon, commands
        self._known: dict[tuple[str, int], list[Match]] = {}
        self._numbers = Numbers(stream, lexicon)
        self.first = start
        self.has_context = not isinstance(stream, _OneToken)

    def read(self) -> Match | None:
        """The longest reading, of the earliest form. If that form has two, the words stay, in doubt."""
        if not (forms := self._forms_to_try()):
            return None
        # Words that a form or a command has used are no context: the A of "498 A" is no article.
        kinds = [fragment.kind for fragment in islice(self._output.backwards(), _LOOK_BACK)]
        self.first -= next((at for at, kind in enumerate(kinds) if kind in ("form", "command")), _LOOK_BACK)
        if self.rule("middle", self._start):
            return None
        readings = [
            ((match.end, not self._is_cut(match), -place), match)
            for place, name in enumerate(forms)
            for match in self.rule(name, self._start)
            if match.end > self._start
        ]
        if not readings:
            return None
        end, is_whole, _ = best = max(rank for rank, _ in readings)
        chosen = [match for rank, match in readings if rank == best]
        is_doubtful = any(it.doubtful for it in chosen) or self._numbers.ends_in_guess(end)
        if is_whole and len({match.text for match in chosen}) == 1 and not is_doubtful:
            return self._finished(chosen[0])
        while not is_whole and self._numbers.is_number(end) and end < best[0] + 20:
            end += 1
        return self._piece(self._start, end)._replace(doubtful=True)

    def rule(self, name: str, index: int) -> list[Match]:
        if (known := self._known.get((name, index))) is None:
            known = self._known[name, index] = list(dict.fromkeys(self._matches(name, index)))
        return known

    def word(self, word: str, index: int) -> list[Match]:
        return self._listed(self._lexicon.words[word], index)

    def _forms_to_try(self) -> list[str]:
        """Most words start no form. A trial on the word alone shows which it may, and is remembered."""
        known, token = self._lexicon.forms_by_first_word, self._stream[self._start]
        # "A" and "to" are common, and seldom part of a number, so that is settled first.
        depends = self._lexicon.may_be_number(token.key)
        if depends and any(map(self._numbers.is_number, (self._start, self._start + 1))):
            return list(self._lexicon.forms)
        if (forms := known.get(token.text)) is None:
            if len(known) > _MOST_FIRST_WORDS:
                known.clear()
            trial = Reader(_OneToken([token]), self._output, 0, self._lexicon, self._commands)
            if depends:
                trial._numbers = Numbers(TokenStream([token]), self._lexicon)
            if (kind := trial._kind_of(token)) not in known:
                known[kind] = list(filter(trial._may_start, self._lexicon.forms))
            forms = known[token.text] = known[kind]
        return forms

    def _kind_of(self, token: Token) -> Hashable:
        """Words that no rule can tell apart share one trial."""
        lexicon = self._lexicon
        is_listed = token.key in lexicon.known_words or consonants_of(token.key) in lexicon.known_sounds
        if is_listed or self._numbers.is_number(0):
            return token.text
        shapes = (bool(shape.fullmatch(token.text)) for shape in lexicon.shapes)
        return (token.is_word, token.key.endswith(lexicon.unfinished), *shapes)

    def _may_start(self, form: str) -> bool:
        try:
            return bool(self.rule(form, 0))
        except _ReadsOnError:
            return True

    def _is_cut(self, match: Match) -> bool:
        """A form may not end inside a number. A count may follow it, as in "PW one two days later"."""
        return not match.ending and self._numbers.runs_on(match.end) and not self.rule("count", match.end)

    def _finished(self, match: Match) -> Match:
        stream, numbers, end = self._stream, self._lexicon.numbers, match.end
        *pieces, (gap, text, _) = match.pieces
        if match.ending:
            text += numbers.ending_joint + match.ending.removeprefix(numbers.ending_drops)
        if text.endswith(".") and stream[end].key == "." and stream.attached(end):
            end += 1
        return Match(end, (*pieces, Piece(gap, text, end)), doubtful=match.respelt)

    def _matches(self, name: str, index: int) -> Iterator[Match]:
        if name in BUILT_IN:
            yield from self._built_in(name, index)
        if words := self._lexicon.lists.get(name):
            yield from self._listed(words, index)
        for pattern, template in self._lexicon.rules.get(name, ()):
            for match in pattern.match(self, Match(index)):
                yield from self._written(template, index, match) if template else [match._replace(fields=())]

    def _written(self, template: str, index: int, match: Match) -> Iterator[Match]:
        stream, doubtful = self._stream, match.doubtful or template == _DOUBT
        said = stream.text(index, match.end)
        try:
            text = said if doubtful else self._lexicon.templates.fill(template, match.fields, said)
        except (ValueError, ArithmeticError):
            text, doubtful = said, True
        if not text:  # An empty setting of the style switches its form off.
            return
        gap = "" if text[0] in " ,/" else stream[index].gap
        pieces = [Piece(gap, text, match.end)]
        first, _, rest = text.partition(" ")
        if rest and first.lower() == stream[index].key and match.end > index + 1:
            # A cue that is still there keeps its own time in the recording.
            pieces = [Piece(gap, first, index + 1), Piece(" ", rest, match.end)]
        yield Match(match.end, tuple(pieces), (), match.ending, doubtful, match.respelt)

    def _listed(self, words: WordList, index: int) -> list[Match]:
        if self._stream[index].key in words.marks:
            return [self._piece(index, index + 1)]
        if spelt := words.spelt(self._stream, index):
            return [self._piece(index, end, written) for written, end in spelt]
        found = words.misspelt(self._stream, index)
        return [self._piece(index, found[1], found[0])._replace(respelt=True)] if found else []

    def _piece(self, index: int, end: int, text: str = "") -> Match:
        return Match(end, (Piece(self._stream[index].gap, text or self._stream.text(index, end), end),))

    def _built_in(self, name: str, index: int) -> Iterable[Match]:
        token, numbers = self._stream[index], self._numbers
        match name:
            case "number" | "ordinal" | "sum":
                return numbers.whole(index, ordinal=name == "ordinal", commas=name == "sum")
            case "number_start":
                return numbers.beginnings(index)
            case "groups":
                return numbers.groups(index)
            case "number_word" if numbers.is_cardinal(index):
                return [self._piece(index, index + 1)]
            case "word" | "mark" if token.text and token.is_word == (name == "word"):
                return [self._piece(index, index + 1)]
            case "letter" if letter := self._lexicon.letters.get(token.key):
                return [self._piece(index, index + 1, letter)]
            case "attached" if self._stream.attached(index):
                return [Match(index)]
            case "command" if self._commands.starts_at(self._stream, index):
                return [Match(index)]
            case "sentence_start" if starts_sentence(self._output):
                return [Match(index)]
            case "written":
                return [Match(index, (Piece("", self._output.ending(), index),))]
        return ()
