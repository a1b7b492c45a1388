import asyncio

import pytest

from models.recogniser import Request, text_of, to_samples
from models.store.cache import Prepared, prepare
from scribe_live import ScribeError
from tests.models.conformer.clip import TEXT, TOY, clip, needs_extra
from tests.stand_in import recording

worker = pytest.importorskip("models.cluster.worker", reason="needs the ray extra")


async def test_one_faulty_pass_fails_no_other_in_its_batch():
    replica, audio = worker.Replica(prepare("tiny")), recording()[: to_samples(4)]
    requests = [Request(audio=audio, language=code) for code in ("xx", "en")]
    outcomes = iter(replica._outcomes(requests))
    replica._transcribe_queued = lambda _: asyncio.sleep(
        0, next(outcomes)
    )  # Serve batches only in a cluster.
    with pytest.raises(ScribeError, match="xx"):
        await replica.transcribe(requests[0])
    assert "teacher" in text_of(await replica.transcribe(requests[1]))


@needs_extra
async def test_a_replica_runs_a_conformer():
    replica = worker.Replica(Prepared("toy", TOY))
    (words,) = replica._outcomes([Request(audio=clip(), language="ml")])
    assert (text_of(words).strip(), await replica.takes_prefix()) == (TEXT, False)
