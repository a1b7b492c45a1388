"""What runs on a machine of the cluster: one model, and the passes that have queued up for it."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from ray import serve
from ray.serve._private import replica as serve_replica
from ray.util import get_node_ip_address

from models.hardware import Share
from models.lineup import load_recogniser
from models.recogniser import Cost, Request, Word
from models.store.cache import Prepared, find
from models.whisper.recogniser import Whisper
from scribe_live.errors import ScribeError

BATCH = 6


def _listen_on_own_address() -> None:
    """Serve opens a port for each replica on every interface, even on a loopback cluster, with no setting."""
    add_port = serve_replica.add_port_to_grpc_server
    serve_replica.add_port_to_grpc_server = lambda server, _: add_port(server, f"{get_node_ip_address()}:0")


class Replica:
    def __init__(self, model: Prepared) -> None:
        _listen_on_own_address()
        # Never fetched here, since a client's choice of language can start a replica.
        if not (here := model if model.folder.is_dir() else find(model.name)):
            raise ScribeError(f"{model.name} is not on this machine")
        self._model = load_recogniser(here, Share())
        self._core = ThreadPoolExecutor(1)

    async def translates(self) -> bool:
        return self._model.translates

    async def takes_prefix(self) -> bool:
        return self._model.takes_prefix

    async def cost(self, language: str) -> Cost:
        return await asyncio.wrap_future(self._core.submit(self._model.cost, language))

    async def transcribe(self, request: Request) -> list[Word]:
        outcome: list[Word] | Exception = await self._transcribe_queued(request)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    # No wait: a batch is whatever queued up during the last one.
    @serve.batch(max_batch_size=BATCH, batch_wait_timeout_s=0)  # type: ignore[untyped-decorator]
    async def _transcribe_queued(self, requests: list[Request]) -> list[list[Word] | Exception]:
        return await asyncio.wrap_future(self._core.submit(self._outcomes, requests))

    def _outcomes(self, requests: list[Request]) -> list[list[Word] | Exception]:
        """An exception is returned, since Serve would raise it in every dictation of the batch."""
        try:
            if isinstance(self._model, Whisper):  # Its `transcribe_batch` would give them all one prompt.
                return list(self._model.transcribe_each(requests))
            return list(self._model.transcribe_batch(requests))
        except Exception as fault:
            if len(requests) == 1:
                return [fault]
        return [outcome for request in requests for outcome in self._outcomes([request])]

    async def draft(self, request: Request) -> list[Word]:
        return await asyncio.wrap_future(self._core.submit(self._model.draft, request))
