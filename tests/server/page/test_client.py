"""The JavaScript client, imported by a page of another origin."""

import asyncio
import base64
import io
import json
import re
import shutil
import wave
from contextlib import suppress
from pathlib import Path

import pytest_asyncio
from playwright.async_api import expect
from websockets import ConnectionClosed
from websockets.asyncio.server import serve

from dictation.journal.store import Store
from models.audio import to_pcm
from models.recogniser import to_samples
from server.app import create_app
from server.auth import tokens
from server.runner import in_background
from tests.server.client.cases import CASES
from tests.server.client.undo_script import TEXT, undo_script
from tests.server.page.driving import eventually, in_browser, web
from tests.server.proxy import proxied
from tests.stand_in import StandInEngines, recording, text_until
from tests.support import TOKEN

pytestmark = in_browser

ROOT = Path(__file__).parents[3]
SECONDS = 8.8
SETUP = """async ([token, pcm]) => {
  Object.assign(window, await import("/client/index.js"));
  window.speech = new Int16Array(Uint8Array.from(atob(pcm), (each) => each.charCodeAt(0)).buffer);
  window.begin = (url, start, key = token) => new Dictation(new Server(url, key), start);
  window.speak = (dictation, from, to) => {
    for (let at = 16000 * from; at < 16000 * to; at += 1600)
      dictation.sendAudio(speech.subarray(at, at + 1600));
  };
  window.until = async (met) => { while (!met()) await new Promise((resolve) => setTimeout(resolve, 5)); };
}"""


@pytest_asyncio.fixture(loop_scope="session")
async def js(page, tool):
    origin, folder = tool
    shutil.copytree(ROOT / "server/page", folder, dirs_exist_ok=True)
    await page.goto(origin)
    await page.evaluate(SETUP, [TOKEN, base64.b64encode(to_pcm(recording()[: to_samples(SECONDS)])).decode()])

    async def evaluate(body, **names):
        script = f"async ({{{', '.join(names)}}}) => {{ {body} }}"
        return await asyncio.wait_for(page.evaluate(script, names), 120)

    return evaluate


async def test_the_example_in_the_docs_dictates(page, url, tool):
    example = re.search(
        r"```html\n(.*?)```", (ROOT / "docs/reference/javascript.md").read_text("utf-8"), re.DOTALL
    )[1]
    (tool[1] / "example.html").write_text(example.replace("http://127.0.0.1:8765", web(url)))
    page.on("dialog", lambda dialog: dialog.accept(TOKEN))
    await page.goto(tool[0] + "/example.html")
    await page.wait_for_function("document.querySelector('button').onpointerdown !== null")
    await page.get_by_role("button").click(delay=1200)
    await expect(page.locator("textarea")).to_have_value(re.compile("^Zub"))


async def test_cuts_lose_and_double_nothing_for_a_writer_and_a_follower(js, url):
    # A connection carries under 16,000 bytes before it is cut. Each half of the audio is over seven times
    # that, so all its seven cuts happen, however the traffic is timed.
    async with proxied(url, cuts=7, seed=3, most_bytes=(16_000, 3_000)) as proxy:
        await js(
            """
            const opened = async (dictation) => {
              while (!(await dictation.open().catch(() => null)));
              return dictation;
            };
            window.writer = await opened(begin(url, {}));
            window.follower = await opened(begin(url, { follow: writer.ready.id }));
            Object.assign(window, { copy: "", operations: 0 });
            writer.on("change", (it) => (copy = copy.slice(0, it.start) + it.text + copy.slice(it.end)));
            window.speakAndEdit = async (from, to, sender) => {
              speak(writer, from, to);
              writer.pause();
              const mark = { type: "edit", revision: sender.revision, start: 0, end: 0, text: "𑀅" };
              operations += (await sender.ask(mark)).type === "edit";
            };
            await speakAndEdit(0, 5.2, writer);""",
            url=proxy.url,
        )
        assert proxy.cuts_left <= 0
        proxy.cuts_left = 7
        texts, changes, operations, dictation = await js(
            """
            await speakAndEdit(5.2, 8.8, follower);
            await writer.stop();
            await until(() => follower.state === "done");
            return [[writer.text, follower.text], copy, operations, writer.ready.id];"""
        )
        assert proxy.cuts_left <= 0
    assert texts == [changes, changes] and operations == 2
    assert changes.replace(" ", "") == "𑀅𑀅" + text_until(SECONDS).replace(" ", "")
    assert Store().folder(dictation).audio_length() == to_samples(SECONDS)


