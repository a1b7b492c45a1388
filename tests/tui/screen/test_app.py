import asyncio
import stat
import time
from pathlib import Path
from zipfile import ZipFile

import msgspec
import pytest
from textual import events

from dictation.audio.sources import Playback
from dictation.journal.store import Store
from dictation.protocol.events import Final, Partial, Paused, Resumed, Scored, Status, Suggestion
from scribe_live import LiveScorer
from tests.support import run
from tests.tui.screen.driving import operating
from tui.screen import palette
from tui.screen.keys import Keymap
from tui.toggle import toggle_socket

SCRIPT = (
    "The witness did not pay Rs. 500 to PW1 that day. She went home by the river road and stayed there "
    "until the evening, when her brother came back from the market. Then the police came to the house."
)


def scored(scorer, heard):
    score = scorer.commit(heard)
    return Scored(**msgspec.structs.asdict(score) | msgspec.structs.asdict(scorer.changes()))


async def test_a_deposition_is_dictated_corrected_scored_exported_and_resumed(server_url, sentence, tmp_path):
    async with operating(server_url, Playback(sentence), size=(80, 24)) as operator:
        app, buffer = operator.app, operator.app.buffer
        await operator.sees("● RECORDING")
        operator.press(*"Note: ")
        await operator.sees("ENDED")
        await operator.until(lambda: "school" in buffer.text.lower() and not app.state.lag)
        assert buffer.text.startswith("Note: ")
        await operator.sees("Estimated, with no")

        heard = buffer.text
        buffer.move_to(heard.index("teacher") + 7, heard.index("teacher"))
        app.post_message(events.Paste("clerk"))
        corrected = heard.replace("teacher", "clerk")
        await operator.has(corrected)
        operator.press("ctrl+z")
        await operator.has(heard)
        operator.press("ctrl+y", "escape", "f7")
        await operator.sees("From your corrections")
        assert "L lexical" in operator.screen
        assert app.scoreboard.score.errors["lexical"] >= 1

        operator.press("ctrl+s")
        await operator.sees("Export ─")
        operator.press(*str(tmp_path / "deposition.docx"), "enter")  # Over the name that is offered.
        await operator.sees("Exported")
        assert b"clerk" in ZipFile(tmp_path / "deposition.docx").read("word/document.xml")
        operator.press("escape", *" End", "ctrl+q")
        await operator.quit()
    ready = app.client.ready
    assert Path(ready.text_file).read_text("utf-8") == f"{corrected} End\n"
    async with operating(server_url, start={"resume": ready.id}) as operator:
        await operator.has(f"{corrected} End")
        await operator.sees("✓   1. Note: ")


async def test_typing_that_crosses_dictation_is_kept_and_quitting_flushes_the_last_words(
    server_url, sentence
):
    async with operating(server_url, Playback(sentence)) as operator:
        app, typed = operator.app, 0
        while not app.feed.ended:
            operator.press("ж")
            typed += 1
            await asyncio.sleep(0.05)
        await operator.quit()
    stored = Path(app.client.ready.text_file).read_text("utf-8")
    assert "ж" * typed in stored and stored.count("ж") == typed
    assert "teacher at the village school" in stored.lower()


async def test_undo_does_not_overtake_the_keys_around_it(server_url):
    async with operating(server_url) as operator:
        operator.app.post_message(events.Paste("one"))
        await operator.has("one")
        operator.press("!", "ctrl+z", *" three")
        await operator.has("one three")


async def test_editing_is_by_whole_graphemes(server_url):
    async with operating(server_url) as operator:
        operator.press(*"किताब അവന്\u200d", "home", "right", "delete", "end", "backspace")
        await operator.has("किब അവ")


async def test_stepping_selects_numbers_and_negations_for_typing_over(server_url):
    async with operating(server_url) as operator:
        operator.app.post_message(events.Paste("He did not pay Rs. 500 today."))
        operator.press("tab")
        await operator.sees("A negation")
        operator.press("tab", *"Rs. 900", "shift+tab", "shift+tab", *"then")
        await operator.has("He did then pay Rs. 900 today.")


async def test_lines_are_walked_and_clicked_in_a_long_text(server_url):
    async with operating(server_url, size=(80, 24)) as operator:
        buffer = operator.app.buffer
        operator.app.post_message(events.Paste("".join(f"line {number}\n" for number in range(300))))
        await operator.sees("line 299")
        operator.press("ctrl+home", "pagedown", "down", "end", "up", "x")
        await operator.sees("line 18x")
        assert "more below" in operator.screen
        x, y = operator.app.transcript.content_region.offset
        operator.app.post_message(events.MouseDown(None, x + 9, y + 1, 0, 0, 1, False, False, False))
        await operator.until(lambda: buffer.cursor == buffer.text.index("\n", buffer.top) + 3, 10)
        operator.press("escape")
        await operator.sees("line 299")


