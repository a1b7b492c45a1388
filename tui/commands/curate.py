"""`scribe-live curate`: training and test sets from a corpus, or from stored dictations."""

import logging
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scribe_live.errors import ScribeError
from tui.options import dictation as options

if TYPE_CHECKING:
    from models.curation.output import Summary
    from models.curation.pipeline import Enricher

log = logging.getLogger(__name__)


def curate(
    out: Annotated[Path, typer.Option(help="The folder for train.jsonl, test.jsonl and rejected.jsonl.")],
    manifest: Annotated[
        Path | None, typer.Argument(help="A JSON Lines or CSV file with audio_filepath and text.")
    ] = None,
    dictations: Annotated[bool, typer.Option("--dictations", help="Use all stored dictations.")] = False,
    dictation: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Use this stored dictation. May be repeated.")
    ] = None,
    language: Annotated[
        str | None,
        typer.Option(help="That of rows which name none. With --dictations, use only those in it."),
    ] = None,
    domains: options.Domains = None,
    style: options.Style = None,
    llm: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="Make the text rich with an LLM at this OpenAI-compatible endpoint. The text is sent there.",
        ),
    ] = None,
    llm_model: Annotated[str | None, typer.Option(help="Needed unless the server has just one.")] = None,
    test_rows: Annotated[int | None, typer.Option(min=1, help="The least test rows to aim for.")] = None,
    seed: Annotated[int, typer.Option(help="Another seed gives another split.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Write the summary as JSON.")] = False,
) -> None:
    """Make training and test sets from a corpus, or from stored dictations."""
    import msgspec
    from rich.console import Console
    from rich.progress import track

    from models.curation import pipeline
    from models.curation.manifest import read_manifest
    from models.curation.output import check_folder
    from models.languages import code_of
    from scribe_live import load_domain

    if bool(manifest) == bool(dictations or dictation):
        raise ScribeError("Give either a manifest, or --dictations for the stored dictations.")
    if (llm_model and not llm) or (llm and (style or not manifest)):
        raise ScribeError(
            "--llm URL is for a manifest. --llm-model needs it, and --style does not go with it."
        )
    language = language and code_of(language)
    check_folder(out, manifest)
    console = Console(stderr=True)
    method = pipeline.Method(
        domain=load_domain([name for name in domains or ["legal"] if name.lower() != "none"]),
        enrich=_llm_enricher(llm, llm_model) if llm else _own_enricher(style),
        test_rows=test_rows,
        seed=seed,
        progress=lambda clips, doing: track(
            clips, doing, console=console, transient=True, disable=not console.is_terminal
        ),
    )
    with nullcontext(manifest) if manifest else _export(dictation, language, out) as rows:
        summary = pipeline.curate(read_manifest(rows, language), out, method)
    typer.echo(msgspec.json.encode(summary) if as_json else _described(summary, out))
    _warn(summary, out)


def _own_enricher(style: Path | None) -> "Enricher":
    from functools import cache

    from dictation.formatting import load_conventions
    from dictation.formatting.corpus import CorpusFormatter
    from models.curation.rich_text import in_ordinary_case
    from scribe_live.paths import home_folder

    writer = cache(lambda code: CorpusFormatter(load_conventions(code, home_folder(), style)))
    writer("en")  # A faulty style is reported before the audio is read.
    return lambda clips: (writer(clip.language)(in_ordinary_case(clip.verbatim)) for clip in clips)


def _llm_enricher(url: str, model: str | None) -> "Enricher":
    from functools import partial

    from models.curation.llm import ask_for_rich_text
    from scribe_live.llm import Chat, Endpoint

    return partial(ask_for_rich_text, Chat(Endpoint(url, model)))


def _export(ids: list[str] | None, language: str | None, out: Path) -> AbstractContextManager[Path]:
    from dictation.journal.store import Store
    from dictation.training_data.export import exported_pairs

    store = Store()
    stored = {each.id: each for each in (map(store.summary, ids) if ids else store.summaries())}
    chosen = [store.folder(each.id) for each in stored.values() if language in (None, each.language)]
    if not chosen:
        raise ScribeError("There is no such stored dictation. `scribe-live list` shows those there are.")
    return exported_pairs(chosen, out)


def _described(summary: "Summary", out: Path) -> str:
    lines = [
        f"{name:<9}{part.rows:>7,} rows, {part.minutes:,} minutes"
        + (f", speakers: {part.speakers:,}" if part.speakers else "")
        for name, part in (("train", summary.train), ("test", summary.test))
    ]
    lines.append(f"{'rejected':<9}{sum(summary.rejected.values()):>7,} rows")
    lines += [f"{count:>16,} {cause}" for cause, count in summary.rejected.items()]
    return "\n".join([*lines, f"The sets are in {out}."])


def _warn(summary: "Summary", out: Path) -> None:
    if not summary.train.rows:
        raise ScribeError(f"No row is fit to train on. {out / 'rejected.jsonl'} gives each row's reason.")
    if not summary.test.rows:
        log.warning("The test set is empty: no row has a speaker and a sentence to spare. Add recordings.")
    elif summary.split_by != "speaker":
        log.warning(
            "The rows name fewer than two speakers, so they were split by %s. "
            "The test set may not show how a model does on a new voice.",
            summary.split_by,
        )