async def test_it_goes_on_with_a_restarted_server_in_the_middle_of_a_sentence(js, url, tool):
    earlier = in_background(create_app(StandInEngines(), TOKEN, [tool[0]]))
    async with proxied(earlier.__enter__()) as proxy:
        await js("window.it = await begin(url, {}).open(); speak(it, 0, 3);", url=proxy.url)
        await asyncio.to_thread(earlier.__exit__, None, None, None)
        await js('await until(() => it.state === "lost"); speak(it, 3, 8.8); window.text = it.stop();')
        proxy.target = url
        assert await js("return text") == text_until(SECONDS)


async def test_a_silent_server_counts_as_a_cut_and_gets_all_again(js):
    connections = []

    async def mute(socket):
        connections.append(heard := [await socket.recv()])
        await socket.send('{"type": "ready", "id": "a1", "position": 0}')
        with suppress(ConnectionClosed):
            async for message in socket:
                heard.append(message)
                if len(connections) == 2 and message == '{"type":"stop"}':
                    await socket.send('{"type": "done", "text": ""}')
        heard.append(socket.close_code)

    async with serve(mute, "127.0.0.1", 0, subprotocols=["token"]) as server:
        await js(
            """const it = Object.assign(begin(url, {}), { silence: 0.3 });
            await it.open();
            it.silence = 60;
            speak(it, 0, 0.2);
            await it.stop();""",
            url=f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}",
        )
    first, second = connections
    assert first[1:4] == second[1:4] and first[2][:8] == (1600).to_bytes(8, "little")
    assert first[4] not in (1000, 1001)
    assert second[0] == first[0][:-1] + ',"since":0,"resume":"a1"}'


async def test_audio_waits_while_the_disk_is_full_and_a_critical_error_counts_once(js):
    heard = []
    score = {"type": "score", "drop_from": 0, "marks": [], "critical": [{"start": 1, "end": 4, "heard": ""}]}

    async def full(socket):
        await socket.recv()
        for event in ({"type": "ready", "position": 0}, score, score, {"type": "paused"}):
            await socket.send(json.dumps(event))
        connected.set_result(socket)
        async for message in socket:
            heard.append(message)

    connected = asyncio.get_running_loop().create_future()
    async with serve(full, "127.0.0.1", 0, subprotocols=["token"]) as server:
        received = await js(
            """const received = [];
            (window.it = begin(url, {})).on("score", (score) => received.push(score.critical.length));
            await it.open();
            await until(() => it.diskFull);
            speak(it, 0, 0.1);
            return [...received, it.score.critical.length];""",
            url=f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}",
        )
        await (await (socket := await connected).ping())
        assert received == [1, 0, 1] and not heard
        await socket.send('{"type": "resumed"}')
        await eventually(lambda: heard)
        await js("it.close()")


async def test_a_revoked_token_ends_it_and_the_unsent_audio_is_kept(js, url):
    async with proxied(url) as proxy:
        await js(
            """window.it = await begin(url, {}, token).open();
            it.on("state", (state) => state === "lost" && !it.holdsAudio && speak(it, 1, 2));""",
            url=proxy.url,
            token=tokens.issue("clerk"),
        )
        tokens.revoke("clerk")
        proxy.cut_all()
        trouble, held = await js(
            """await until(() => it.state === "failed");
            return [it.trouble, [...new Uint8Array(await it.heldAudio().arrayBuffer())].join()];"""
        )
    assert "revoked" in trouble
    with wave.open(io.BytesIO(bytes(map(int, held.split(","))))) as file:
        assert file.getframerate() == 16000
        assert file.readframes(10**6) == to_pcm(recording()[16000:32000])


