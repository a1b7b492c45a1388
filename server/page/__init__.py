"""The browser page's routes.

client/  The public JavaScript client, served as /client.js.
app/     The page's own scripts, built on that client.
markup/  Its templates and its style sheet.
"""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

import regex
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from dictation.feedback.flags import flags_in
from scribe_live import ScribeError, read_script
from server.auth.access import owner_of
from server.auth.tickets import TICKET_SECONDS, Tickets
from server.core.limits import MOST_MESSAGE_BYTES, Refusal, read_body
from server.core.services import Api, Services, plain_refusal
from server.page import bundle

_MOST_SCRIPT_BYTES = 4 * MOST_MESSAGE_BYTES  # A document may hold pictures.
_MOST_TOKEN_BYTES = 4096
_MOST_FLAGGED_BYTES = 2**18
_ENDING = regex.compile(r"(\.[A-Za-z0-9]{1,8})?")


def api(services: Services) -> Api:
    tickets = Tickets()

    async def page(request: Request) -> Response:
        markup = bundle.page(services.engines.get(None).language, owner_of(request))
        return HTMLResponse(markup, headers=bundle.headers())

    async def client(_: Request) -> Response:
        return Response(bundle.client(), media_type="text/javascript", headers=bundle.headers())

    async def issue(request: Request) -> Response:
        token = (await read_body(request, _MOST_TOKEN_BYTES)).decode(errors="replace")
        return JSONResponse({"ticket": tickets.issue(token), "seconds": TICKET_SECONDS})

    async def waits(request: Request) -> Response:
        return JSONResponse({"unused": tickets.is_unused(request.path_params["ticket"])})

    def refuse(refusal: Refusal, connection: HTTPConnection) -> Response:
        if refusal.status != 401 or connection.scope["path"] != "/":
            return plain_refusal(refusal, connection)
        token = tickets.redeem(connection.query_params.get("ticket", ""))
        return HTMLResponse(bundle.sign_in(token), 401, bundle.headers())

    routes = [
        Route("/", page),
        Route("/client.js", client),
        Route("/v1/script", _script, methods=["POST"]),
        Route("/v1/flags", _flags, methods=["POST"]),
        Route("/v1/tickets", issue, methods=["POST"]),
        Route("/v1/tickets/{ticket}", waits),
    ]
    return Api(routes, refuse)


async def _flags(request: Request) -> Response:
    """The numbers, negations and opposites in a text. A browser has no tokeniser or word lists for them."""
    language, opposites = (
        request.query_params.get("language", "en"),
        request.query_params.getlist("opposites"),
    )
    if not regex.fullmatch(r"[a-z]{2,3}", language):
        raise ScribeError("That is no language code. Give one such as en or ml.")
    text = (await read_body(request, _MOST_FLAGGED_BYTES)).decode(errors="replace")
    # Not through its cache, which would keep a deleted dictation's words in memory.
    flags = await asyncio.to_thread(flags_in.__wrapped__, text, language, tuple(opposites))
    return JSONResponse([flag._asdict() for flag in flags], headers=bundle.headers())


async def _script(request: Request) -> Response:
    """A browser cannot read a Word file, nor tell a text file's encoding."""
    if not _ENDING.fullmatch(ending := request.query_params.get("ending", "")):
        raise ScribeError("That is no file ending. Choose a .txt, .docx or .odt file.")
    text = await asyncio.to_thread(_text_of, await read_body(request, _MOST_SCRIPT_BYTES), ending)
    return JSONResponse({"text": text}, headers=bundle.headers())


def _text_of(content: bytes, ending: str) -> str:
    with TemporaryDirectory() as folder:
        (path := Path(folder, f"script{ending}")).write_bytes(content)
        try:
            return read_script(path)
        except ScribeError as error:
            raise ScribeError(str(error).replace(str(path), "The script")) from None
