"""The screen's colours, as Rich styles. Nothing is told by colour alone."""

from textual.theme import Theme

from scribe_live import Category

Fragment = tuple[str, str]
"""Text and its style. The text is never read as markup."""

TEXT, QUIET, FAINT = "#e4e7ec", "#98a2b3", "#475467"
ACCENT, GOOD, WARNING, BAD = "#7cb8ff", "#6fd69a", "#f7c35c", "#ff8080"
PAPER, BAR = "#11151c", "#1d2430"

CATEGORY: dict[Category, str] = {
    "lexical": BAD,
    "punctuation": "#6fd3e0",
    "numeral": WARNING,
    "entity": "#d6a2ff",
}

PROVISIONAL = "italic #7a8699"
DOUBTFUL = "#ffb38a"
GAP = f"bold {TEXT} on #7a2e2e"
UNSAVED = ACCENT
CURSOR = f"{PAPER} on {TEXT}"
SELECTED = "on #2f5286"

THEME = Theme(
    name="scribe-live",
    primary=ACCENT,
    foreground=TEXT,
    background=PAPER,
    surface=PAPER,
    panel=BAR,
    variables={"quiet": QUIET, "faint": FAINT},
)
