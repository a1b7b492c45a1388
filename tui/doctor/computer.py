"""Checks of the computer around the recogniser: the settings, the fonts, LibreOffice and the disk."""

import os
import shutil
from pathlib import Path

from dictation.export.convert import find_office
from dictation.formatting.conventions import conventions_for
from dictation.journal.disk_reserve import Reserve
from dictation.settings import load_settings
from scribe_live.errors import ScribeError
from scribe_live.language.registry import load_language
from scribe_live.paths import cache_path, home_path
from server.libreoffice.fonts import fonts_made_for, installed_fonts
from server.libreoffice.launch import INSTALL_OFFICE, programs
from tui.doctor.findings import Finding

_BYTES_AN_HOUR = 30e6  # A dictation's audio and journal.
_FEW_HOURS = 40  # About two weeks of sittings.
_INSTALL_FONTS = "Run `sudo apt install fontconfig fonts-noto-core`."


def name_of(language: str) -> str:
    return load_language(language).name or repr(language)


def check_settings(language: str) -> Finding:
    """A mistake in one of the user's files raises an error that names it."""
    load_settings()
    conventions_for(language, "")
    return Finding("settings", "ok", "The settings have no mistakes.", values={"folder": str(home_path())})


def check_fonts(language: str) -> Finding:
    name, usual = name_of(language), load_language(language).font
    if not shutil.which("fc-list"):
        return Finding("fonts", "skipped", "The fonts cannot be listed without fontconfig.", _INSTALL_FONTS)
    fonts = sorted(
        font
        for font, tags in installed_fonts().items()
        if any(tag.partition("-")[0] == language for tag in tags)
    )
    if not fonts:
        message = f"No font for {name} is installed, so its letters will show and print as empty boxes."
        return Finding("fonts", "failed", message, _INSTALL_FONTS, {"fonts": fonts})
    if usual and not fonts_made_for(language):
        message = f"Only a general font, {fonts[0]}, has the letters of {name}. It may join them wrongly."
        return Finding("fonts", "warning", message, _INSTALL_FONTS, {"fonts": fonts})
    return Finding("fonts", "ok", f"A font for {name} is installed.", values={"fonts": fonts})


def check_libreoffice() -> Finding:
    values = {"program": find_office()}
    try:
        programs()
    except ScribeError:
        message = (
            "LibreOffice lacks its support for Python, so you cannot dictate into Writer. All else works."
            if values["program"]
            else "LibreOffice is not installed, so you cannot save a PDF, or dictate into Writer. "
            "You can still dictate, and save .docx and .odt files."
        )
        return Finding("libreoffice", "warning", message, INSTALL_OFFICE, values)
    message = "LibreOffice is installed, for saving PDF files and dictating into Writer."
    return Finding("libreoffice", "ok", message, values=values)


def check_disk() -> Finding:
    folder = _nearest_existing(home_path() / "dictations")
    free = shutil.disk_usage(folder).free
    hours = free / _BYTES_AN_HOUR
    values = {"folder": str(home_path()), "free_megabytes": round(free / 1e6), "hours": round(hours, 1)}
    make_room = (
        "Empty the Trash, and delete files that you do not need. `scribe-live list` shows the stored "
        "dictations, and `scribe-live delete ID` removes one."
    )
    if hours < 1:
        message = f"The disk has room for only {hours * 60:.0f} minutes of dictation."
        return Finding("disk", "failed", message, make_room, values)
    if cause := _why_unwritable(folder):
        message = f"Dictations cannot be stored in {home_path()} ({cause})."
        return Finding("disk", "failed", message, _other_folder("SCRIBE_LIVE_HOME", "scribe-live"), values)
    if hours < _FEW_HOURS:
        message = f"The disk has room for only about {hours:.1f} hours of dictation."
        return Finding("disk", "warning", message, make_room, values)
    return Finding(
        "disk", "ok", f"The disk has room for about {hours:,.0f} hours of dictation.", None, values
    )


def check_cache() -> Finding:
    folder = _nearest_existing(cache_path())
    values = {"folder": str(cache_path()), "free_megabytes": round(shutil.disk_usage(folder).free / 1e6)}
    if cause := _why_unwritable(folder):
        message = f"Nothing can be written in {cache_path()} ({cause}), so no model can be added or PDF made."
        return Finding("cache", "warning", message, _other_folder("XDG_CACHE_HOME", "cache"), values)
    return Finding("cache", "ok", "The folder for models can be written in.", values=values)


def _nearest_existing(folder: Path) -> Path:
    """A folder that is still to be made will have the room and the owner of the one above it."""
    places = folder, *folder.absolute().parents
    return next(filter(os.path.exists, places))  # Path.exists raises where it may not look.


def _why_unwritable(folder: Path) -> str | None:
    """It makes the first write that a dictation would."""
    reserve = Reserve(folder)
    try:
        reserve.allocate()
    except OSError as error:
        return error.strerror
    reserve.release()
    return None


def _other_folder(variable: str, name: str) -> str:
    return (
        "Check that its disk is plugged in and has room, and that the folder is yours. To use another "
        f"folder, add the line `export {variable}=~/{name}` to the file ~/.profile, and log in again."
    )
