"""What runs on a machine of the cluster: one model, and the passes that have queued up for it."""

import asyncio
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from msgspec.structs import astuple, replace
from ray import serve
from ray.serve._private import replica as serve_replica
from ray.util import get_node_ip_address

from models.machine import Share
from models.recogniser import Recogniser, Request, Word
from models.store import Prepared, find
from models.whisper import Whisper
from scribe_live.errors import ScribeError

BATCH = 6


def hear_batch(recogniser: Recogniser, requests: list[Request]) -> list[list[Word]]:
    """The decoder can share only one prompt. Stretches of recordings do; each live pass has its own."""
    groups: dict[object, list[int]] = defaultdict(list)
    for index, request in enumerate(requests):
        is_plain = request.horizon is None and request.beam == 1 and not (request.known or request.context)
        groups[astuple(replace(request, audio=None)) if is_plain else index].append(index)
    answers: dict[int, list[Word]] = {}
    for indices in groups.values():
        asked = [requests[index] for index in indices]
        heard = recogniser.hear_all(asked) if len(asked) > 1 else [recogniser.hear(asked[0])]
        answers.update(zip(indices, heard, strict=True))
    return [answers[index] for index in range(len(requests))]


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
        self._whisper = Whisper(here, Share())
        self._core = ThreadPoolExecutor(1)

    async def translates(self) -> bool:
        return self._whisper.translates

    # No wait: a batch is whatever queued up during the last one.
    @serve.batch(max_batch_size=BATCH, batch_wait_timeout_s=0)  # type: ignore[untyped-decorator]
    async def hear(self, requests: list[Request]) -> list[list[Word]]:
        return await asyncio.wrap_future(self._core.submit(hear_batch, self._whisper, requests))

    async def sketch(self, request: Request) -> list[Word]:
        return await asyncio.wrap_future(self._core.submit(self._whisper.sketch, request))
