"""The options of `evaluate`, those that choose a judge of meaning, and the checks on both."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scribe_live import Layout, ScribeError
from scribe_live.files.columns import COLUMNS

if TYPE_CHECKING:
    from scribe_live.meaning import Judge
    from scribe_live.tokenizer.domains import Domain

_SET, _AUDIO, _MEANING, _REPORT = "The set", "Rows with audio", "Meaning", "The report"


def _option(name: str, panel: str, text: str, **more: Any) -> Any:
    return typer.Option(name, help=text, rich_help_panel=panel, **more)


Source = Annotated[
    str,
    typer.Argument(
        metavar="SET",
        help="JSON Lines, CSV or a Hugging Face dataset, with 'text', and 'pred_text' or 'audio'.",
    ),
]
Columns = Annotated[
    list[str] | None,
    _option("--column", _SET, f"The column for one of: {', '.join(COLUMNS)}.", metavar="FIELD=NAME"),
]
Ratings = Annotated[
    list[str] | None,
    _option("--rating", _SET, "A column of human ratings. By default, those called rating.", metavar="NAME"),
]
Subset = Annotated[str | None, _option("--subset", _SET, "A dataset's configuration, often its language.")]
Split = Annotated[
    str | None, _option("--split", _SET, "A dataset's split. By default its only one, or test.")
]
Mode = Annotated[
    str,
    typer.Option(
        "--mode", help="transcribe, verbatim, translate, translit or codemix. It chooses the leading metric."
    ),
]
Model = Annotated[str | None, _option("--model", _AUDIO, "A size, a hub id or a checkpoint's folder.")]
Beam = Annotated[int, _option("--beam", _AUDIO, "The beam's width.", min=1, max=10)]
Style = Annotated[Path | None, _option("--style", _AUDIO, "A TOML style file, laid over your own.")]
Vocabulary = Annotated[Path | None, _option("--vocabulary", _AUDIO, "Names that the model should expect.")]
Afresh = Annotated[bool, _option("--retranscribe", _AUDIO, "Transcribe rows that have a hypothesis too.")]
Keep = Annotated[bool, _option("--keep-transcripts", _AUDIO, "Keep them for later runs, for 30 days.")]
Meaning = Annotated[bool, _option("--meaning", _MEANING, "Add judged WER and CER, intent and entities.")]
Comet = Annotated[
    bool, _option("--comet", _MEANING, "With --mode translate, add COMET. It is installed apart.")
]
CometModel = Annotated[str | None, _option("--comet-model", _MEANING, "Another hub id, or a .ckpt file.")]
Against = Annotated[
    str | None,
    _option("--against", _REPORT, "A second system: a column, a file with the same references, or a model."),
]
Thresholds = Annotated[
    list[str] | None,
    _option(
        "--threshold", _REPORT, "Exit with 3 if a total is worse, as in wer_s=15%.", metavar="METRIC=LIMIT"
    ),
]
Html = Annotated[Path | None, _option("--html", _REPORT, "Write the report as one page.")]
Csv = Annotated[Path | None, _option("--csv", _REPORT, "Write a line for each row.")]
SummaryCsv = Annotated[
    Path | None, _option("--summary-csv", _REPORT, "Write the totals, by group and metric.")
]
NoText = Annotated[bool, _option("--no-text", _REPORT, "Leave out all that was said and heard.")]
Review = Annotated[
    int | None,
    _option(
        "--review", _REPORT, "How many rows to show aligned. By default 5 here, and 200 in files.", min=0
    ),
]


JudgeUrl = Annotated[
    str | None,
    typer.Option(
        "--judge",
        metavar="URL",
        help="Judge with an LLM at this OpenAI-compatible endpoint, not with the built-in rules. "
        "The text is sent there. A key is read from SCRIBE_LIVE_LLM_KEY.",
    ),
]
JudgeModel = Annotated[
    str | None, typer.Option("--judge-model", help="The LLM's name. Needed unless the server has just one.")
]
JudgeConcurrency = Annotated[
    int | None, typer.Option("--judge-concurrency", min=1, max=256, help="Requests at once. By default 4.")
]
JudgeTimeout = Annotated[
    float | None, typer.Option("--judge-timeout", help="Seconds to wait for one verdict. By default 120.")
]


def layout(columns: list[str], ratings: list[str], subset: str | None, split: str | None) -> Layout:
    named = {}
    for typed in columns:
        field, _, name = (part.strip() for part in typed.partition("="))
        if field.lower() not in COLUMNS or not name:
            raise ScribeError(
                f"--column {typed} is not understood. Write FIELD=NAME, for one of: {', '.join(COLUMNS)}."
            )
        named[field.lower()] = name
    return Layout(columns=named, ratings=tuple(ratings), subset=subset, split=split)


def check_outputs(outputs: list[Path | None], inputs: list[str | None]) -> None:
    """Before the long work, and so that no report takes the place of a set."""
    taken = [Path(name).resolve() for name in inputs if name]
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise ScribeError(f"{path} is already read or written by this run. Give the report another name.")
        if path.is_dir() or not path.parent.is_dir():
            raise ScribeError(
                f"The report cannot be written to {path}. Name a file, in a folder that exists."
            )
        taken.append(path.resolve())


def make_judge(
    url: str | None = None,
    model: str | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
    domain: "Domain" = "legal",
    *,
    fresh: bool = False,
) -> "Judge":
    """Each option's default is None. Call this before any long work, since it checks them.

    `fresh` asks an LLM again where it has a cached reply.
    """
    from scribe_live.meaning import RuleJudge

    if url is None:
        if (model, concurrency, timeout) != (None, None, None):
            raise ScribeError("The --judge-… options are for an LLM. Give its address with --judge URL.")
        return RuleJudge(domain)

    from scribe_live.llm import Chat, Endpoint
    from scribe_live.meaning.llm_judge import LlmJudge

    seconds = Endpoint.timeout if timeout is None else timeout
    endpoint = Endpoint(url, model, concurrency or Endpoint.concurrency, seconds)
    return LlmJudge(Chat(endpoint, fresh=fresh), domain)
