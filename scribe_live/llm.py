"""Questions with JSON answers, put to an OpenAI-compatible chat endpoint that the user named."""

import hashlib
import os
import ssl
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Any, Generic, TypeVar

import anyio
import httpx
import msgspec
from anyio.from_thread import start_blocking_portal
from platformdirs import user_cache_path

from scribe_live.errors import ScribeError

T = TypeVar("T")
Question = Mapping[str, Any]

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


@dataclass(frozen=True)
class Task(Generic[T]):
    """The instructions never hold users' text: each question goes apart from them, as JSON.

    `check` raises ValueError for an answer that has the right shape but does not fit its question.
    """

    instructions: str
    shape: type[T]
    examples: tuple[tuple[Question, T], ...] = ()
    check: Callable[[Question, T], None] | None = None

    def messages(self) -> list[dict[str, str]]:
        messages = [{"role": "system", "content": self.instructions}]
        for question, answer in self.examples:
            messages += [_message("user", question), _message("assistant", answer)]
        return messages

    def schema(self) -> Any:
        (root,), definitions = msgspec.json.schema_components([self.shape], ref_template="{name}")
        return _inlined(root, definitions)

    def read(self, question: Question, reply: str) -> T:
        text = reply.strip().removeprefix("```json").removeprefix("```").removesuffix("```")
        answer = msgspec.json.decode(text, type=self.shape)
        if self.check:
            self.check(question, answer)
        return answer


@dataclass(frozen=True)
class Answer(Generic[T]):
    """Either a `value`, or the `failure` that says why there is none."""

    value: T | None
    failure: str = ""
    cached: bool = False


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts, order="deterministic")).hexdigest()


def cache_folder() -> Path:
    """Replies quote the transcripts, so they move with the dictations."""
    home = os.environ.get("SCRIBE_LIVE_HOME")
    return (Path(home) if home else user_cache_path("scribe-live")) / "llm-replies" / "v1"


def _message(role: str, content: object) -> dict[str, str]:
    return {"role": role, "content": msgspec.json.encode(content).decode()}


def _inlined(schema: Any, definitions: dict[str, Any]) -> Any:
    """Not every server follows a schema's references."""
    if isinstance(schema, list):
        return [_inlined(each, definitions) for each in schema]
    if not isinstance(schema, dict):
        return schema
    whole = definitions[schema["$ref"]] if "$ref" in schema else schema
    return {key: _inlined(value, definitions) for key, value in whole.items()}


