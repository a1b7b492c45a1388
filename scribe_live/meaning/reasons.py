"""The wording of the reasons that a judge gives for its verdicts."""

from scribe_live.meaning.verdict import Difference, Metric, Recount

_QUOTED = 3
_LONGEST_QUOTE = 60


def quoted(text: str) -> str:
    return f"“{text[:_LONGEST_QUOTE]}{'…' * (len(text) > _LONGEST_QUOTE)}”"


def change(said: str, heard: str) -> str:
    if said and heard:
        return f"{quoted(said)} became {quoted(heard)}"
    return f"{quoted(said)} was dropped" if said else f"{quoted(heard)} was added"


def first_few(items: list[str]) -> str:
    return "; ".join(items[:_QUOTED]) + (f"; and {len(items) - _QUOTED} more" if len(items) > _QUOTED else "")


def rate_reasons(counts: Recount, differences: list[Difference]) -> dict[Metric, str]:
    details = ""
    for label, forgiven in (("Counted", False), ("Forgiven", True)):
        items = [
            f"{change(each.reference, each.hypothesis)} ({each.reason.rstrip('.')})"
            for each in differences
            if each.forgiven == forgiven
        ]
        details += f" {label}: {first_few(items)}." if items else ""
    capped = " The count is capped at the reference's length." * (counts.word_errors == counts.words)
    return {
        "judged_wer": f"{counts.word_errors} of {counts.words} words are wrong.{details}{capped}",
        "judged_cer": f"{counts.character_errors} of {counts.characters} characters are wrong.{details}",
    }
