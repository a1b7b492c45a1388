"""Correcting, checking and coming back to a dictation on the page."""

from urllib.parse import parse_qs, urlsplit

import pytest
from msgspec.structs import replace
from playwright.async_api import expect

from dictation.journal.store import Store
from dictation.protocol import events
from server.client.client import open_dictation
from server.protocol.messages import Pause, Start, Stop
from tests.heard_twice import heard_twice
from tests.server.page.driving import (
    eventually,
    following,
    in_browser,
    press,
    select,
    shows,
    sign_in,
    stored_text,
)
from tests.stand_in import Copy, speak, text_until

pytestmark = in_browser

NOTE_HIGHLIGHTS = """() => {
  window.highlighted = new Set();
  const note = () => highlighted.add(document.querySelector(".playing")?.textContent);
  new MutationObserver(note).observe(marks, { childList: true, subtree: true });
  const { play } = Audio.prototype;
  Audio.prototype.play = function () {
    window.rate = this.playbackRate;
    return play.call(this);
  };
}"""


async def _finished(url, seconds=2, **fields):
    async with open_dictation(url, Start(**fields)) as client:
        await speak(client, 0, seconds)
        await client.send(Stop())
        await Copy().until(client, events.Done)
    return client.ready.id


async def _second_tab(page):
    """It has a copy of the first one's session storage, as a duplicated tab does."""
    async with page.expect_popup() as opening:
        await page.evaluate("void open('about:blank')")
    tab = await opening.value
    await tab.goto(page.url)
    await expect(tab.locator("#text")).not_to_have_value("")
    return tab


async def _save(page):
    await page.get_by_role("button", name="Save", exact=True).click()


async def test_undo_takes_back_a_whole_correction_and_leaves_the_caret_in_the_text(page, url):
    async with following(page, url, "He paid Rs. 50,000/- today"):
        await select(page, "today")
        await page.keyboard.type("later")
        await select(page, "50,000")
        await page.keyboard.type("60")
        await eventually(lambda: stored_text() == "He paid Rs. 60/- later")
        await page.locator("#text").dispatch_event("click")  # That asks for alternatives.
        await page.keyboard.type(",000", delay=20)
        await page.keyboard.press("Control+z")
        await eventually(lambda: stored_text() == "He paid Rs. 50,000/- later")
        await page.reload()
        await shows(page, "Following")
        await press(page, "Undo")
        await expect(page.locator("#text")).to_have_value("He paid Rs. 50,000/- today")
        await page.keyboard.type(" at noon")
        await eventually(lambda: stored_text() == "He paid Rs. 50,000/- today at noon")


async def test_two_tabs_keep_their_own_undo_and_one_spelling_wins(page, url):
    async with following(page, url, "Rajan came late"):
        other = await _second_tab(page)
        for tab, old, new in ((page, "came", "went"), (other, "late", "home")):
            await select(tab, old)
            await tab.keyboard.type(new)
        await expect(page.locator("#text")).to_have_value("Rajan went home")
        await page.keyboard.press("Control+z")
        await expect(other.locator("#text")).to_have_value("Rajan came home")
        for tab, new in ((page, "Rajen"), (other, "Raajan")):
            await select(tab, "Rajan")
            await tab.evaluate("text.dispatchEvent(new Event('compositionstart'))")
            await tab.keyboard.insert_text(new)
        for tab, spelling in ((page, "Rajen"), (other, "Raajan")):
            await tab.evaluate("text.dispatchEvent(new Event('compositionend'))")
            await eventually(lambda spelling=spelling: stored_text().split()[0] == spelling)
        await expect(page.locator("#text")).to_have_value("Raajan came home")


