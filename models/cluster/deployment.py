"""A Ray Serve deployment behind the `Recogniser` interface. A pass whose replica dies is retried."""

import logging
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import ray
import regex
from ray import serve
from ray.exceptions import RayError, RayTaskError
from ray.serve.exceptions import RayServeException

from models.cluster.worker import BATCH, Replica
from models.lineup import Lineup, draft_models, must_decode_once, streams
from models.recogniser import Cost, Request, Word
from models.store.cache import Prepared, prepare
from scribe_live.errors import ScribeError

log = logging.getLogger(__name__)

_PASS_SECONDS = 120
_RETRY_SECONDS = 600
_DRAFT_SECONDS = 3
_LOST = (RayError, RayServeException, TimeoutError)


class Deployed:
    hardware = "a Ray cluster"

    def __init__(self, model: Prepared, role: str, replicas: int) -> None:
        self.name = model.name
        deployment = serve.deployment(
            Replica,
            num_replicas=replicas,
            max_ongoing_requests=BATCH,
            health_check_period_s=2,
            logging_config={"enable_access_log": False},
            ray_actor_options={"num_cpus": 1},
        )
        application = regex.sub(r"\W+", "-", f"scribe-live-{role}-{model.name}")
        # Serve would wait for cores without end. A deployment that is there already has its own.
        free = int(ray.available_resources().get("CPU", 0))
        if free < replicas and application not in serve.status().applications:
            raise ScribeError(
                f"{model.name} needs {replicas} cores, and the Ray cluster has {free} free. "
                "Add machines, or start the server with fewer replicas."
            )
        log.info("Starting %s replicas of %s.", replicas, model.name)
        try:
            self._handle = serve.run(deployment.bind(model), name=application, route_prefix=None)
        except RuntimeError as error:
            raise ScribeError(
                f"The replicas of {model.name} did not start ({str(error).strip().splitlines()[-1]}). "
                "Install scribe-live and this model on every machine of the cluster."
            ) from None
        self.translates: bool = self._call("translates")
        self.takes_prefix: bool = self._call("takes_prefix")
        self._costs: dict[str, Cost] = {}

    def is_on_trial(self, language: str) -> bool:
        return False  # Each replica has a trial of its own.

    def cost(self, language: str) -> Cost:
        if language not in self._costs:
            self._costs[language] = self._call("cost", language)
        return self._costs[language]

    def transcribe(self, request: Request) -> list[Word]:
        words: list[Word] = self._call("transcribe", request)
        return words

    def transcribe_batch(self, requests: Sequence[Request]) -> list[list[Word]]:
        with ThreadPoolExecutor(BATCH) as senders:
            return list(senders.map(self.transcribe, requests))

    def draft(self, request: Request) -> list[Word]:
        with suppress(*_LOST):  # By the time of a second try, the next draft is due.
            return list(self._handle.draft.remote(request).result(timeout_s=_DRAFT_SECONDS))
        return []

    def _call(self, method: str, *arguments: object) -> Any:
        deadline = time.monotonic() + _RETRY_SECONDS
        while time.monotonic() < deadline:
            answer = getattr(self._handle, method).remote(*arguments)
            try:
                return answer.result(timeout_s=_PASS_SECONDS)
            except RayTaskError as error:
                raise error.cause from None
            except _LOST as error:
                log.warning("A replica of %s was lost (%s). Asking again.", self.name, type(error).__name__)
                time.sleep(0.2)
        raise ScribeError(
            "No recogniser has answered for ten minutes. The audio is stored. "
            "Check the Ray cluster, and resume the dictation."
        )


def deploy(final: Prepared, language: str, replicas: int, drafters: int) -> Lineup:
    drafts = draft_models(final, language)
    draft = Deployed(prepare(drafts[0]), "draft", drafters) if drafts and drafters else None
    deployed = Deployed(final, "final", replicas)
    once = not streams(final) and must_decode_once(deployed, language)
    # More passes are out than there are replicas, so that none idles while an answer travels.
    return Lineup(deployed, draft, 4 * replicas, max(2 * drafters, 1), streams(final), once)
