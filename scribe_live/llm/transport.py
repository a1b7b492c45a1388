"""Requests to the endpoint: how many at once, when to try again, and when to give up."""

import logging
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import anyio
import httpx
import msgspec
import regex

from scribe_live.errors import ScribeError
from scribe_live.llm.refusals import KEY_VARIABLE, Failure, failure_of

log = logging.getLogger(__name__)

Json = dict[str, Any]

_LONGEST_PAUSE = 60
_LONGEST_REPLY = 2_000_000
_QUOTA_RETRIES = 8  # With the default pause they span two minutes, so a per-minute quota is renewed.
_REQUEST_ID = regex.compile(r"\b(?=[\w-]*\d)[\w-]{12,}")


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


def without(request: Json, parameters: Collection[str]) -> Json:
    return {name: value for name, value in request.items() if name not in parameters}


class RequestPool:
    """What the requests of one run share: the slots, what the server has asked for, and giving up."""

    def __init__(self, client: httpx.AsyncClient, endpoint: Endpoint, address: str) -> None:
        self._client, self._endpoint, self._address = client, endpoint, address
        self._slots = anyio.Semaphore(endpoint.concurrency)
        self._refused: set[str] = set()
        self._quiet_until = 0.0
        self._answered = self._failed_alike = 0
        self._last_cause = self._given_up = ""
        self._told_of_quota = False

    async def complete(self, request: Json, check: Callable[[str], object]) -> tuple[str, set[str]]:
        """A reply that passes `check`, and the parameters that had to be left out to get it."""
        async with self._slots:
            try:
                reply, left_out = await self._negotiate(request)
                check(reply)
            except Failure as failure:
                raise self._counted(failure) from None
            except (msgspec.DecodeError, ValueError, RecursionError) as error:
                reason = f"The model's reply is malformed ({error}). Try again, or a larger model."
                raise self._counted(Failure(reason)) from None
            self._answered, self._failed_alike = self._answered + 1, 0
            return reply, left_out

    def _counted(self, failure: Failure) -> Failure:
        """Give up after a run of like failures. Once a row was answered, a row's own fault stops no other."""
        cause = _REQUEST_ID.sub("", str(failure)) if failure.kind == "row" else "the server"
        if failure.kind != "row" or not self._answered:
            self._failed_alike = 1 + self._failed_alike * (cause == self._last_cause)
            self._last_cause = cause
        if failure.kind == "lasting" or self._failed_alike > 2 * self._endpoint.concurrency + 2:
            self._given_up = self._given_up or str(failure)
        return failure

    async def _negotiate(self, request: Json) -> tuple[str, set[str]]:
        """A refusal may only quote a parameter, so later requests go without it only if that helped."""
        left_out = set(self._refused)
        while True:
            try:
                reply = await self._post_with_retries(without(request, left_out))
            except Failure as failure:
                if not (named := [name for name in failure.parameters if name not in left_out]):
                    raise
                left_out.add(named[0])
            else:
                self._refused |= left_out
                return reply, left_out

    async def _post_with_retries(self, request: Json) -> str:
        attempt, answered_at_first = 0, self._answered
        while not self._given_up:
            answered = self._answered
            try:
                return await self._post(request)
            except Failure as failure:
                retries = {"transient": self._endpoint.retries, "quota": _QUOTA_RETRIES}.get(failure.kind, 0)
                self._quiet_until = max(self._quiet_until, time.monotonic() + failure.wait)
                if attempt >= retries:
                    if failure.kind == "quota" and self._answered == answered_at_first:
                        failure.kind = "lasting"  # It is the quota of a day, or the credit has run out.
                    raise
                if failure.kind == "quota" and not self._told_of_quota:
                    self._told_of_quota = True
                    log.warning("%s limits the rate of requests, so some will wait.", self._address)
                await anyio.sleep(min(self._endpoint.pause * 2**attempt, _LONGEST_PAUSE))
                # While other requests use up each renewed quota, this one has only to wait for its turn.
                attempt = 0 if failure.kind == "quota" and self._answered > answered else attempt + 1
        raise Failure(self._given_up)

    async def _post(self, request: Json) -> str:
        while (wait := self._quiet_until - time.monotonic()) > 0:
            await anyio.sleep(wait)
        body = bytearray()
        try:
            with anyio.fail_after(self._endpoint.timeout):
                async with self._client.stream("POST", "chat/completions", json=request) as response:
                    async for chunk in response.aiter_bytes():
                        body += chunk
                        if len(body) > _LONGEST_REPLY:
                            raise ValueError("it is too long")
        except (TimeoutError, httpx.TimeoutException):
            reason = f"{self._address} did not answer in {self._endpoint.timeout:g} s. Allow it more time."
            raise Failure(reason, "transient") from None
        except httpx.HTTPError as error:
            reason = f"{self._address} cannot be reached ({error}). Start the server, or correct the URL."
            raise Failure(reason, "transient") from None
        if response.status_code != 200:
            raise failure_of(self._address, response, bytes(body))
        choices = msgspec.json.decode(body, type=_Completion).choices
        return choices[0].message.content if choices else ""
