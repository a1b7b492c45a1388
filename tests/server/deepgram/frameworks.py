# /// script
# requires-python = ">=3.11"
# dependencies = ["av", "livekit-plugins-deepgram", "pipecat-ai[deepgram]"]
# ///
"""Transcribe a recording through LiveKit's and Pipecat's own Deepgram clients, and print what each heard.

Only the address and the key are changed. The frameworks are too heavy for the project's environment, so
start `scribe-live serve`, set SCRIBE_LIVE_TOKEN to its token, and run:

    uv run tests/server/deepgram/frameworks.py http://127.0.0.1:8765 dictation/demo/deposition.opus

test_clients.py keeps the requests that they send.
"""

import asyncio
import os
import sys
from urllib.parse import urlsplit

import av

RATE = 16_000
STEP = 0.02
LAST_WORDS_SECONDS = 20
OFFLINE = {"OTEL_SDK_DISABLED": "true", "ORT_DISABLE_TELEMETRY": "1", "HF_HUB_OFFLINE": "1"}


def stay_on_loopback(event, arguments):
    """Pipecat falls back to Deepgram's own service if it cannot use the address."""
    if event == "socket.getaddrinfo" or (event == "socket.connect" and isinstance(arguments[1], tuple)):
        host = arguments[0] if event == "socket.getaddrinfo" else arguments[1][0]
        if host not in ("127.0.0.1", "::1", "localhost"):
            raise PermissionError(f"This script connects only to this machine, and not to {host}.")


async def spoken(path):
    """The recording as 16-bit samples, at the pace of speech."""
    resampler = av.AudioResampler("s16", "mono", RATE, round(RATE * STEP))
    with av.open(path) as file:
        for decoded in (*file.decode(audio=0), None):
            for frame in resampler.resample(decoded):
                yield frame.to_ndarray().tobytes()
                await asyncio.sleep(STEP)


async def through_livekit(url, key, path):
    import aiohttp
    from livekit import rtc
    from livekit.agents.stt import SpeechEventType
    from livekit.plugins import deepgram

    # Outside an agent, the plugin has to be given its HTTP session.
    async with aiohttp.ClientSession() as session:
        stream = deepgram.STT(base_url=f"{url}/v1/listen", api_key=key, http_session=session).stream()
        async for pcm in spoken(path):
            stream.push_frame(rtc.AudioFrame(pcm, RATE, 1, len(pcm) // 2))
        stream.end_input()
        events = [event async for event in stream]
    finals = [each.alternatives[0].text for each in events if each.type == SpeechEventType.FINAL_TRANSCRIPT]
    return finals, sum(each.type == SpeechEventType.INTERIM_TRANSCRIPT for each in events)


async def through_pipecat(url, key, path):
    from pipecat.frames import frames
    from pipecat.pipeline.pipeline import Pipeline
    from pipecat.pipeline.worker import PipelineWorker
    from pipecat.processors.frame_processor import FrameProcessor
    from pipecat.services.deepgram.stt import DeepgramSTTService
    from pipecat.workers.runner import WorkerRunner

    seen, started, finalized = [], asyncio.Event(), asyncio.Event()

    class Listener(FrameProcessor):
        async def process_frame(self, frame, direction):
            await super().process_frame(frame, direction)
            seen.append(frame)
            if isinstance(frame, frames.StartFrame):
                started.set()
            if isinstance(frame, frames.TranscriptionFrame) and frame.finalized:
                finalized.set()
            await self.push_frame(frame, direction)

    worker = PipelineWorker(Pipeline([DeepgramSTTService(base_url=url, api_key=key), Listener()]))

    async def speak():
        await started.wait()
        async for pcm in spoken(path):
            await worker.queue_frame(frames.InputAudioRawFrame(pcm, RATE, 1))
        await worker.queue_frame(frames.VADUserStoppedSpeakingFrame())
        # Pipecat drops what comes after its end, and hides an answer to Finalize that has no words.
        await asyncio.wait([asyncio.create_task(finalized.wait())], timeout=LAST_WORDS_SECONDS)
        await worker.queue_frame(frames.EndFrame())

    runner = WorkerRunner()
    await runner.add_workers(worker)
    await asyncio.gather(runner.run(), speak())
    finals = [each.text for each in seen if isinstance(each, frames.TranscriptionFrame)]
    return finals, sum(isinstance(each, frames.InterimTranscriptionFrame) for each in seen)


def main(url, path):
    os.environ.update(OFFLINE, LOGURU_LEVEL="WARNING", NO_PROXY=urlsplit(url).hostname)
    sys.addaudithook(stay_on_loopback)
    for name, client in ("LiveKit", through_livekit), ("Pipecat", through_pipecat):
        finals, interims = asyncio.run(client(url, os.environ["SCRIBE_LIVE_TOKEN"], path))
        print(f"{name}, {len(finals)} final and {interims} interim results: {' '.join(finals)}", flush=True)
        if not finals:
            sys.exit(f"{name} got no text.")


if __name__ == "__main__":
    main(*sys.argv[1:])
