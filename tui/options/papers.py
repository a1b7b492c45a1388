"""The options that give a paper's kind and fields."""

from typing import TYPE_CHECKING, Annotated

import typer

from scribe_live.errors import ScribeError

if TYPE_CHECKING:
    from dictation.protocol.fields import Fields

PAPERS = ("deposition", "order", "judgment")

Paper = Annotated[str | None, typer.Option("--paper", help="deposition, order or judgment.")]
Field = Annotated[
    list[str] | None,
    typer.Option(
        "--field", help="NAME=TEXT, for case, parties, witness, date or another. Repeat it for more lines."
    ),
]


def fields_from(paper: str | None, pairs: list[str] | None) -> "Fields":
    import msgspec

    from dictation.protocol.fields import Fields

    if paper is not None and paper.lower() not in PAPERS:
        raise ScribeError(f"There is no paper {paper!r}. Use one of: {', '.join(PAPERS)}.")
    names = [name for name in Fields.__struct_fields__ if name != "paper"]
    values = {"paper": (paper or "").lower()}
    for pair in pairs or ():
        written, equals, text = pair.partition("=")
        if not equals or (name := written.strip().lower().replace("-", "_")) not in names:
            raise ScribeError(f"Write --field {pair!r} as NAME=TEXT, with one of: {', '.join(names)}.")
        values[name] = f"{values.get(name, '')}\n{text.strip()}".strip()
    try:
        return msgspec.convert(values, Fields)
    except msgspec.ValidationError as error:
        raise ScribeError(f"A field is too long ({error}). Shorten it.") from None
