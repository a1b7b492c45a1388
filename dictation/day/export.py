"""A day's papers as one file, or as one file for each case."""

from collections.abc import Callable
from pathlib import Path

from dictation.day.day import Day
from dictation.document.gaps import BLANK
from dictation.export import Transcript, check_target, write_together
from dictation.export.unchecked import unchecked_in
from dictation.journal.journal import Folder
from dictation.journal.store import Store
from dictation.protocol.fields import Fields
from scribe_live.errors import ScribeError

Files = dict[Path, list[Transcript]]


def files_for(
    day: Day, path: Path, *, each: bool, read: Callable[[Folder], Transcript] = Transcript.of
) -> Files:
    """With `each`, `orders.pdf` stands for a folder `orders` of PDFs. Empty dictations are left out."""
    check_target(path, overwrite=True)
    store = Store()
    files: Files = {}
    for place, case in enumerate(day.cases, 1):
        ids = filter(store.has, filter(None, [case.order, *case.others.values()]))
        if papers := [paper for paper in (read(store.folder(one)) for one in ids) if paper.text.strip()]:
            # The place keeps the files in the list's order, and two listings of one case apart.
            name = f"{place:03} {Fields().file_stem(case.listed.number, papers[0].id)}{path.suffix}"
            files.setdefault(path.with_suffix("") / name if each else path, []).extend(papers)
    if not files:
        raise ScribeError(f"Nothing dictated for the list of {day.date:%d.%m.%Y} is kept on this machine.")
    return files


def write_files(files: Files, *, each: bool, overwrite: bool, template: Path | None = None) -> None:
    for path in files:  # All are checked first, so that a refusal leaves no half-written day.
        check_target(path, overwrite=overwrite)
    for path, papers in files.items():
        if each:
            path.parent.mkdir(exist_ok=True)
        write_together(papers, path, overwrite=overwrite, template=template)


def warnings_about(files: Files) -> list[str]:
    """Each paper's case with what is left to check in it. Gaps and blanks come first, as they will print."""
    papers = [paper for papers in files.values() for paper in papers]
    papers.sort(key=lambda paper: not (paper.gaps or BLANK.search(paper.text)))
    return [f"{paper.details.fields.case}: {left}" for paper in papers if (left := unchecked_in(paper))]
