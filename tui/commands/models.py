"""`scribe-live models`."""

from typing import Annotated

import typer

from tui.options import dictation as options
from tui.output.console import print_json


def models(
    names: Annotated[list[str] | None, typer.Argument(help="Sizes, hub ids or folders to prepare.")] = None,
    language: Annotated[str | None, typer.Option(help="Prepare all that this language needs.")] = None,
    model: options.Model = None,
    as_json: Annotated[bool, typer.Option("--json", help="List the prepared models as JSON.")] = False,
) -> None:
    """Prepare models for use with no network, and list them."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from models.languages import all_languages
    from models.lineup import choose_model, draft_models
    from models.store.cache import prepare, prepared_models

    for name in [*(names or []), *filter(None, [model])]:
        prepare(name)
    if language:
        from dictation.settings import chosen

        language, model = chosen(language, model)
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
