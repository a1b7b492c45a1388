"""What to tell the user with an export: everything in it that nobody has looked at yet."""

from dictation.document.gaps import BLANK, gap_warning
from dictation.export.transcript import Transcript
from scribe_live.language.registry import language_in_mixed_text
from scribe_live.numbers import is_negation

_NEEDED = {
    "deposition": ("court", "judge", "case", "witness"),
    "order": ("court", "judge", "case"),
    "judgment": ("court", "judge", "case", "parties"),
}


def unchecked_in(transcript: Transcript) -> str:
    """It is empty if there is nothing to tell."""
    fields = transcript.details.fields
    notes = [gap_warning([gap.note for gap in transcript.gaps]), _unreviewed(transcript)]
    if blanks := len(BLANK.findall(transcript.text)):
        notes.insert(0, f"Not filled in: {_counted(blanks, 'blank')}.")
    if missing := [name for name in _NEEDED.get(fields.paper, ()) if not getattr(fields, name).strip()]:
        notes.append(f"These fields are empty: {', '.join(missing)}.")
    if fields.paper == "judgment" and all(each.role != "appendix" for each in transcript.outline):
        notes.append("The appendix is drafted from the text, so check it.")
    return " ".join(filter(None, notes))


def _unreviewed(transcript: Transcript) -> str:
    """The operator's own typing needs no check."""
    language = transcript.language.partition("-")[0]
    runs = (run for run in transcript.runs if not (run.reviewed or run.corrected or run.gap))
    words = [run for run in runs if any(map(str.isalnum, run.text))]
    bare = (run.text.strip(" \n.,;:?!।") for run in words)
    counts = {
        "doubtful word": sum(run.doubtful for run in words),
        "number": sum(any(map(str.isdigit, run.text)) for run in words),
        "negation": sum(is_negation(word, language_in_mixed_text(word, language)) for word in bare),
    }
    among = ", ".join(_counted(count, name) for name, count in counts.items() if count)
    return f"Not checked yet: {_counted(len(words), 'word')}{among and f' ({among})'}." if words else ""


def _counted(count: int, name: str) -> str:
    return f"{count} {name}{'s' * (count != 1)}"
