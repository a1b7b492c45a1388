"""`scribe-live toggle`."""


def toggle() -> None:
    """Pause or resume the open dictation screen. Give it a desktop shortcut."""
    from tui.screen.remote import toggle_screen

    print(toggle_screen())