async def test_an_export_asks_before_it_replaces_a_file(server_url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with operating(server_url) as operator:
        target = tmp_path / f"dictation-{operator.app.client.ready.id}.docx"
        target.write_text("mine")
        operator.press(*"Text", "ctrl+s", "enter")
        await operator.sees("Replace the file?")
        assert target.read_text() == "mine"
        operator.press(*"yes", "enter")
        await operator.sees("Exported")
        assert b"Text" in ZipFile(target).read("word/document.xml")


async def test_terms_are_added_and_an_offered_one_accepted(server_url):
    async with operating(server_url) as operator:
        operator.press("f2", *"Sreelatha = shree lata", "enter")
        await operator.sees("“Sreelatha” is in")
        operator.app.show_notice("")
        operator.app.handle(Suggestion("Kuriakose", ("curia cause",)))
        await operator.sees("You corrected “Kuriakose” twice")
        operator.press("f2", "enter")
        await operator.sees("“Kuriakose” is in")
    terms = Store().folder(operator.app.client.ready.id).details().terms
    assert terms == {"Sreelatha": ("shree lata",), "Kuriakose": ()}


@pytest.mark.parametrize("size", [(80, 24), (120, 40)])
async def test_the_script_shows_errors_by_letter_and_skips_apart(server_url, size):
    async with operating(server_url, size=size, script=SCRIPT) as operator:
        scorer = LiveScorer(SCRIPT, "en")
        operator.app.handle(scored(scorer, "The witness did pay Rs. 900 to PW1 that day. She went home by"))
        await operator.sees("Critical errors: 2")
        for expected in (
            "L lost",
            "N Rs. 900",
            "L lexical",
            "E entity",
            "To correct",
            "To type",
            "▶",
            "F1 Help",
        ):
            assert expected in operator.screen
        operator.app.handle(scored(scorer, "Then the police came to the house."))
        await operator.sees("» skipped")
        assert "Not counted" in operator.screen


async def test_a_critical_error_that_the_next_words_mend_is_taken_back(server_url):
    async with operating(server_url, script=SCRIPT) as operator:
        scorer = LiveScorer(SCRIPT, "en")
        operator.app.handle(scored(scorer, "The witness did not pay Rs. 5 to PW1 that day"))
        await operator.sees("Critical errors: 1")
        scorer.retract(len(" 5 to PW1 that day"))
        operator.app.handle(scored(scorer, " 500 to PW1 that day"))
        await operator.sees("Critical errors: 0")


async def test_drafts_are_dimmed_and_only_changed_rows_are_drawn_again(server_url):
    async with operating(server_url) as operator:
        app = operator.app
        app.handle(Final("First line.\nThe witness"))
        await operator.sees("The witness")
        regions, refresh = [], app.transcript.refresh
        app.transcript.refresh = lambda *changed: regions.extend(changed) or refresh(*changed)
        app.handle(Partial(" said so"))
        assert [region.y for region in regions] == [1]
        assert ("said so", palette.PROVISIONAL) in app.transcript.rows[1]
        app.handle(Status(20, 9.5, True))
        await operator.sees("drafts are skipped")
        assert "lag 9.5 s" in operator.screen


async def test_text_is_never_markup_and_never_drives_the_terminal(server_url):
    odd = "[bold]a[/] [/x] \x1b[2J \x1b]0;t\x07 \x9b1m"
    async with operating(server_url, script=f"Say {odd}", start={"name": odd}) as operator:
        operator.app.handle(Final(odd))
        operator.app.handle(Partial(odd))
        operator.app.show_notice(odd)
        await operator.until(lambda: operator.screen.count("[bold]a[/] [/x]") == 5, 10)
        assert not set(operator.screen) & set("\x1b\x07\x9b")


async def test_a_remapped_pedal_and_toggle_pause_and_no_audio_is_then_kept(server_url, tmp_path, monkeypatch):
    monkeypatch.setenv("SCRIBE_LIVE_HOME", str(tmp_path / ("long" * 50)))
    with toggle_socket() as toggles:
        async with operating(server_url, keys=Keymap({"pause": "b"}), toggles=toggles) as operator:
            await operator.sees("B goes on")
            assert stat.S_IMODE(next(tmp_path.rglob("*.sock")).stat().st_mode) == 0o600
            opened = time.monotonic()
            assert (await asyncio.to_thread(run, "toggle")).stdout == "Recording\n"
            await asyncio.sleep(0.5)
            operator.press("f1", "b")
            await operator.until(lambda: operator.app.feed.paused)
            on_record = time.monotonic() - opened
            await asyncio.sleep(2)
            operator.press("escape")
            await operator.quit()
    assert 0.3 < Store().summary(operator.app.client.ready.id).seconds < on_record
    assert "No dictation screen is open" in run("toggle").stderr


async def test_a_full_disk_stops_the_audio_until_there_is_room(server_url, sentence):
    async with operating(server_url, Playback(sentence)) as operator:
        await operator.until(lambda: operator.app.feed.level.steps)
        operator.app.handle(Paused("The disk is full."))
        await operator.sees("DISK FULL")
        assert not operator.app.feed.level.steps
        operator.app.handle(Resumed())
        await operator.until(lambda: operator.app.feed.level.steps)