async def test_marks_are_stepped_through_and_only_checked_words_stay_checked(page, url):
    async with following(page, url, "😀 He did not pay Rs. 500 and was acquitted there"):
        await expect(page.locator("#marks .negation")).to_have_text("not")
        await page.keyboard.press("Control+Home")
        for key, wanted in (("F2", "not"), ("F2", "Rs. 500"), ("F2", "acquitted"), ("Shift+F2", "Rs. 500")):
            await page.keyboard.press(key)
            await page.wait_for_function(
                "wanted => text.value.slice(text.selectionStart, text.selectionEnd) === wanted", arg=wanted
            )
        await page.keyboard.press("Control+End")
        await page.keyboard.press("F7")
        await expect(page.locator("#marks .checked").last).to_contain_text("there")
        await select(page, "pay")
        await page.keyboard.type("never see")
        await expect(page.locator("#marks .negation")).to_have_text(["not", "never"])
        await select(page, " there")
        await page.keyboard.press("Shift+F7")
        for _ in range(2):
            await page.wait_for_function(
                """wanted => [...marks.querySelectorAll(".checked")]
                  .map((each) => each.textContent).join("").split(/ +/).join(" ") === wanted""",
                arg="😀 He did not Rs. 500 and was acquitted",
            )
            await page.reload()
            await shows(page, "Following")


async def test_a_finished_dictation_is_read_back_renamed_and_deleted(page, url):
    identity = await _finished(url, script="Zubak Zubal Zubam")
    await sign_in(page, url)
    await press(page, "Read")
    await shows(page, "Finished")
    assert page.url.endswith(f"dictation={identity}")
    await expect(page.locator("#prompt")).to_contain_text("Zubam")
    await page.evaluate(NOTE_HIGHLIGHTS)
    await page.locator("#speed").select_option("0.75")
    await page.keyboard.press("Shift+F4")
    await page.wait_for_function("() => highlighted.has('Zubal') && !document.querySelector('.playing')")
    assert await page.evaluate("rate") == 0.75

    await press(page, "Rename")
    await page.locator("#new-name").fill("PW2")
    await page.locator("#new-heading").fill("In the High Court")
    await _save(page)
    await expect(page.locator("#title")).to_have_text("PW2")
    assert Store().folder(identity).details().heading == "In the High Court"
    await page.go_back()
    await expect(page.locator("#stored")).to_contain_text("PW2")
    await page.go_forward()
    page.once("dialog", lambda question: question.accept())
    await press(page, "Delete")
    await expect(page.locator("#none-stored")).to_be_visible()
    assert not Store().has(identity)


async def test_resume_takes_the_form_and_keeps_the_stored_script_and_a_reload_goes_on(page, url):
    identity = await _finished(url, script="Zubak Zubal Zubam")
    await sign_in(page, url)
    await page.keyboard.type("PW3")
    for summary in await page.locator("summary").all():
        await summary.click()
    for field, value in {
        "heading": "Court",
        "terms": "Sreelatha = shree lata, sri lata",
        "script": "x",
    }.items():
        await page.locator(f"#{field}").fill(value)
    await press(page, "Resume")
    await expect(page.locator("#vector")).to_contain_text("lexical")
    await press(page, "Names")
    await page.locator("#new-terms").fill("Rajan")
    await _save(page)
    folder = Store().folder(identity)
    await eventually(lambda: folder.details().terms == {"Sreelatha": ("shree lata", "sri lata"), "Rajan": ()})
    details = folder.details()
    assert (details.name, details.heading, details.script) == ("PW3", "Court", "Zubak Zubal Zubam")
    await press(page, "Rename")
    await page.locator("#new-name").fill("PW4")
    await _save(page)
    await expect(page.locator("#title")).to_have_text("PW4")

    follower = await _second_tab(page)
    await page.reload()
    await shows(page, "Not recording")
    await expect(page.locator("#title")).to_have_text("PW4")
    await expect(page.locator("#text")).to_have_value(text_until(2))
    await page.keyboard.type(" again")
    await expect(follower.locator("#text")).to_have_value(text_until(2) + " again")
    await shows(follower, "Following")


async def test_an_interrupted_dictation_is_only_read_until_it_is_resumed(page, url):
    folder = Store().folder(await _finished(url))
    folder.rewrite(replace(folder.details(), speakers={"a-lost-client": "lost"}))
    await sign_in(page, url)
    await press(page, "Read")
    await shows(page, "Interrupted")
    await expect(page.locator("#text")).not_to_be_editable()
    await press(page, "Resume")
    await shows(page, "Not recording")
    await page.keyboard.type(".")
    await eventually(lambda: stored_text() == text_until(2) + ".")


