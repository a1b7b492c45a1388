"""Requests to the endpoint: how many at once, when to try again, and when to give up."""

import time
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

import anyio
import httpx
import msgspec

from scribe_live.errors import ScribeError

KEY_VARIABLE = "SCRIBE_LIVE_LLM_KEY"
_LONGEST_WAIT = 300
_LONGEST_REPLY = 2_000_000


@dataclass(frozen=True)
class Endpoint:
    """With no `model`, the server must offer exactly one. `pause` is the first wait before a retry."""

    url: str
    model: str | None = None
    concurrency: int = 4
    timeout: float = 120
    retries: int = 3
    pause: float = 0.5
    seed: int = 0


class Failure(Exception):
    """A request failed. `lasting` means that every other request would fail in the same way."""

    def __init__(self, reason: str, *, retry: bool = False, lasting: bool = False) -> None:
        super().__init__(reason)
        self.retry, self.lasting = retry, lasting


class _Content(msgspec.Struct):
    content: str


class _Choice(msgspec.Struct):
    message: _Content


class _Completion(msgspec.Struct):
    choices: list[_Choice]


def base_address(url: str) -> httpx.URL:
    try:
        address = httpx.URL(url.strip())
    except httpx.InvalidURL:
        address = httpx.URL()
    if address.scheme not in ("http", "https") or not address.host or (address.port or 0) > 65535:
        raise ScribeError("The model server's address is not a URL. Write it as http://127.0.0.1:8080/v1.")
    if address.userinfo or address.query:
        raise ScribeError(f"Reports show the server's address. Move its key or password to {KEY_VARIABLE}.")
    path = address.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    return address.copy_with(path=path + "/", fragment=None)


def _seconds_asked(response: httpx.Response) -> float:
    """Retry-After is a number of seconds, or a date."""
    text = response.headers.get("retry-after", "").strip()
    try:
        is_number = text.replace(".", "", 1).isdigit()
        return float(text) if is_number else parsedate_to_datetime(text).timestamp() - time.time()
    except ValueError:
        return 0


class RequestPool:
    """What the requests of one run share: the slots, a pause that the server asked for, and giving up."""

    def __init__(self, client: httpx.AsyncClient, endpoint: Endpoint, address: str) -> None:
        self._client, self._endpoint, self._address = client, endpoint, address
        self._slots = anyio.Semaphore(endpoint.concurrency)
        self._quiet_until = 0.0
        self._failed_in_a_row = 0
        self._given_up = ""

    async def complete(self, request: dict[str, Any]) -> str:
        async with self._slots:
            attempt = 0
            while not self._given_up:
                try:
                    reply = await self._post(request)
                except Failure as failure:
                    if failure.retry and attempt < self._endpoint.retries:
                        await anyio.sleep(min(self._endpoint.pause * 2**attempt, 60))
                        attempt += 1
                        continue
                    self._failed_in_a_row += failure.retry
                    if failure.lasting or self._failed_in_a_row > 2 * self._endpoint.concurrency + 2:
                        self._given_up = str(failure)
                    raise
                self._failed_in_a_row = 0
                return reply
            raise Failure(self._given_up)

    async def _post(self, request: dict[str, Any]) -> str:
        while (wait := self._quiet_until - time.monotonic()) > 0:
            await anyio.sleep(wait)
        body = bytearray()
        try:
            with anyio.fail_after(self._endpoint.timeout):
                async with self._client.stream("POST", "chat/completions", json=request) as response:
                    self._check_status(response)
                    async for chunk in response.aiter_bytes():
                        body += chunk
                        if len(body) > _LONGEST_REPLY:
                            raise ValueError("it is too long")
        except (TimeoutError, httpx.TimeoutException):
            reason = f"{self._address} did not answer in {self._endpoint.timeout:g} s. Allow it more time."
            raise Failure(reason, retry=True) from None
        except httpx.HTTPError as error:
            reason = f"{self._address} cannot be reached ({error}). Start the server, or correct the URL."
            raise Failure(reason, retry=True) from None
        choices = msgspec.json.decode(body, type=_Completion).choices
        return choices[0].message.content if choices else ""

    def _check_status(self, response: httpx.Response) -> None:
        status = response.status_code
        said = f"{self._address} answered {status} {response.reason_phrase}."
        if status in (408, 429) or status >= 500:
            wait = _seconds_asked(response)
            if wait > _LONGEST_WAIT:
                raise Failure(f"{said} Run again in {wait / 60:.0f} minutes.", lasting=True)
            self._quiet_until = max(self._quiet_until, time.monotonic() + wait)
            raise Failure(f"{said} Run again later, or ask fewer questions at once.", retry=True)
        if status in (401, 403):
            raise Failure(f"{said} Put the right key in {KEY_VARIABLE}.", lasting=True)
        if 300 <= status < 400:
            raise Failure(f"{said} Redirects are not followed: give the final URL.", lasting=True)
        if status in (404, 405):
            raise Failure(f"{said} Check the URL and the model's name.", lasting=True)
        if status != 200:
            raise Failure(f"{said} Check the model's name, and that the text fits its context.")
