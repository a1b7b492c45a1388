"""`scribe-live serve`, and `scribe-live token` for the tokens of its users."""

import logging
import signal
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tui.options import dictation as options
from tui.output.help import Command, Group

if TYPE_CHECKING:
    from dictation.engines.by_language import Engines

log = logging.getLogger(__name__)


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8765,
    language: options.Language = None,
    model: options.Model = None,
    allow_origin: Annotated[
        list[str] | None, typer.Option(help="A web page that may connect, such as https://drafts.example.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(help="A name by which a proxy on this machine reaches the server.")
    ] = None,
    tls_cert: Annotated[Path | None, typer.Option(help="The server's certificate, as PEM.")] = None,
    tls_key: Annotated[Path | None, typer.Option(help="Its key, unless the same file holds it.")] = None,
    no_tls: Annotated[
        bool, typer.Option("--no-tls", help="Serve a network unencrypted: only inside a VPN or the like.")
    ] = False,
    max_streams: Annotated[
        int | None, typer.Option(min=1, help="Live streams at once. By default 8, or one a core if more.")
    ] = None,
    max_clients: Annotated[int, typer.Option(min=1, help="Connections and requests at once.")] = 256,
    max_upload: Annotated[int, typer.Option(min=1, help="The largest upload, in MiB.")] = 1024,
    ray: Annotated[
        str | None, typer.Option(help="Run the recogniser on this Ray cluster: its address, or local.")
    ] = None,
    replicas: Annotated[int, typer.Option(min=1, help="With --ray: cores that write the final text.")] = 2,
    draft_replicas: Annotated[int, typer.Option(min=0, help="With --ray: cores that write drafts.")] = 0,
) -> None:
    """Run the server alone, for drafting tools and other screens."""
    from models.cluster.connect import joined
    from scribe_live.errors import ScribeError
    from server.app import create_app
    from server.auth.access import is_loopback
    from server.auth.tokens import local_token
    from server.core.limits import Limits
    from server.protocol.messages import PATH
    from server.runner import bind, server_for, tls_context, url_of

    if tls_key and not tls_cert:
        raise ScribeError("--tls-key needs its certificate. Add --tls-cert.")
    tls = tls_context(tls_cert, tls_key) if tls_cert else None
    limits = Limits(
        streams=max_streams or Limits().streams, clients=max_clients, upload_bytes=max_upload * 2**20
    )
    with bind(host, port) as listener, ExitStack() as stack:
        if not (tls or no_tls or is_loopback(listener.getsockname()[0])):
            raise ScribeError(
                f"On {host}, anyone on the network could overhear the dictations and the tokens. "
                "Add --tls-cert and --tls-key, or --no-tls if the network is encrypted already."
            )
        if ray:
            stack.enter_context(joined(ray))
            engines = _on_ray(language, model, replicas, draft_replicas)
        else:
            engines = options.load_engines(language, model)
        origins = [origin.rstrip("/").lower() for origin in allow_origin or ()]
        app = create_app(engines, local_token(), origins, allow_host or (), limits)
        server = server_for(app, tls)
        # The server drains, and then hands the signal on. A drained server has not failed.
        signal.signal(signal.SIGTERM, lambda *_: server.handle_exit(signal.SIGTERM, None))
        log.info("Listening on %s%s", url_of(listener, "wss" if tls else "ws"), PATH)
        server.run([listener])


def _on_ray(language: str | None, model: str | None, replicas: int, drafters: int) -> "Engines":
    from dictation.engines.by_language import Engines
    from dictation.engines.engine import Engine
    from dictation.settings import chosen, load_settings
    from models.cluster.deployment import deploy
    from models.lineup import choose_model

    def load(language: str, model: str | None) -> Engine:
        return Engine(deploy(choose_model(language, model), language, replicas, drafters), language)

    return Engines(*chosen(language, model), load_settings().models, load)


token = typer.Typer(
    cls=Group, help="Issue and revoke the tokens of this machine's server.", no_args_is_help=True
)

Name = Annotated[str, typer.Argument(help="Whose it is, such as court-4.")]


@token.command(cls=Command)
def issue(name: Name) -> None:
    """Print a new token. It reaches only the dictations made under this name."""
    from server.auth import tokens

    print(tokens.issue(name))
    log.info("It is shown only this once. Its user sets SCRIBE_LIVE_TOKEN to it.")


@token.command(cls=Command)
def revoke(name: Name) -> None:
    """Shut a token out at once. Its dictations stay, and a new token of the same name reaches them."""
    from server.auth import tokens

    tokens.revoke(name)
    log.info("Revoked.")


@token.command("list", cls=Command)
def list_tokens() -> None:
    """List the issued tokens by name."""
    from dictation.journal.store import local_time
    from server.auth import tokens

    for name, each in (found := tokens.issued()).items():
        print(f"{local_time(each.created):%Y-%m-%d %H:%M}  {name}")
    if not found:
        log.info("No token has been issued. Use `scribe-live token issue NAME`.")
