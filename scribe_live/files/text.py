"""Users' files to text."""

from pathlib import Path

from scribe_live.errors import ScribeError
from scribe_live.files.legacy_fonts import refuse_legacy_text

MOST_BYTES = 500_000_000
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_UNREADABLE = {".doc", ".rtf", ".pdf", ".xls", ".xlsx", ".ods", ".pages", ".wps"}


def _read_bytes(path: Path) -> bytes:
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

    content = _read_bytes(Path(path))
    encoding = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)["encoding"]
    try:
        return content.decode(encoding or "")
    except (UnicodeError, LookupError):
        raise ScribeError(f"{path} is not a text file that can be read. Save it as UTF-8 text.") from None


def read_script(path: str | Path, *, allow_empty: bool = False) -> str:
    """The text of a .txt, .docx or .odt file, with "\\n" between lines and paragraphs."""
    from scribe_live.files.office import FORMATS, read_document

    path = Path(path)
    suffix = path.suffix.lower()
    if suffix in _UNREADABLE:
        raise ScribeError(f"{path} is a {suffix} file, which cannot be read. Save it as .docx, .odt or .txt.")
    text = read_document(path, _read_bytes(path)) if suffix in FORMATS else read_text(path)
    if not allow_empty and not text.strip():
        raise ScribeError(
            f"{path} is empty, so there is nothing to score against. Put the correct text in it."
        )
    refuse_legacy_text(text, str(path))
    return text.replace("\r\n", "\n").replace("\r", "\n")
