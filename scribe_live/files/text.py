"""Users' files to text."""

from pathlib import Path

import regex

from scribe_live.errors import ScribeError
from scribe_live.files.legacy_fonts import refuse_legacy_text

MOST_BYTES = 500_000_000
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_UNREADABLE = {".doc", ".rtf", ".pdf", ".xls", ".xlsx", ".ods", ".pages", ".wps"}
# A long word of question marks, or two such words together. A lone "???" is how people mark a word unheard.
_LOST_WORDS = regex.compile(r"(?<![\w?])(?:\?{4,}|\?{2,}\s+\?{2,})(?![\w?])")
_BEYOND_ANSI = regex.compile(r"[^\p{Latin}\P{L}]")


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            if path.stat().st_size > MOST_BYTES:
                raise ScribeError(f"{path} is larger than {MOST_BYTES // 10**6} MB. Split it.")
            return file.read()
    except OSError as error:
        raise ScribeError(f"Cannot read {path}: {error.strerror}. Check the name and the folder.") from None


def read_text(path: str | Path) -> str:
    """A text file in UTF-8, UTF-16 or Windows-1252, with or without a byte-order mark."""
    import chardet

    content = read_bytes(Path(path))
    encoding = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)["encoding"]
    try:
        return content.decode(encoding or "")
    except (UnicodeError, LookupError):
        raise ScribeError(f"{path} is not a text file that can be read. Save it as UTF-8 text.") from None


def refuse_lost_letters(text: str, path: Path) -> None:
    """Saved as "ANSI", which is the default of Excel's CSV, each Indic letter becomes a question mark."""
    if "??" in text and (lost := _LOST_WORDS.search(text)) and not _BEYOND_ANSI.search(text):
        line = text.count("\n", 0, lost.start()) + 1
        raise ScribeError(
            f"{path}, line {line}: words have been turned into question marks, as happens to Indic letters "
            "in a file that is saved in the ANSI encoding. Save the original again, as UTF-8 "
            '(in a spreadsheet, "CSV UTF-8" or .xlsx).'
        )


def read_script(path: str | Path, *, allow_empty: bool = False) -> str:
    """The text of a .txt, .docx or .odt file, with "\\n" between lines and paragraphs."""
    from scribe_live.files.office import FORMATS, read_document

    path = Path(path)
    suffix = path.suffix.lower()
    if suffix in _UNREADABLE:
        raise ScribeError(f"{path} is a {suffix} file, which cannot be read. Save it as .docx, .odt or .txt.")
    text = read_document(path, read_bytes(path)) if suffix in FORMATS else read_text(path)
    if not allow_empty and not text.strip():
        raise ScribeError(
            f"{path} is empty, so there is nothing to score against. Put the correct text in it."
        )
    refuse_legacy_text(text, str(path))
    if suffix not in FORMATS:
        refuse_lost_letters(text, path)
    return text.replace("\r\n", "\n").replace("\r", "\n")
