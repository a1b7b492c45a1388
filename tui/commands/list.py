"""`scribe-live list`."""

from tui.scoring_options import AsJson, print_json


def list_dictations(as_json: AsJson = False) -> None:
    """List the stored dictations, newest first."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from dictation.record.store import Store

    summaries = Store().summaries()
    if as_json:
        print_json(summaries)
        return
    table = Table("Id", "Started", "Language", "Length", "Audio", "Name", box=None)
    for each in summaries:
        audio = "to transcribe" if each.untranscribed_seconds else "kept" if each.has_audio else "none"
        length = "{}:{:02}".format(*divmod(round(each.seconds), 60))
        table.add_row(
            each.id, f"{each.created:%d.%m.%Y %H:%M}", each.language, length, audio, Text(each.name)
        )
    Console().print(table if summaries else "No dictations are stored yet.")
