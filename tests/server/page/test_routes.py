import io
import json
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import docx
import pytest

from dictation.document.entries import Details
from dictation.journal.store import Store
from server.auth import tickets, tokens
from tests.server.page.driving import web
from tests.support import TOKEN

SCRIPT = "പ്രതി വന്നില്ല.\nHe paid ₹500."


def _ask(url, path, body=None, token=TOKEN, method=None, **headers):
    request = Request(
        web(url) + path,
        body,
        headers | ({"Authorization": f"Bearer {token}"} if token else {}),
        method=method,
    )
    try:
        response = build_opener(ProxyHandler({})).open(request)
    except HTTPError as refusal:
        response = refusal
    with response:
        return response.status, response.read().decode(), response.headers


def _word_file():
    document = docx.Document()
    for line in SCRIPT.splitlines():
        document.add_paragraph(line)
    document.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "path", ["/", "/client.js", "/v1/script", "/v1/flags", "/v1/tickets", "/v1/tickets/any"]
)
def test_every_route_needs_a_token(url, path):
    status, body, _ = _ask(url, path, token=None)
    assert status == 401
    assert "class Dictation" not in body


@pytest.mark.parametrize("token", [TOKEN, None])
def test_the_page_is_confined_and_never_cached(url, token):
    headers = _ask(url, "/", token=token)[2]
    policy = headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
    assert (headers["Cache-Control"], headers["Referrer-Policy"]) == ("no-store", "no-referrer")
    assert "Set-Cookie" not in headers


def test_a_ticket_gives_the_token_once_and_never_to_a_foreign_page(url):
    path = "/?ticket=" + json.loads(_ask(url, "/v1/tickets", TOKEN.encode())[1])["ticket"]
    for foreign in ({"Host": "rebound.example"}, {"Origin": "https://other.example"}):
        status, body, _ = _ask(url, path, token=None, **foreign)
        assert status == 403 and TOKEN not in body
    assert [TOKEN in _ask(url, path, token=None)[1] for _ in range(2)] == [True, False]


def test_an_old_ticket_gives_nothing(monkeypatch):
    monkeypatch.setattr(tickets, "TICKET_SECONDS", 0)
    assert (office := tickets.Tickets()).redeem(office.issue(TOKEN)) == ""


@pytest.mark.parametrize(
    ("ending", "content"),
    [
        (".txt", SCRIPT.encode()),
        (".TXT", SCRIPT.replace("\n", "\r\n").encode("utf-16")),
        (".docx", _word_file()),
    ],
    ids=["plain", "windows", "word"],
)
def test_a_script_file_becomes_text(url, ending, content):
    assert json.loads(_ask(url, f"/v1/script?ending={ending}", content)[1]) == {"text": SCRIPT}


@pytest.mark.parametrize(
    ("ending", "cause"),
    [(".odt", "The script is damaged"), (".pdf", "Save it as"), ("/../x", "no file ending")],
)
def test_a_script_that_cannot_be_read_is_explained(url, ending, cause):
    status, message, _ = _ask(url, f"/v1/script?ending={ending}", b"not a document")
    assert status == 400 and cause in message and "/" not in message


def test_only_its_owner_reads_renames_or_deletes_a_dictation_and_not_while_it_is_open(url):
    folder = Store().create(Details(created=1, language="en", model="none"))
    path, clerk = f"/v1/dictations/{folder.id}", tokens.issue("clerk")
    changes = [(path, b'{"name": "PW1"}', "PATCH"), (path, None, "DELETE")]
    for route, body, method in [
        *changes,
        (f"{path}/details", None, "GET"),
        (f"{path}/audio?start=0&end=1", None, "GET"),
    ]:
        status, message, _ = _ask(url, route, body, clerk, method)
        assert status == 404 and "for this token" in message
    with folder.locked():
        assert [_ask(url, route, body, method=method)[0] for route, body, method in changes] == [409, 409]
    assert _ask(url, path, b'{"name": 1}', method="PATCH")[0] == 400
    for span in ("", "start=nan&end=1", "start=0&end=500", "start=1e300&end=1e300"):
        assert _ask(url, f"{path}/audio?{span}")[0] == 400
    assert "no audio" in _ask(url, f"{path}/audio?start=0&end=1")[1]
    assert [_ask(url, route, body, method=method)[0] for route, body, method in changes] == [204, 204]
