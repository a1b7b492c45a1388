"""The page, as an operator uses it."""

import re
import socket

import docx
import pytest
from playwright.async_api import expect

from dictation.protocol import events
from dictation.protocol.operations import Correct
from server.client.client import open_dictation
from server.protocol.messages import Pause, Start, Stop
from tests.scripted import turn_into_gap
from tests.server.page.driving import (
    ELSEWHERE,
    downloaded,
    eventually,
    following,
    in_browser,
    press,
    shows,
    sign_in,
    stored_text,
    web,
)
from tests.server.proxy import proxied
from tests.stand_in import Copy, speak, spoken, text_until
from tests.support import TOKEN

pytestmark = in_browser

MARKUP = '<img src=x onerror="document.title=1">'
# F9 goes down after the middle of the first word, and up before the middle of the second. It is timed by the
# blocks of 50 ms that reach the level meter, so a slow machine changes nothing.
PRESS_LATE = """() => void (window.pressed = new Promise((done) => {
  let blocks = 0;
  const set = (value) => {
    if (value > 0.6 || blocks) blocks++;
    const type = { 6: "keydown", 15: "keyup" }[blocks];
    if (type) done(dispatchEvent(new KeyboardEvent(type, { code: "F9" })));
  };
  Object.defineProperty(level, "value", { set });
}))"""
NOTE_PLAYBACK = """() => void (window.played = new Promise((done) => {
  const { play } = Audio.prototype;
  Audio.prototype.play = function () {
    return play.call(this).then(() => done(this.duration));
  };
}))"""