async def test_an_alternative_is_one_key_and_the_estimate_is_shown_on_a_small_screen(page, url):
    await page.set_viewport_size({"width": 1024, "height": 600})
    async with following(page, url, "He came.") as (client, _):
        await speak(client, 0, 2)
        await client.send(Pause())
        await expect(page.locator("#estimate")).to_contain_text("To correct: about")
        await expect(page.locator("#text")).to_have_value("He came. Zubak Zubal")
        await select(page, "Zubak")
        await page.keyboard.insert_text("Zubaal")
        await expect(page.locator("#marks .doubtful")).to_have_text("Zubal")
        await page.keyboard.press("F2")
        await expect(page.locator("#choices button").first).to_contain_text("Zubaal")
        for part in ("#choices", "#export", "#next-kind"):
            await expect(page.locator(part)).to_be_in_viewport(ratio=1)
        assert (await page.locator("#scroller").bounding_box())["height"] > 300
        await page.keyboard.press("Alt+1")
        await eventually(lambda: stored_text().endswith("Zubaal Zubaal"))
        await page.keyboard.press("Control+z")
        await expect(page.locator("#text")).to_have_value("He came. Zubaal Zubal")
        await select(page, "Zub")
        await page.keyboard.press("Control+h")
        await page.locator("#replacement").fill("Su")
        await page.keyboard.press("Enter")
        await expect(page.locator("#choices")).to_contain_text("Skip")
        await page.keyboard.press("Alt+2")
        await page.keyboard.press("Alt+1")
        await eventually(lambda: stored_text().endswith("Zubaal Sual"))


async def test_with_no_microphone_neighbouring_doubts_are_one_stop_and_the_end_is_told(page, url):
    heard_twice()
    await page.add_init_script(
        "navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException('', 'NotFoundError'))"
    )
    await sign_in(page, url)
    await press(page, "Read")
    await shows(page, "Finished")
    await page.keyboard.type("x")
    await expect(page.locator("#notice")).to_contain_text("Press Resume")
    await press(page, "Resume")
    await shows(page, "Microphone closed")
    await expect(page.locator("#microphone-alert")).to_be_empty()

    await page.keyboard.press("F2")
    await expect(page.locator("#choices span")).to_have_text(
        ["liver → river", "liver → silver", "the liver → a silver"]
    )
    assert await page.evaluate("text.value.slice(text.selectionStart, text.selectionEnd)") == "liver rode"
    async with page.expect_request("**/audio?*") as fetching:
        await page.keyboard.press("F4")
    span = parse_qs(urlsplit((await fetching.value).url).query)
    assert [float(span[edge][0]) for edge in ("start", "end")] == pytest.approx([0.15, 2.25])  # "took … town"

    await page.keyboard.press("F2")
    await expect(page.locator("#notice")).to_contain_text("Nothing more to check")
    for key in ("F2", "Alt+3"):  # Before the alternatives have come.
        await page.keyboard.press(key)
    await eventually(lambda: stored_text() == "He took a silver rode to town that day.")
    await page.keyboard.press("F8")
    await expect(page.locator("#microphone-alert")).to_contain_text("There is no microphone")


async def test_replace_ignores_capitals_and_keeps_a_letter_with_its_vowel_sign(page, url):
    async with following(page, url, "രാമു (Ram) രാമ (ram)"):
        for wanted, new, presses in (("രാമ", "രാജ", 1), ("(RAM)", "(Raj)", 2)):
            await page.keyboard.press("Control+h")
            await page.locator("#wanted").fill(wanted)
            await page.locator("#replacement").fill(new)
            await page.keyboard.press("Enter")
            await expect(page.locator("#choices")).to_contain_text("Skip")
            for _ in range(presses):
                await page.keyboard.press("Alt+1")
            await expect(page.locator("#choices")).to_have_text("That was the last place.")
        await eventually(lambda: stored_text() == "രാമു (Raj) രാജ (Raj)")
