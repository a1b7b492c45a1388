"""`scribe-live train`: fine-tune a model on curated data, convert it, and score it against the old one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scribe_live.errors import ScribeError
from tui.options import scoring as scoring_options
from tui.output.console import print_json, stdout_console

if TYPE_CHECKING:
    from models.store.cache import Prepared
    from models.training.model_card import Report
    from models.training.progress import Progress

_EXTRA = ("torch", "transformers", "accelerate", "peft")


def train(
    data: Annotated[Path | None, typer.Argument(help="A folder that `scribe-live curate` wrote.")] = None,
    out: Annotated[Path | None, typer.Option(help="The new model's folder. A run in it is resumed.")] = None,
    model: Annotated[
        str | None, typer.Option(help="The model to start from. By default, the one in use for the language.")
    ] = None,
    language: Annotated[str | None, typer.Option(help="By default, that of the rows.")] = None,
    recipe: Annotated[
        str | None, typer.Option(help="A TOML file, or default, further, new-script or court.")
    ] = None,
    steps: Annotated[
        int | None,
        typer.Option(min=1, max=10_000_000, help="Stretch or shrink the recipe to this many steps."),
    ] = None,
    also: Annotated[
        list[Path] | None, typer.Option(help="A further manifest to score both models on. May be repeated.")
    ] = None,
    domain: scoring_options.Domains = None,
    make_default: Annotated[
        bool, typer.Option("--make-default", help="Make it the language's model, if it scores better.")
    ] = False,
    show_recipe: Annotated[bool, typer.Option("--show-recipe", help="Print the recipe, and stop.")] = False,
    as_json: scoring_options.AsJson = False,
) -> None:
    """Fine-tune a model on curated recordings, and score it against the old one."""
    from models.training.recipe import load_recipe, recipe_text

    if show_recipe:
        typer.echo(recipe_text(recipe or "default").encode(), nl=False)
        return
    if not all(map(find_spec, _EXTRA)):
        raise ScribeError(
            "Training needs PyTorch and three other libraries, which dictating does not. "
            "In the program's folder, run: pip install -e '.[train]'"
        )
    if data is None or out is None:
        raise ScribeError("Name the curated data and a folder for the model: train DATA --out FOLDER.")

    from dictation.formatting import load_conventions, write
    from dictation.settings import load_settings, set_default_model
    from models.languages import language_of, model_named
    from models.store.cache import canonical
    from models.training.data.corpus import read_manifest
    from models.training.job import Job, read_data, usual_recipe
    from scribe_live import load_domain
    from scribe_live.paths import home_folder

    # All that can be refused is read first: a run takes hours.
    rows = read_data(data, language)
    sets = {"test split": rows.test} | {str(path): read_manifest(path) for path in also or []}
    vocabularies = load_domain(domain or "legal")
    conventions = load_conventions(rows.language, home_folder())
    in_use = load_settings().models.get(rows.language) or language_of(rows.language).model
    base = canonical(model_named(model or in_use, rows.language))
    recipe = recipe or usual_recipe(base)
    text = recipe_text(recipe)
    job = Job(data=rows, base=base, recipe=load_recipe(recipe), out=out, steps=steps)

    from models.training import run

    with _progress() as show:
        if not run.train(job, show):
            return

    from models.training.evaluate import Marking, run_trials
    from models.training.model_card import write_card

    rivals = _rivals(job.base, out, rows.language if make_default else None)
    marking = Marking(rows.language, vocabularies, lambda heard: write(heard, conventions))
    report = write_card(job, run_trials(sets, rivals, marking), text)
    made_default = make_default and not report.objection
    if made_default:
        set_default_model(rows.language, report.model)
    if as_json:
        import msgspec

        print_json(msgspec.to_builtins(report) | {"made_default": made_default})
    else:
        _show(report, made_default)


def _rivals(base: str, out: Path, default_for: str | None) -> "dict[str, Prepared]":
    """A new default must beat the model that it replaces too, where that is not the one it started from."""
    from dictation.settings import chosen
    from models.lineup import default_model
    from models.store.cache import Prepared, find, prepare

    rivals = {"old": prepare(base), "new": Prepared(str(out.resolve()), out)}
    if default_for:
        in_use = chosen(default_for, None)[1]
        default = prepare(in_use) if in_use else find(default_model(default_for))
        if default and default.name not in [each.name for each in rivals.values()]:
            rivals["default"] = default
    return rivals


@contextmanager
def _progress() -> "Iterator[Callable[[Progress], None]]":
    """A line for each point of the curve and, on a terminal, one that follows every step."""
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    from tui.output.score import duration

    console = Console(stderr=True, highlight=False, markup=False)
    live = Live(console=console, transient=True, auto_refresh=False)

    def show(progress: "Progress") -> None:
        history = progress.history
        line = f"Step {history.step} of {progress.steps} ({progress.stage})"
        left = f"{duration(progress.seconds_left)} left"
        if history.curve and (point := history.curve[-1]).step == history.step:
            held_out = "" if point.held_out_loss is None else f", held out {point.held_out_loss:.2f}"
            console.print(f"{line}: loss {point.loss:.2f}{held_out}; {left}", soft_wrap=True)
        if console.is_terminal:
            live.start()
            live.update(Text(f"{line}: {left}"), refresh=True)
            if history.step == progress.steps:
                live.stop()

    try:
        yield show
    finally:
        live.stop()


def _show(report: "Report", made_default: bool) -> None:
    import shlex

    from rich import box
    from rich.table import Column, Table
    from rich.text import Text

    from models.training.evaluate import table

    console = stdout_console()
    for trial in report.trials:
        (name, *roles), *rows = table(trial)
        columns = [Column(Text(name), overflow="fold"), *(Column(role, justify="right") for role in roles)]
        shown = Table(*columns, box=box.SIMPLE_HEAD)
        for row in rows:
            shown.add_row(*row)
        console.print(shown)
    if report.objection:
        outcome = f"The new model is not better: {report.objection}. No default was changed."
    elif made_default:
        outcome = f"The new model is better, and is now the default for {report.language}."
    else:
        outcome = "The new model is better. To make it the default, repeat this command with --make-default."
    use = f"scribe-live dictate --language {report.language} --model {shlex.quote(report.model)}"
    for line in (outcome, f"Its card: {Path(report.model, 'README.md')}", f"To use it: {use}"):
        console.print(Text(line), soft_wrap=True)
