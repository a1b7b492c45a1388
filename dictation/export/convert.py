"""PDF, and one office format from the other, through LibreOffice."""

import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from filelock import FileLock

from scribe_live.errors import ScribeError
from scribe_live.language.registry import load_language
from scribe_live.paths import cache_path

_MOST_SECONDS = 600


def find_office() -> str | None:
    return shutil.which("soffice") or shutil.which("libreoffice")


def convert(content: bytes, ending: str, wanted: str) -> bytes:
    """It runs with a profile of its own, so that a Writer that the user has open is not disturbed."""
    if not (program := find_office()):
        raise ScribeError(
            f"Making a {wanted} file of this needs LibreOffice, which is not installed. "
            f"Install libreoffice-writer, or export as {ending}."
        )
    profile = cache_path().absolute() / "libreoffice"
    profile.mkdir(parents=True, exist_ok=True)
    with FileLock(profile / "lock"), TemporaryDirectory() as folder:
        (source := Path(folder, f"paper{ending}")).write_bytes(content)
        options = f"-env:UserInstallation={profile.as_uri()}", "--headless", "--norestore"
        _run([program, *options, "--convert-to", wanted[1:], "--outdir", folder, str(source)])
        if not (made := source.with_suffix(wanted)).exists():
            raise ScribeError(
                f"LibreOffice made no {wanted} file. Check that Writer is installed, or export as {ending}."
            )
        return made.read_bytes()


def check_font(language: str) -> None:
    """With no font for its script, a PDF would have empty boxes for letters."""
    if shutil.which("fc-list") and not subprocess.check_output(["fc-list", f":lang={language}"]):
        raise ScribeError(
            f"This computer has no font for {load_language(language).name}, so the PDF would be unreadable. "
            "Install fonts-noto-core, or export as .odt or .docx."
        )


def _run(command: list[str]) -> None:
    quiet = subprocess.DEVNULL
    with psutil.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as office:
        try:
            with suppress(psutil.TimeoutExpired):
                office.wait(_MOST_SECONDS)
        finally:
            with suppress(psutil.NoSuchProcess):  # The launcher's child does the work.
                for process in (*office.children(recursive=True), office):
                    process.kill()