class _Cache:
    """One file a reply, which only its owner can read."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, key: str) -> str:
        try:
            return (self._folder / key).read_text("utf-8", "replace")
        except OSError:
            return ""

    def put(self, key: str, reply: str) -> None:
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as file:
                file.write(reply.encode())
            Path(file.name).replace(self._folder / key)
        except OSError as error:
            raise ScribeError(
                f"Cannot keep the model's replies in {self._folder}: {error.strerror}. "
                "Make room there, or set SCRIBE_LIVE_HOME to another folder."
            ) from None


class _Failure(Exception):
    """`lasting` ones would meet every other question too."""

    def __init__(self, reason: str, *, retry: bool = False, lasting: bool = False) -> None:
        super().__init__(reason)
        self.retry, self.lasting = retry, lasting


class _Content(msgspec.Struct):
    content: str


class _Choice(msgspec.Struct):
    message: _Content


class _Completion(msgspec.Struct):
    choices: list[_Choice]


def _base_address(url: str) -> httpx.URL:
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


class Chat:
    """A pinned model at one endpoint. No proxy is used and no redirect followed, so text goes only there."""

    def __init__(self, endpoint: Endpoint, cache: Path | None = None) -> None:
        if endpoint.concurrency < 1 or endpoint.timeout <= 0 or endpoint.retries < 0:
            raise ScribeError("The concurrency and the timeout must be above 0, and the retries 0 or more.")
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise ScribeError(f"{KEY_VARIABLE} holds a character that no key has. Copy the key again.")
        base = _base_address(endpoint.url)
        self.endpoint, self.address = endpoint, str(base).rstrip("/")
        self._cache = _Cache(cache or cache_folder())
        self._connection: dict[str, Any] = {
            "base_url": base,
            "headers": {"Authorization": f"Bearer {key}"} if key else {},
            "verify": base.scheme == "https" and ssl.create_default_context(),
            "trust_env": False,
            "follow_redirects": False,
            "timeout": endpoint.timeout,
        }
        self.model = endpoint.model or self._only_model()

    def fingerprint(self, task: Task[T]) -> str:
        """The hash of everything but the question that decides an answer."""
        return digest(self._request(task))

    def ask(self, task: Task[T], questions: Iterable[Question]) -> Iterator[Answer[T]]:
        """One answer a question, in order. Good answers are kept as they arrive, so a second run resumes."""
        return self.ask_each((task, question) for question in questions)

    def ask_each(self, asked: Iterable[tuple[Task[T], Question]]) -> Iterator[Answer[T]]:
        """Like `ask`, with a task for each question."""
        pending: deque[Future[Answer[T]]] = deque()
        client = httpx.AsyncClient(**self._connection, limits=httpx.Limits(max_connections=None))
        with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
            run = portal.call(_Run, client, self.endpoint, self.address)
            try:
                for task, question in asked:
                    pending.append(portal.start_task_soon(self._answer, run, task, question))
                    while pending and (len(pending) > 8 * self.endpoint.concurrency or pending[0].done()):
                        yield pending.popleft().result()
                while pending:
                    yield pending.popleft().result()
            finally:
                for future in pending:
                    future.cancel()

    def _request(self, task: Task[T]) -> dict[str, Any]:
        return {
            "model": self.model,
            "temperature": 0,
            "seed": self.endpoint.seed,
            "messages": task.messages(),
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "schema": task.schema()},
            },
        }

    async def _answer(self, run: "_Run", task: Task[T], question: Question) -> Answer[T]:
        request = self._request(task)
        request["messages"].append(_message("user", question))
        # Two servers may give one name to different models, so the address is part of the key.
        key = digest(self.address, request)
        try:
            return Answer(task.read(question, self._cache.get(key)), cached=True)
        except (msgspec.DecodeError, ValueError):
            pass
        try:
            reply = await run.complete(request)
            answer = task.read(question, reply)
        except _Failure as failure:
            return Answer(None, str(failure))
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            return Answer(None, f"The model's reply is malformed ({error}). Try again, or a larger model.")
        self._cache.put(key, reply)
        return Answer(answer)

    def _only_model(self) -> str:
        try:
            with httpx.Client(**self._connection) as client:
                names = [str(each["id"]) for each in client.get("models").raise_for_status().json()["data"]]
        except httpx.TransportError:
            raise ScribeError(f"No server answers at {self.address}. Start it, or correct the URL.") from None
        except (httpx.HTTPError, ValueError, LookupError, TypeError):
            raise ScribeError(
                f"{self.address} does not list its models. Name the model, and check the URL and "
                f"{KEY_VARIABLE}."
            ) from None
        if len(names) != 1:
            raise ScribeError(f"{self.address} has {len(names)} models ({', '.join(names[:8])}). Name one.")
        return names[0]


class _Run:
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
                except _Failure as failure:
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
            raise _Failure(self._given_up)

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
            raise _Failure(reason, retry=True) from None
        except httpx.HTTPError as error:
            reason = f"{self._address} cannot be reached ({error}). Start the server, or correct the URL."
            raise _Failure(reason, retry=True) from None
        choices = msgspec.json.decode(body, type=_Completion).choices
        return choices[0].message.content if choices else ""

    def _check_status(self, response: httpx.Response) -> None:
        status = response.status_code
        said = f"{self._address} answered {status} {response.reason_phrase}."
        if status in (408, 429) or status >= 500:
            wait = _seconds_asked(response)
            if wait > _LONGEST_WAIT:
                raise _Failure(f"{said} Run again in {wait / 60:.0f} minutes.", lasting=True)
            self._quiet_until = max(self._quiet_until, time.monotonic() + wait)
            raise _Failure(f"{said} Run again later, or ask fewer questions at once.", retry=True)
        if status in (401, 403):
            raise _Failure(f"{said} Put the right key in {KEY_VARIABLE}.", lasting=True)
        if 300 <= status < 400:
            raise _Failure(f"{said} Redirects are not followed: give the final URL.", lasting=True)
        if status in (404, 405):
            raise _Failure(f"{said} Check the URL and the model's name.", lasting=True)
        if status != 200:
            raise _Failure(f"{said} Check the model's name, and that the text fits its context.")