async def test_a_server_that_does_not_name_the_origin_is_explained(js):
    with in_background(create_app(StandInEngines(), TOKEN)) as closed:
        assert "--allow-origin" in await js("return begin(url, {}).open().catch(String)", url=closed)


async def test_the_preroll_adds_half_a_second_on_each_side_and_nothing_twice(js):
    sent = await js(
        """const { Preroll } = await import("/client/preroll.js"), sent = [];
        const sink = { sendAudio: ([at]) => sent.push(at), pause: () => sent.push("pause") };
        const preroll = new Preroll(10, sink);
        const keys = { 20: "press", 22: "release", 24: "press", 25: "release", 32: "press", 33: "release" };
        for (let at = 0; at < 60; at++) {
          if (keys[at]) preroll[keys[at]]();
          preroll.push([at]);
        }
        return sent;"""
    )
    assert sent == [*range(15, 30), "pause", *range(30, 38), "pause"]


async def test_notes_at_one_place_keep_their_order(js):
    drawn = await js(
        """const { paint } = await import("/app/paint.js"), box = document.createElement("div");
        const noted = (start, end, text) => ({ start, end, style: "error", note: { text } });
        paint(box, "he\\npaid it", [noted(0, 7, "[1]"), noted(10, 10, "[2]"), noted(10, 10, "[3]")]);
        return [...box.children].map((line) => line.textContent);"""
    )
    assert drawn == ["he", "paid[1] it[2][3]"]


async def test_typing_and_rewrites_in_any_order_end_in_one_text(js):
    """Seeded. The server's copy counts code points, and the last thing typed must be there."""
    faults = await js(
        """const { Replica } = await import("/client/replica.js");
        const { changeOf, difference, offsetsIn } = await import("/client/text.js");
        let seed = 1;
        const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
        const letters = ["a", " ", "ക", "ി", "്", "𑀅", "𑀆", "😀"];
        const words = () => Array.from({ length: below(4) }, () => letters[below(letters.length)]).join("");
        const span = (length, start = below(length + 1)) => [start, Math.min(length, start + below(3))];
        const faults = [];
        for (let round = 0; round < 300; round++) {
          const replica = new Replica(), server = [];
          const edit = (start, end, text) => {
            server.splice(start, end - start, ...text);
            return changeOf({ type: "edit", start, end, text }, replica.confirmed);
          };
          const save = () => {
            const { start, end, text } = replica.pending, { points } = offsetsIn(replica.confirmed);
            const shown = replica.text;
            replica.confirm(edit(points(start), points(end), text));
            if (!text.isWellFormed() || replica.text !== shown) faults.push(round);
          };
          for (let step = 0; step < 30; step++) {
            const kind = below(4), shown = [...replica.text], [start, end] = span(shown.length);
            if (kind === 0) replica.receive(edit(server.length, server.length, words()));
            else if (kind === 1) replica.receive(edit(...span(server.length), words()));
            else if (kind === 2 && replica.pending) save();
            else {
              const head = shown.slice(0, start).join("") + words(), now = head + shown.slice(end).join("");
              replica.type(difference(replica.text, now, head.length));
              if (replica.text !== now) faults.push(round);
            }
          }
          while (replica.pending) save();
          if (replica.text !== server.join("")) faults.push(round);
        }
        return faults;"""
    )
    assert faults == []


def expected(part, *fields):
    return {case["name"]: [case[field] for field in fields] for case in CASES[part]}


async def test_the_replica_passes_the_shared_cases(js):
    results = await js(
        """const { Replica } = await import("/client/replica.js"), results = {};
        for (const each of cases) {
          const replica = new Replica(each.text);
          for (const [method, start, end, text, byOperator] of each.steps)
            replica[method]({ start, end, text }, { byOperator });
          const { pending } = replica;
          results[each.name] = [replica.text, pending ? [pending.start, pending.end, pending.text] : null];
        }
        return results;""",
        cases=CASES["replica"],
    )
    assert results == expected("replica", "shown", "pending")


