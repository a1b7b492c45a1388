"""`scribe-live demo`."""

from tui import options

_NOTE = "This demo's voice is synthetic. The model, the server and the score are the real ones."


def demo(model: options.Model = None) -> None:
    """Dictate a bundled, synthetic recording against its script. It needs no microphone."""
    from dictation.demo import RECORDING, SCRIPT
    from dictation.sources import Playback
    from tui.screen.app import Setup
    from tui.screen.running import has_terminal, run_dictation

    print(_NOTE, flush=True)
    source = Playback(RECORDING, paced=has_terminal())
    start = options.start_message(
        "en", SCRIPT, None, source.sample_rate, options.Case(name="Demo, synthetic voice")
    )
    run_dictation(start, Setup(source=source, note=_NOTE), None, model)
