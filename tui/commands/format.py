"""`scribe-live format`: try the written forms and voice commands on typed text."""

import io
import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from scribe_live.errors import ScribeError
from tui.options import dictation as options


def format_lines(
    language: Annotated[
        str | None, typer.Option(help="en, hi, ml, kn… By default, that of each line's script.")
    ] = None,
    mode: options.Mode = None,
    style: Annotated[Path | None, typer.Option(help="A TOML style file, laid over your own.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Write one JSON string a line.")] = False,
) -> None:
    """Turn each line of standard input from spoken to written form."""
    from functools import cache

    from dictation.formatting import load_conventions, write
    from scribe_live.language.registry import choose_language, detect_language
    from scribe_live.modes import mode_named
    from scribe_live.paths import home_folder

    chosen = mode_named("transcribe" if mode is None else mode)
    conventions = cache(lambda code: load_conventions(code, home_folder(), style, chosen))
    conventions(choose_language(language, ""))  # A faulty file is reported before anything is typed.
    try:
        for line in io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig"):
            heard = line.removesuffix("\n")
            if chosen == "translate" and detect_language(heard) != "en":
                raise ScribeError(
                    "Only speech can be translated. Use `scribe-live transcribe --mode translate`."
                )
            written = write(heard, conventions(choose_language(language, heard)))
            typer.echo((json.dumps(written, ensure_ascii=False) if as_json else written).encode())
    except UnicodeDecodeError:
        raise ScribeError("The input is not UTF-8 text. Save it as UTF-8, and try again.") from None