async def test_the_resend_buffer_passes_the_shared_cases(js):
    results = await js(
        """const { ResendBuffer } = await import("/client/resend-buffer.js"), results = {};
        const described = (frame) => {
          if (typeof frame === "string") return JSON.parse(frame).type;
          const start = Number(new DataView(frame).getBigUint64(0, true));
          return `audio ${start}-${start + (frame.byteLength - 8) / 2}`;
        };
        for (const each of cases) {
          const buffer = new ResendBuffer();
          const steps = {
            audio: (samples) => buffer.addAudio(new Int16Array(samples)),
            send: () => buffer.takeFrames().map(described),
            ack: (position) => buffer.acknowledge(position),
            answer: (ref) => buffer.answered(ref),
            rewind: (position) => buffer.rewind(position),
          };
          for (const [type, argument] of each.steps) {
            if (steps[type]) steps[type](argument);
            else buffer.add(["pause", "stop"].includes(type) ? { type } : { type, ref: type });
          }
          results[each.name] = [steps.send(), buffer.unstored];
        }
        return results;""",
        cases=CASES["resend_buffer"],
    )
    assert results == expected("resend_buffer", "sent", "unstored")


async def test_the_edit_sync_passes_the_shared_cases(js):
    results = await js(
        """const { Emitter } = await import("/client/emitter.js"), results = {};
        for (const each of cases) {
          const sent = [], field = document.createElement("textarea");
          const dictation = Object.assign(new Emitter(), { text: each.text, revision: 0, partial: "" });
          dictation.send = ({ revision, start, end, text }) => {
            sent.push([revision, start, end, text]);
            for (const event of each.replies.shift() ?? []) setTimeout(() => dictation.emit("event", event));
            return "answer";
          };
          const editor = new Editor(dictation, field);
          for (const [start, end, text] of each.typed) {
            field.setRangeText(text, start, end, "end");
            field.dispatchEvent(new Event("input"));
          }
          await editor.save().catch(() => {});
          results[each.name] = [[...sent], field.value, editor.refusal];
        }
        return results;""",
        cases=CASES["sync"],
    )
    assert results == expected("sync", "sent", "shown", "refusal")


async def test_after_a_takeover_it_is_told_and_keeps_its_audio(js, url):
    async with proxied(url) as proxy:
        await js("window.it = await begin(url, {}).open();", url=proxy.url)
        proxy.stall()
        await js("speak(it, 0, 5);")
        proxy.target = "ws://127.0.0.1:0"
        proxy.cut_all()
        await js(
            """await until(() => it.state === "lost");
            const other = await begin(url, { resume: it.ready.id }).open();
            speak(other, 5, 7);
            await other.stop();""",
            url=url,
        )
        proxy.target = url
        trouble, size = await js(
            """await until(() => it.state === "failed");
            return [it.trouble, it.heldAudio().size];"""
        )
    assert "took this dictation over" in trouble
    assert size == 44 + 2 * to_samples(5)


async def test_one_correction_is_one_step_of_its_authors_undo(js, url):
    steps = undo_script(seed=2, rounds=15)
    texts = await js(
        """const speaker = await begin(url, {}).open(), texts = [];
        const follower = await begin(url, { follow: speaker.ready.id }).open();
        const fields = [0, 1].map(() => document.createElement("textarea"));
        const people = [speaker, follower].map((each, at) => new Editor(each, fields[at]));
        await speaker.ask({ type: "edit", revision: 0, start: 0, end: 0, text });
        await until(() => fields[1].value);
        for (const [person, action, start, end, key] of steps) {
          if (action === "type") {
            fields[person].setRangeText(key, start, end, "end");
            fields[person].dispatchEvent(new Event("input"));
            continue;
          }
          await people[person][action]();
          if (action !== "save") texts.push(fields[person].value);
          await until(() => fields[0].value === fields[1].value);
        }
        await speaker.stop();
        return texts;""",
        url=url,
        text=TEXT,
        steps=steps,
    )
    assert texts == [step[2] for step in steps if step[1] in ("undo", "redo")]
