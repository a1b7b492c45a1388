"""Puts the server's words and edits into a document, around whatever the user has done to it."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from com.sun.star.uno import Exception as OfficeError

from .document import Document
from .languages import LanguageTagger
from .ledger import Ledger, Rewrite, in_runs
from .pieces import (
    MARKS,
    Piece,
    Range,
    Stretch,
    cursor_at,
    insert,
    is_letter,
    order,
    same_place,
    text_after,
    text_before,
    tokens,
)

_OPENERS = "([“‘"
_CONTROLS = dict.fromkeys((*range(9), *range(11, 32), *range(65529, 65532), 65534, 65535), " ")
_QUOTED = 40


class Typist:
    tagger: LanguageTagger
    _document: Document

    def __init__(self, ledger: Ledger, follows: bool) -> None:
        self._follows = follows
        self._ledger = ledger
        self._model: Any = None
        self._utterance: int | None = None
        self._text_after = ""
        """What came after the dictated text when it was last written."""

    def handle(self, message: dict[str, Any], document: Document) -> str:
        """Returns a warning for the user, if there is one."""
        if document.model != self._model:
            self._ledger.forget_places()
        self._document, self._model = document, document.model
        ledger, text, step = self._ledger, message["text"], message["step"]
        if message.get("restored") and not (self._follows or document.is_empty):
            ledger.splice(0, 0, [Piece(run, lost=True) for run in in_runs(tokens(text))])
            return "The earlier text of this dictation was not written again, as the document is not empty."
        warning = ""
        with document.step(step["title"]):
            if message["type"] == "words":
                self._append(text, step["number"] == self._utterance)
                self._utterance = step["number"]
            elif message["start"] == ledger.length:
                self._append(text, goes_on=True)
            else:
                warning = self._edit(ledger.rewrite(message["start"], message["end"], text), message["cause"])
        ledger.merge_old_pieces()
        return warning

    def _append(self, text: str, goes_on: bool) -> None:
        """A new utterance goes to the cursor. The rest of one goes after its beginning."""
        ledger, parts = self._ledger, in_runs(tokens(text))
        index, last = len(ledger.pieces), ledger.before(len(ledger.pieces))
        is_there = bool(last and last.now)
        is_free = bool(last and is_there and text_after(last.end()) in ("", self._text_after))
        if not parts:
            return
        if last and is_free and (goes_on or self._follows or parts[0] in MARKS):
            place = last.end()
        elif ledger.pieces and all(part in MARKS for part in parts):
            # The user has undone the words or typed on from them, so the mark would fall in the wrong place.
            ledger.splice(index, 0, [Piece(part) for part in parts])
            return
        elif last and is_there and self._follows:
            place = cursor_at(last.end())
            place.gotoEndOfParagraph(False)
        else:
            place = self._document.cursor()
        if last and is_there and self._is_mark_missing(last, place):
            index -= 1
            parts.insert(0, ledger.pieces[index].source)
        if is_letter(text_after(place)[:1]):
            space = place.getEnd()
            space.setString(" ")
            self._document.move_cursor(space.getEnd(), place := space.getStart())
        goes_with_last = bool(last and is_there and _continues(last, place))
        pieces = self._write(index, parts, place, place)
        if not goes_with_last and (written := [piece for piece in pieces if piece.place]):
            ledger.stretches.append(Stretch.around(written[0].place.getStart(), written[-1].end()))  # type: ignore[union-attr]
            for piece in pieces:
                piece.stretch = ledger.stretches[-1]
        ledger.splice(index, 1, pieces)
        self._note_end()

    def _is_mark_missing(self, last: Piece, place: Range) -> bool:
        """Whether the user has finished a dictated sentence by hand, but for the mark that was left out."""
        mark, before = self._ledger.pieces[-1], text_before(place)
        if mark.shown or mark.lost or mark.source not in MARKS:
            return False
        return is_letter(before[-1:]) and before.startswith(text_before(last.end()) or "\n")

    def _edit(self, rewrite: Rewrite, cause: str) -> str:
        ledger, index, old, new = self._ledger, rewrite.index, rewrite.old, rewrite.new
        if not (old or new):
            return ""
        written = [each for piece in old for each in piece.instead or [piece] if each.shown]
        neighbours = [ledger.before(index), *written, ledger.after(index + len(old))]
        ours = [piece for at, piece in enumerate(written) if _is_untouched(*neighbours[at : at + 3])]
        is_whole = (
            len(ours) == len(written)
            and not any(piece.lost for piece in old)
            and all(one.touches(other) for one, other in zip(written, written[1:]))
        )
        # A command or a deletion can do its part around the user's typing. Half a rewritten number cannot.
        is_divisible = cause == "command" or not any(map(is_letter, "".join(new)))
        keeps_theirs = any(piece.lost or (piece.shown and piece not in ours) for piece in rewrite.cut)
        is_last = index + len(old) == len(ledger.pieces)
        pieces = None
        if is_whole or (is_divisible and not keeps_theirs):
            pieces = self._replace(rewrite, ours if is_whole else ours[-1:])
        if pieces is None:
            pieces = [Piece(part, lost=True) for part in new]
            if pieces:
                pieces[0].instead = written
            ledger.splice(index, len(old), pieces)
            if cause == "format" and written and not any(piece.now for piece in written):
                return ""  # The user has undone or deleted all of it.
            return f"“{_quote(new)}” was not written, since you have changed the text there. Check it."
        for piece in ours:
            if selected := piece.select():
                selected.setString("")
        ledger.splice(index, len(old), pieces)
        if is_last:
            self._note_end()
            if not new:  # What now comes last may stand anywhere, so the next words go to the cursor.
                self._utterance = None
        is_left = any(piece.now for piece in written if piece not in ours)
        return "Words that you had changed were kept. Check the sentence." if is_left else ""

    def _replace(self, rewrite: Rewrite, over: list[Piece]) -> list[Piece] | None:
        """Write the new text behind the old, whose look it takes. None if there is no place for it."""
        ledger, index = self._ledger, rewrite.index
        if not rewrite.new:
            return []
        before, after = ledger.before(index), ledger.after(index + len(rewrite.old))
        if over:
            start, end = over[0].select().getStart(), over[-1].end()  # type: ignore[union-attr]
        elif any(piece.shown or piece.lost for piece in rewrite.old):
            return None
        elif before and before.select():
            start = end = before.end()
        elif after and (selected := after.select()):
            start = end = selected.getStart()
        else:
            return None
        return self._write(index, in_runs(rewrite.new), start, end)

    def _write(self, index: int, parts: list[str], start: Range, place: Range) -> list[Piece]:
        """Write at `place`, spaced to suit the text that ends at `start`."""
        before, previous = text_before(start)[-1:], self._ledger.before(index)
        is_joined = bool(previous and previous.now and text_before(previous.end()) == text_before(start))
        pieces: list[Piece] = []
        for source in parts:
            shown = source.translate(_CONTROLS)
            if "\n" in source:
                shown = "\n"
            elif before in ("", "\n"):
                shown = shown.lstrip(" ")
            elif not (pieces or is_joined):  # It follows the user's text.
                if before.isspace() or before in _OPENERS:
                    shown = shown.lstrip(" ")
                elif is_letter(shown[0]):
                    shown = " " + shown
            if shown:
                place = insert(place.getEnd(), "\r" if source.count("\n") > 1 else shown)
                before = shown[-1]
            pieces.append(Piece(source, shown, place if shown else None))
        self.tagger.apply([piece for piece in pieces if piece.shown.strip()])
        return pieces

    def _note_end(self) -> None:
        last = self._ledger.before(len(self._ledger.pieces))
        if last and last.now and self._ledger.pieces[-1].shown:
            self._text_after = text_after(last.end())


def _continues(last: Piece, place: Range) -> bool:
    """Whether none of the document's own text lies between the last dictated piece and this place."""
    with suppress(OfficeError):  # They are in different cells, frames or notes.
        if last.stretch and not last.stretch.after:
            return order(last.end(), place) <= 0
    return same_place(last.end(), place)


def _is_untouched(before: Piece | None, piece: Piece | None, after: Piece | None) -> bool:
    """Letters that the user has added at either end of a word make it theirs."""
    if not piece or not (selected := piece.select()):
        return False
    is_prefixed = is_letter(piece.shown[0]) and is_letter(text_before(selected.getStart())[-1:])
    is_suffixed = is_letter(piece.shown[-1]) and is_letter(text_after(selected.getEnd())[:1])
    return not (
        (is_prefixed and not (before and before.touches(piece)))
        or (is_suffixed and not (after and piece.touches(after)))
    )


def _quote(parts: list[str]) -> str:
    text = " ".join("".join(parts).split())
    return text if len(text) <= _QUOTED else text[:_QUOTED].rpartition(" ")[0] + "…"
