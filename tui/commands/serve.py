"""`scribe-live serve`."""

import logging
from typing import Annotated

import typer

from tui import options

log = logging.getLogger(__name__)


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8765,
    language: options.Language = None,
    model: options.Model = None,
    allow_origin: Annotated[
        list[str] | None, typer.Option(help="A web page that may connect, such as https://drafts.example.")
    ] = None,
) -> None:
    """Run the server alone, for drafting tools and other screens."""
    from server.access import local_token
    from server.app import create_app
    from server.messages import PATH
    from server.running import bind, server_for, url_of

    with bind(host, port) as listener:
        app = create_app(options.load_engines(language, model), local_token(), allow_origin or ())
        log.info("Listening on %s%s", url_of(listener), PATH)
        server_for(app).run([listener])
