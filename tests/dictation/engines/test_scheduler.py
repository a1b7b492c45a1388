"""Passes are counted, not timed: each one ends only when the test lets it."""

import asyncio
import queue
import threading
from types import SimpleNamespace

import numpy as np
import pytest

from dictation.engines import by_language
from dictation.engines.by_language import Engines
from dictation.engines.engine import Engine
from dictation.engines.scheduler import AbandonedError
from models.lineup import Lineup
from models.recogniser import Request
from models.store.cache import Prepared
from scribe_live import ScribeError


class Held:
    name = "base"

    def __init__(self):
        self.started, self.gates = [], queue.SimpleQueue()

    def transcribe(self, request):
        self.started.append(request.context)
        self.gates.put(gate := threading.Event())
        assert gate.wait(60)
        return []

    async def finish(self, count):
        for _ in range(count):
            (await asyncio.to_thread(self.gates.get, timeout=60)).set()


def request_named(name):
    return Request(audio=np.zeros(1, np.float32), language="en", context=name)


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.001)


async def dictate(engine, passes):
    for _ in range(passes):
        await engine.transcribe(request_named("live"))


async def upload(engine, name, passes, abandoned=None):
    def transcribe_batch():
        for _ in range(passes):
            engine.transcribe_low_priority(request_named(name), abandoned or threading.Event())

    before, task = engine.scheduler.queued, asyncio.ensure_future(asyncio.to_thread(transcribe_batch))
    await until(lambda: engine.scheduler.queued > before)
    return task


async def test_a_dictation_with_a_backlog_waits_for_one_pass_of_all_uploads():
    engine = Engine(Lineup(held := Held(), None, 1), "en")
    uploads = [await upload(engine, name, 2) for name in "abc"]
    await until(lambda: held.started)
    live = asyncio.create_task(dictate(engine, 4))
    await held.finish(10)
    await asyncio.gather(live, *uploads)
    assert held.started == ["a", *["live"] * 4, "b", "c", "a", "b", "c"]


async def test_an_upload_gives_way_on_a_second_worker_and_in_another_language(monkeypatch, tmp_path):
    held = Held()
    monkeypatch.setattr(by_language, "find", lambda name: Prepared(name, tmp_path))
    engines = Engines("en", load=lambda language, _: Engine(Lineup(held, None, 2), language))
    live = asyncio.create_task(dictate(engines.get("en"), 3))
    await until(lambda: held.started)
    uploads = [await upload(engines.get(language), language, 1) for language in ("hi", "en")]
    await held.finish(5)
    await asyncio.gather(live, *uploads)
    assert held.started == ["live", "live", "live", "hi", "en"]


async def test_many_workers_leave_room_for_an_upload():
    engine = Engine(Lineup(held := Held(), None, 8), "en")
    live = asyncio.create_task(dictate(engine, 1))
    await until(lambda: held.started)
    task = await upload(engine, "a", 1)
    await until(lambda: held.started == ["live", "a"])
    await held.finish(2)
    await asyncio.gather(live, task)


async def test_an_abandoned_upload_stops_waiting():
    engine = Engine(Lineup(held := Held(), None, 1), "en")
    live = asyncio.create_task(dictate(engine, 1))
    await until(lambda: held.started)
    task = await upload(engine, "a", 1, abandoned := threading.Event())
    abandoned.set()
    with pytest.raises(AbandonedError):
        await task
    await held.finish(1)
    await live
    assert (held.started, engine.scheduler.queued) == (["live"], 0)


def test_languages_with_one_model_load_it_once(monkeypatch, tmp_path):
    loaded = []

    def load(language, model):
        loaded.append(held := Held())
        held.name = model
        return Engine(Lineup(held, None, 1), language)

    monkeypatch.setattr(by_language, "find", lambda name: Prepared(name, tmp_path))
    engines = Engines("en", "base", load=load)
    assert [engines.get(language).language for language in ("fr", "de", "ta")] == ["fr", "de", "ta"]
    assert [held.name for held in loaded] == ["base", "large-v3-turbo"]
    with pytest.raises(ScribeError, match="no language"):
        engines.get("xx")


async def test_an_engine_is_crowded_only_while_passes_queue():
    go_on = threading.Event()
    recogniser = SimpleNamespace(name="slow", transcribe=lambda request: go_on.wait(60) and [])
    engine, passes = Engine(Lineup(recogniser, None, 2), "en"), []
    for is_crowded in (False, False, True):
        passes.append(asyncio.create_task(engine.transcribe(None)))
        await asyncio.sleep(0)
        assert engine.is_crowded == is_crowded
    go_on.set()
    await asyncio.gather(*passes)
    await asyncio.sleep(0)
    assert not engine.is_crowded