@pytest.fixture
def deaf():
    """A port of ours at which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held


async def _say(client, start, end):
    await speak(client, start, end)
    await client.send(Pause())


async def _caret(page, start, end=None):
    await page.locator("#text").evaluate(
        "(field, span) => field.setSelectionRange(...span)", [start, end or start]
    )


async def test_a_script_read_to_the_real_model_is_scored_and_exported(page, server_url, tmp_path):
    (script := tmp_path / "script.txt").write_text(f"𑀅 PW1 is not a teacher at the village school. {MARKUP}")
    await sign_in(page, server_url)
    await page.keyboard.type("Chief of PW1")
    await page.get_by_text("Read a script aloud").click()
    await page.locator("#script-file").set_input_files(script)
    await press(page, "Start")
    await page.locator("#latch").click()
    await expect(page.locator("#marks")).to_contain_text("village", ignore_case=True)
    await press(page, "Finish")
    await shows(page, "Finished")

    await expect(page.locator("#text")).to_have_value(re.compile("is a teacher at the"))
    await expect(page.locator("#prompt .error", has_text="not")).to_have_text("not")
    await expect(page.locator("#prompt")).to_contain_text("onerror")
    assert await page.locator("img").count() == 0
    await expect(page.locator("#critical")).to_contain_text("negation")
    await expect(page.locator("#vector .lexical")).to_contain_text(re.compile(r"[1-9]\d*\.\d%"))
    await expect(page.locator("#cost")).to_contain_text(re.compile(r"To correct: [1-9]"))
    await page.locator("#format").select_option("docx")
    name, file = await downloaded(page, "Export")
    assert name == "Chief of PW1.docx"
    assert any(stored_text() in paragraph.text for paragraph in docx.Document(file).paragraphs)


async def test_a_late_press_clips_no_word_and_a_cut_loses_none(page, url, deaf):
    async with proxied(url) as proxy:
        await sign_in(page, proxy.url)
        await page.evaluate(PRESS_LATE)
        await page.keyboard.press("Enter")
        await page.evaluate("pressed")
        proxy.target = f"ws://127.0.0.1:{deaf.getsockname()[1]}"
        proxy.cut_all()
        await expect(page.locator("#trouble")).to_contain_text("out of reach")
        await shows(page, "Connecting again…")
        await page.keyboard.press("Control+Home")
        await page.keyboard.type("Q. ")
        assert (await downloaded(page, "Save this text"))[1].read_text().startswith("Q. ")
        proxy.target = url
        await expect(page.locator("#trouble")).to_be_hidden()
        await press(page, "Finish")
        await shows(page, "Finished")
    assert stored_text().split() == ["Q.", *text_until(2).split()]


async def test_words_that_arrive_never_break_a_composition(page, url):
    async with following(page, url, "😀 സാക്ഷി\r", language="ml") as (client, copy):
        field, keyboard = page.locator("#text"), await page.context.new_cdp_session(page)

        async def compose(text):
            places = dict.fromkeys(("selectionStart", "selectionEnd"), len(text))
            await keyboard.send("Input.imeSetComposition", {"text": text, **places})

        await _caret(page, 3)
        await compose("പ്")  # It forms a conjunct with the next word's first letter, which must survive.
        await _say(client, 0, 2)
        await expect(page.locator(".provisional")).to_contain_text("Zubal")
        await compose("പ്രത")
        assert "Zubak" not in await field.input_value()
        await keyboard.send("Input.insertText", {"text": "പ്രതി"})
        await page.keyboard.type(" ")
        await expect(field).to_have_value(re.compile("^😀 പ്രതി സാക്ഷി␍ ?Zubak Zubal$"))
        text = await field.input_value()
        await expect(page.locator("#marks .unsaved")).to_have_count(0)
        await client.send(Stop())
        assert (await copy.until(client, events.Done)).text == text.replace("␍", "\r") + "."


async def test_typing_undo_and_checking_while_another_dictates(page, url):
    async with following(page, url, "𑀅 He did pay.") as (client, copy):
        field = page.locator("#text")
        await _caret(page, 9)
        await page.keyboard.type(" no")
        await _say(client, 0, 2)
        await expect(field).to_have_value(re.compile("Zubal"))
        await page.keyboard.type("t")
        await page.keyboard.press("F7")
        await expect(page.locator("#marks .checked")).to_have_text(["𑀅 He did ", "not"])
        await expect(page.locator("#scoreboard")).to_contain_text("Critical errors, last check")

        await page.keyboard.press("Control+a")
        await page.keyboard.press("Delete")
        await page.keyboard.press("Control+z")
        await expect(field).to_have_value("𑀅 He did not pay. Zubak Zubal")
        await page.keyboard.press("Control+y")
        await expect(field).to_have_value("")
        await client.send(Stop())
        assert (await copy.until(client, events.Done)).text == ""


async def test_the_caret_waits_while_one_types_and_then_catches_up(page, url):
    async with following(page, url, "One") as (client, _):
        await page.evaluate("window.now = performance.now(); performance.now = () => now; null")
        field = page.locator("#text")
        await page.keyboard.type(",")
        await _say(client, 0, 1.3)
        await expect(field).to_have_value("One, Zubak")
        await page.keyboard.press("Backspace")
        await page.evaluate("now += 6000")
        await _say(client, 1.3, 2)
        await expect(field).to_have_value("One Zubak Zubal")
        await page.keyboard.type(".")
        await expect(field).to_have_value("One Zubak Zubal.")


async def test_typing_outlasts_the_end_of_the_dictation(page, url):
    async with following(page, url, "First.") as (client, copy):
        await page.keyboard.press("End")
        await (await page.context.new_cdp_session(page)).send(
            "Input.imeSetComposition", {"text": " Last.", "selectionStart": 6, "selectionEnd": 6}
        )
        await client.send(Stop())
        await copy.until(client, events.Done)
        await expect(page.locator("#trouble")).to_contain_text("not saved")
        await press(page, "Resume")
        await eventually(lambda: stored_text() == "First. Last.")
        await press(page, "Finish")
        await shows(page, "Finished")


@pytest.mark.parametrize(
    ("language", "words", "font"),
    [("ml", "സാക്ഷി പ്രതിയെ കണ്ടില്ല. ", "Malayalam"), ("hi", "साक्षी ने अभियुक्त को नहीं देखा। ", "Devanagari")],
    ids=["ml", "hi"],
)
async def test_indic_text_is_shaped_and_its_marks_stay_under_it(page, url, language, words, font):
    await page.set_viewport_size({"width": 400, "height": 700})
    async with following(page, url, words * 60, language=language):
        await expect(page.locator("#marks")).to_contain_text(words * 60)
        assert await page.locator("#text").evaluate(f"field => field.matches(':lang({language})')")
        heights = await page.evaluate(
            """() => {
              text.style.height = 0;
              const bottom = marks.offsetTop + marks.offsetHeight;
              return [text.scrollHeight, bottom, document.documentElement.scrollWidth];
            }"""
        )
        assert heights[0] == pytest.approx(heights[1], abs=2) and heights[2] == 400
        session = await page.context.new_cdp_session(page)
        root = (await session.send("DOM.getDocument"))["root"]["nodeId"]
        await session.send("CSS.enable")
        line = await session.send("DOM.querySelector", {"nodeId": root, "selector": "#marks .line"})
        used = [
            each["familyName"] for each in (await session.send("CSS.getPlatformFontsForNode", line))["fonts"]
        ]
        assert f"Noto Serif {font}" in used


async def test_a_stored_dictation_is_resumed_and_its_name_and_text_stay_text(page, url):
    async with open_dictation(url, Start(name=MARKUP, mode="verbatim")) as client:
        await client.send(Correct(revision=0, start=0, end=0, text=MARKUP))
        await client.send(Stop())
        await Copy().until(client, events.Done)
    await sign_in(page, url)
    await expect(page.locator("#stored")).to_contain_text(MARKUP)
    await press(page, "Resume")
    for place in ("#title", "#marks"):
        await expect(page.locator(place)).to_have_text(MARKUP)
    await expect(page.locator("#facts")).to_contain_text("English · Word for word")
    assert await page.locator("img").count() == 0

    await page.locator("#hold").focus()
    await page.keyboard.down("Space")
    await shows(page, "Recording")
    await page.keyboard.up("Space")
    await shows(page, "Not recording")
    await press(page, "Finish")
    await press(page, "All dictations")
    await expect(page.locator("#stored li")).to_have_count(1)


async def test_a_refused_microphone_is_explained(page, url):
    await page.context.clear_permissions()
    await page.context.grant_permissions([])
    await sign_in(page, url)
    await press(page, "Start")
    await expect(page.locator("#microphone-alert")).to_contain_text("Allow it")
    await press(page, "Finish")
    await shows(page, "Finished")


async def test_signing_in_and_out(page, url):
    await page.goto(f"{web(url)}/?token={TOKEN}")
    await expect(page.locator("#name")).to_be_focused()
    assert page.url == web(url) + "/"
    await press(page, "Sign out")
    await page.get_by_label("Token").fill("wrong")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("alert")).to_contain_text("wrong")


async def test_off_loopback_it_asks_for_tls(page, url):
    await sign_in(page, url.replace("127.0.0.1", ELSEWHERE))
    await expect(page.locator("#home-alert")).to_contain_text("--tls-cert")
    await press(page, "Start")
    await expect(page.locator("#microphone-alert")).to_contain_text("https://")
    await press(page, "Finish")
    await shows(page, "Finished")


async def test_a_gap_is_found_played_warned_of_and_filled_in(page, url, monkeypatch):
    turn_into_gap(monkeypatch, word := spoken()[3].text.strip())
    async with following(page, url, "Witness:") as (client, copy):
        await speak(client, 0, 5.2)
        await client.send(Pause())
        note = (await copy.until(client, events.Gap)).note
        await expect(page.locator("#text")).to_have_value("Witness: " + text_until(5.2).replace(word, note))
        await expect(page.locator("#marks .gap")).to_have_text(note)
        await downloaded(page, "Export")
        await expect(page.locator("#notice")).to_contain_text(f"1 gap, where speech gave no words: {note}")
        await page.evaluate(NOTE_PLAYBACK)
        await page.keyboard.press("F2")
        await page.wait_for_function("() => text.selectionStart < text.selectionEnd")
        await page.keyboard.press("F4")
        assert await page.evaluate("played") == pytest.approx(0.7, abs=0.1)
        await page.keyboard.type(word)
        await eventually(lambda: stored_text() == "Witness: " + text_until(5.2))
        await expect(page.locator("#marks .gap")).to_have_count(0)


async def test_the_margin_has_the_printed_numbers_and_the_export_is_named_after_the_case(page, url):
    async with following(page, url, "Facts\n\nHe came.\n\nHe left.") as (client, _):
        margins = page.locator("#marks .line[data-margin]:not([data-margin=''])")
        await expect(margins.last).to_have_attribute("data-margin", "3.")
        await _caret(page, 2)
        await page.keyboard.press("F6")
        await expect(margins.first).to_have_attribute("data-margin", "heading")
        await expect(margins.last).to_have_attribute("data-margin", "2.")
        await page.keyboard.press("F3")
        await page.locator("[name=paper]").select_option("judgment")
        await page.locator("[name=case]").fill("O.S. 5/2020")
        await page.get_by_role("button", name="Save", exact=True).click()
        page.once("dialog", lambda question: question.accept())
        await press(page, "Lock")
        await expect(page.locator("#lock")).to_have_text("Locked")
        await speak(client, 0, 2)
        await expect(page.locator("#marks")).to_contain_text(text_until(1).split()[0])
        await page.locator("#format").select_option("docx")
        name, file = await downloaded(page, "Export")
        await expect(page.locator("#notice")).to_contain_text("fields are empty: court")
    assert name == "O.S. 5-2020 judgment.docx"
    assert text_until(2).split()[-1] in " ".join(each.text for each in docx.Document(file).paragraphs)
