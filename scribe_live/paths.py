"""Where the program keeps its files on this machine."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_data_path

from scribe_live.errors import ScribeError

_HOME_VARIABLE = "SCRIBE_LIVE_HOME"


def home_path() -> Path:
    """The folder for dictations and settings. It may not exist yet."""
    return Path(os.environ.get(_HOME_VARIABLE) or user_data_path("scribe-live")).expanduser()


def home_folder() -> Path:
    """`home_path`, created if need be, and then closed to other users."""
    folder = home_path()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ScribeError(
            f"The home folder {folder} cannot be made ({error.strerror}). "
            f"Set {_HOME_VARIABLE} to a folder that you may write in."
        ) from error
    return folder


def cache_path() -> Path:
    """The folder for what can be fetched or computed again, such as models."""
    return user_cache_path("scribe-live")


def llm_replies_path() -> Path:
    """An LLM's replies quote transcripts, so they follow the dictations if the user moves those."""
    return (home_path() if os.environ.get(_HOME_VARIABLE) else cache_path()) / "llm-replies" / "v1"
