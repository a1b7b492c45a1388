"""`scribe-live token`."""

import logging
from typing import Annotated

import typer

log = logging.getLogger(__name__)

token = typer.Typer(help="Issue and revoke the tokens of this machine's server.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="Whose it is, such as court-4.")]


@token.command()
def issue(name: Name) -> None:
    """Print a new token. It reaches only the dictations made under this name."""
    from server import tokens

    print(tokens.issue(name))
    log.info("It is shown only this once. Its user sets SCRIBE_LIVE_TOKEN to it.")


@token.command()
def revoke(name: Name) -> None:
    """Shut a token out at once. Its dictations stay, and a new token of the same name reaches them."""
    from server import tokens

    tokens.revoke(name)
    log.info("Revoked.")


@token.command("list")
def list_tokens() -> None:
    """The issued tokens, by name."""
    from dictation.record.store import local_time
    from server import tokens

    for name, each in (found := tokens.issued()).items():
        print(f"{local_time(each.created):%Y-%m-%d %H:%M}  {name}")
    if not found:
        log.info("No token has been issued. Use `scribe-live token issue NAME`.")
