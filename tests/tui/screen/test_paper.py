import docx
from textual import events

from server.app import create_app
from server.runner import in_background
from tests.stand_in import StandInEngines, speak, text_until
from tests.support import TOKEN
from tests.tui.screen.driving import operating


async def _fill_in(operator, *answers):
    for answer in answers:
        await operator.until(lambda: operator.app.focused)
        field = operator.app.focused
        operator.press(*answer, "enter")
        await operator.until(lambda field=field: operator.app.focused is not field)


async def test_a_paper_is_shaped_locked_and_exported_with_its_last_words(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with in_background(create_app(StandInEngines(), TOKEN)) as url:
        async with operating(url, size=(80, 24)) as operator:
            operator.app.post_message(events.Paste("Facts\n\nHe came.\nQ. Why?\n\nHe left."))
            await operator.sees("3. He left.")
            operator.press("ctrl+home", "f6")
            await operator.sees("head Facts")
            await operator.sees("2. He left.")
            operator.press("f3")
            await operator.sees("This paper")
            await _fill_in(operator, "x", "", "", "S.C. 1/24", "", "PW1, Rao | Age: 42", "", "")
            await operator.sees("The paper must be")
            await _fill_in(operator, "d", *[""] * 7)
            await operator.sees("fields are saved")
            operator.press("f12", *"yes", "enter")
            await operator.sees("is locked")
            await speak(operator.app.client, 0, 2)
            operator.press("ctrl+s", "enter")
            await operator.sees("Exported to S.C. 1-24 PW1.docx. Not checked yet")
    paper = docx.Document(tmp_path / "S.C. 1-24 PW1.docx")
    styles = {each.text: each.style.name for each in paper.paragraphs}
    assert styles["Facts"] == "Paper Heading"
    assert f"He left. {text_until(2).strip()}" in styles
    assert [cell.text for cell in paper.tables[0].rows[1].cells] == ["Age:", "42"]
    assert text_until(2).strip() in paper.tables[1].rows[1].cells[3].text
