"""`scribe-live curate`: training and test sets from a corpus, or from stored dictations."""

from pathlib import Path
from typing import Annotated

import typer


def curate(
    manifest: Path,
    out: Annotated[Path, typer.Option()],
) -> None:
    """Make training and test sets."""
    from functools import cache

    from dictation.rich_text import RichWriter
    from dictation.settings import home_folder
    from dictation.sources import stream_audio
    from dictation.writing import load_conventions
    from models.curation.manifest import read_manifest
    from models.curation.output import check_folder
    from models.curation.pipeline import Method, curate

    check_folder(out, manifest)
    writer = cache(lambda code: RichWriter(load_conventions(code, home_folder())))
    method = Method(
        read_audio=stream_audio, enrich=lambda clips: (writer(c.language)(c.verbatim) for c in clips)
    )
    typer.echo(curate(read_manifest(manifest), out, method))
