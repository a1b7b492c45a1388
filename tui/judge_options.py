"""The options that choose a judge of meaning."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from scribe_live.meaning import Judge
    from scribe_live.vocabulary import Domain

Url = Annotated[
    str | None,
    typer.Option(
        "--judge",
        metavar="URL",
        help="Judge with an LLM at this OpenAI-compatible endpoint, not with the built-in rules. "
        "The text is sent there. A key is read from SCRIBE_LIVE_LLM_KEY.",
    ),
]
Model = Annotated[
    str | None, typer.Option("--judge-model", help="The LLM's name. Needed unless the server has just one.")
]
Concurrency = Annotated[
    int | None, typer.Option("--judge-concurrency", min=1, max=256, help="Requests at once. By default 4.")
]
Timeout = Annotated[
    float | None, typer.Option("--judge-timeout", help="Seconds to wait for one verdict. By default 120.")
]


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
    from scribe_live.errors import ScribeError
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
