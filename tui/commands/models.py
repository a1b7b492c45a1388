"""`scribe-live models`, and `pack-models` and `install-models` for a court with no internet."""

from pathlib import Path
from typing import Annotated

import typer

from scribe_live.errors import ScribeError
from tui.options import dictation as options
from tui.output.console import notice, print_json


def models(
    names: Annotated[list[str] | None, typer.Argument(help="Names, hub ids or folders to prepare.")] = None,
    language: Annotated[str | None, typer.Option(help="Prepare all that this language needs.")] = None,
    model: options.Model = None,
    as_json: Annotated[bool, typer.Option("--json", help="List the prepared models as JSON.")] = False,
) -> None:
    """Prepare models for use with no network, and list them."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from dictation.settings import chosen
    from models.languages import KOYAL, all_languages
    from models.lineup import choose_model, draft_models
    from models.store.cache import prepare, prepared_models

    for name in _spelt_out([*(names or []), *filter(None, [model])], [language] if language else []):
        prepare(name)
    if language:
        language, model = chosen(language, model)
        if not model and KOYAL in map(str.lower, names or []):  # It stands in for the language's default.
            model = KOYAL
        for name in draft_models(choose_model(language, model), language):
            prepare(name)

    prepared = {each.name: each for each in prepared_models()}
    if as_json:
        print_json([{"name": each.name, "folder": str(each.folder)} for each in prepared.values()])
        return
    uses: dict[str, list[str]] = {name: [] for name in prepared}
    for facts in all_languages().values():
        roles: dict[str | None, str] = {facts.model: "default", facts.fallback: "fallback"}
        roles.update(dict.fromkeys(facts.streaming_drafts + facts.drafts, "drafts"))
        roles.update(dict.fromkeys(facts.others, "alternative"))
        roles[facts.koyal] = f"with --model {KOYAL}"
        for candidate, role in roles.items():
            if candidate and facts.name:
                uses.setdefault(candidate, []).append(f"{facts.name} {role}")
    table = Table("Model", "Use", "On this machine", box=None)
    table.columns[0].overflow = "fold"
    for name, use in uses.items():
        table.add_row(
            Text(name), ", ".join(use), f"{prepared[name].megabytes} MB" if name in prepared else "no"
        )
    Console().print(table)


def pack_models(
    file: Annotated[Path, typer.Argument(help="The pack to write, such as models.zip.")],
    language: Annotated[
        list[str] | None, typer.Option(help="First prepare this language. May be repeated.")
    ] = None,
    model: Annotated[list[str] | None, typer.Option(help="Pack only this model. May be repeated.")] = None,
) -> None:
    """Put this machine's models into one file, for a machine with no internet."""
    from dictation.settings import chosen
    from models.languages import code_of, language_of
    from models.store.cache import find, prepare, prepared_models
    from models.store.pack import write_pack

    if file.exists():
        raise ScribeError(f"{file} exists already. Choose another name, or delete it first.")
    named = _spelt_out(model or [], language or [])
    for code in language or ([] if model else [chosen(None, None)[0]]):
        koyal = language_of(code_of(code)).koyal
        models(language=code, model=koyal if koyal in named else None)
    wanted = list(map(prepare, named))
    if language or not model:  # `find` passes over what an earlier release left in the cache.
        wanted += filter(None, (find(each.name) for each in prepared_models() if not _is_folder(each.name)))
    if folders := [each.name for each in wanted if _is_folder(each.name)]:
        raise ScribeError(f"{folders[0]} is a folder, which needs no pack. Copy it, and pass it as --model.")
    write_pack(packed := list(dict.fromkeys(wanted)), file)
    notice(f"{file} has {', '.join(each.name for each in packed)} ({file.stat().st_size / 1e6:,.0f} MB).")
    notice(f"On the other machine, run: scribe-live install-models {file.name}")


def _spelt_out(names: list[str], languages: list[str]) -> list[str]:
    """With "koyal" replaced by the model of each language that has one. With no language, by all of them."""
    from models.languages import KOYAL, all_languages, code_of, language_of, model_named

    if KOYAL not in map(str.lower, names):
        return names
    codes = list(map(code_of, languages)) or list(all_languages())
    served = [code for code in codes if language_of(code).koyal] or codes
    return [name for name in names if name.lower() != KOYAL] + [model_named(KOYAL, code) for code in served]


def _is_folder(name: str) -> bool:
    return Path(name).is_absolute()


def install_models(file: Annotated[Path, typer.Argument(help="A pack from `pack-models`.")]) -> None:
    """Install a pack of models, with no internet."""
    from models.store.pack import install_pack

    notice(f"Installed {', '.join(each.name for each in install_pack(file))}.")
