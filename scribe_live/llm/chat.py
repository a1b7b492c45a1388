"""A chat client for one model at one endpoint, with its replies cached."""

import logging
import os
import ssl
from collections import deque
from collections.abc import Collection, Generator, Iterable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

import httpx
import msgspec
from anyio.from_thread import start_blocking_portal

from scribe_live.errors import ScribeError
from scribe_live.files.cache import Cache, digest
from scribe_live.llm.refusals import KEY_VARIABLE, OPTIONAL, Failure
from scribe_live.llm.task import Answer, Question, T, Task, message
from scribe_live.llm.transport import Endpoint, Json, RequestPool, base_address, without
from scribe_live.paths import llm_replies_path

log = logging.getLogger(__name__)

_OMISSIONS = [each for count in range(len(OPTIONAL) + 1) for each in combinations(OPTIONAL, count)]


class Chat:
    """No proxy is used and no redirect followed, so text goes to the endpoint alone."""

    def __init__(self, endpoint: Endpoint, cache: Path | None = None, *, fresh: bool = False) -> None:
        """`fresh` asks again even where a reply is cached."""
        if endpoint.concurrency < 1 or endpoint.timeout <= 0 or endpoint.retries < 0:
            raise ScribeError("The concurrency and the timeout must be above 0, and the retries 0 or more.")
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise ScribeError(f"{KEY_VARIABLE} holds a character that no key has. Copy the key again.")
        base = base_address(endpoint.url)
        self.endpoint, self.address = endpoint, str(base).rstrip("/")
        self._cache, self._fresh = Cache(cache or llm_replies_path()), fresh
        self._connection: dict[str, Any] = {
            "base_url": base,
            "headers": {"Authorization": f"Bearer {key}"} if key else {},
            "verify": base.scheme == "https" and ssl.create_default_context(),
            "trust_env": False,
            "follow_redirects": False,
            "timeout": endpoint.timeout,
        }
        self.model = endpoint.model or self._only_model()
        self._left_out: set[str] = set()

    @property
    def settings(self) -> dict[str, str | int | float]:
        """What the answers so far were asked with, for a report."""
        asked = {"url": self.address, "model": self.model, "temperature": 0, "seed": self.endpoint.seed}
        refused = {"refused": " and ".join(sorted(self._left_out))} if self._left_out else {}
        return without(asked, self._left_out) | refused

    def fingerprint(self, task: Task[T]) -> str:
        """The hash of everything but the question that decides an answer."""
        return digest([self._request(task)])

    def ask(self, task: Task[T], questions: Iterable[Question]) -> Generator[Answer[T], None, None]:
        """One answer a question, in order. Good answers are kept as they arrive, so a second run resumes."""
        return self.ask_each((task, question) for question in questions)

    def ask_each(self, asked: Iterable[tuple[Task[T], Question]]) -> Generator[Answer[T], None, None]:
        """Like `ask`, with a task for each question."""
        pending: deque[Future[Answer[T]]] = deque()
        client = httpx.AsyncClient(**self._connection, limits=httpx.Limits(max_connections=None))
        with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
            run = portal.call(RequestPool, client, self.endpoint, self.address)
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

    def _request(self, task: Task[T]) -> Json:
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

    async def _answer(self, run: RequestPool, task: Task[T], question: Question) -> Answer[T]:
        request = self._request(task)
        request["messages"].append(message("user", question))
        if task.narrow:
            task.narrow(question, request["response_format"]["json_schema"]["schema"])
        for omitted in () if self._fresh else _OMISSIONS:
            with suppress(msgspec.DecodeError, ValueError):
                answer = task.read(question, self._cache.get(self._key(request, omitted)) or "")
                self._record(omitted)
                return Answer(answer, cached=True)
        try:
            reply, left_out = await run.complete(request, partial(task.read, question))
        except Failure as failure:
            return Answer(None, str(failure))
        self._record(left_out)
        self._cache.put(self._key(request, left_out), reply)
        return Answer(task.read(question, reply))

    def _key(self, request: Json, left_out: Collection[str]) -> str:
        """Two servers may give one name to different models, so the address is part of it."""
        return digest([self.address, without(request, left_out)])

    def _record(self, left_out: Collection[str]) -> None:
        for name in sorted(set(left_out) - self._left_out):
            log.warning("%s does not take `%s` for %s, so it is left out.", self.address, name, self.model)
        self._left_out.update(left_out)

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
