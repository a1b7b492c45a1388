import asyncio
from zipfile import ZipFile

import pytest

from dictation.protocol.events import Final
from scribe_live import ScribeError
from server.client.client import open_dictation
from server.client.downloads import export_to
from server.protocol.messages import Pause, Start
from tests.stand_in import Copy, speak


async def test_a_remote_export_has_the_times_and_a_lost_server_leaves_the_text(
    killable_server, tmp_path, monkeypatch
):
    with killable_server() as (url, _):
        monkeypatch.setenv("SCRIBE_LIVE_HOME", str(tmp_path / "another machine"))
        async with open_dictation(url, Start()) as client:
            await speak(client, 0, 3.6)
            await client.send(Pause())
            final = await Copy().until(client, Final)
            assert "Not checked yet" in await asyncio.to_thread(
                export_to, client, "", tmp_path / "a.SRT", False
            )
    subtitles = (tmp_path / "a.SRT").read_text("utf-8")
    assert " --> " in subtitles and final.text.split()[0] in subtitles
    assert "server is lost" in export_to(client, "On the screen", tmp_path / "b.docx", False)
    assert b"On the screen" in ZipFile(tmp_path / "b.docx").read("word/document.xml")
    with pytest.raises(ScribeError, match="The times are on the server"):
        export_to(client, "On the screen", tmp_path / "b.srt", False)
