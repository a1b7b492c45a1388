import asyncio

from dictation.document.entries import Doubted
from dictation.engines.engine import Engine
from dictation.journal.store import Store
from dictation.protocol.events import Done, Ready
from dictation.session.core import CaseOptions
from dictation.session.durable import SessionOptions
from dictation.session.live import LiveDictation
from models.lineup import Lineup
from tests.dictation.speaking import between, demo_audio, whisper
from tests.stand_in import Copy


async def test_a_silence_is_used_for_a_second_hearing_that_changes_no_text():
    engine, copy = Engine(Lineup(whisper(), None, 1, streams=True), "en"), Copy()
    engine.quiet_seconds = 0.2
    live = LiveDictation(engine, SessionOptions(language="en", model="court"), CaseOptions(), copy.take)
    copy.take(*live.initial_events)
    running, folder = asyncio.create_task(live.run()), Store().folder(copy.of(Ready)[0].id)
    await live.wait_for_capacity()
    live.add(between(demo_audio(), 0, 5.1))
    live.pause()
    async with asyncio.timeout(240):
        while not (heard := [entry for _, entry in folder.entries() if isinstance(entry, Doubted)]):
            assert not running.done()
            await asyncio.sleep(0.1)
    text = copy.text
    await asyncio.gather(running, live.stop())
    assert "teacher" in text and copy.of(Done)[0].text == text
    risks = sorted(doubt.risk for doubt in heard[0].doubts)
    assert len(risks) > 5 and risks[-3] < 0.05  # With the wrong audio, the model would dispute every word.
