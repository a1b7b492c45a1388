"""Read a cause list from the spreadsheet that a court's case system exports, or that a clerk types."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

import msgspec
import regex

from scribe_live.errors import ScribeError
from scribe_live.files.tables import sniff, table_text
from scribe_live.language.normalise import text_key

MOST_CASES = 5000
_LONGEST_NUMBER, _LONGEST_CELL = 150, 3000

# A heading is compared without its case, spaces and marks. The first kind that fits is its kind.
_COLUMNS = {
    "advocates": r".*(advocate|counsel|pleader|lawyer|अधिवक्ता|वकील|അഭിഭാഷക|വക്കീ|ವಕೀಲ).*|.*advs?(name)?",
    "item": r"(s|sl|sr|serial|item|list)(no|number)|item|serial|sl|sr|sn|क्र(म|मांक)?(सं(ख्या)?)?"
    r"|ക്രമ(നമ്പർ|നം)|ಕ್ರ(ಮ)?ಸಂ(ಖ್ಯೆ)?",
    "type": r"(case)?type(ofcase)?",
    "year": r"(case|reg)?year",
    "number": r"(case|suit|matter)s?(type)?(and)?((no|nos|num|number|details)(and)?(year)?)?"
    r"|reg(istration)?(no|number)|(वाद|प्रकरण|केस|मुकदमा)(सं(ख्या)?|क्रमांक|नं(बर)?)"
    r"|കേസ്(നമ്പർ|നം)?|ಪ್ರಕರಣದ?(ಸಂ(ಖ್ಯೆ)?)?",
    "parties": r"(names?of(the)?)?part(y|ys|ies)(names?|details)?|(case|cause)?title|casename"
    r"|.*(petitioner|plaintiff|appellant|complainant).*(respondent|defendant|accused).*"
    r"|.*(पक्षकार|കക്ഷി|ಪಕ್ಷಕಾರ|ಪಕ್ಷಗಾರ).*",
    "second": r".*(respondent|defendant|accused|oppositeparty|प्रतिवादी|अभियुक्त|प्रत्यर्थी|പ്രതി|ಪ್ರತಿವಾದಿ|ಆರೋಪಿ).*",
    "first": r".*(petitioner|plaintiff|appellant|complainant|applicant|वादी|याचिकाकर्ता|വാദി|ഹർജിക്കാര|ವಾದಿ"
    r"|ಅರ್ಜಿದಾರ).*",
    "stage": r".*(stage|purpose|(posted|listed|fixed)for|प्रयोजन|चरण|ഘട്ടം|ಹಂತ).*",
}
_KINDS = {kind: regex.compile(pattern) for kind, pattern in _COLUMNS.items()}

_VERSUS = regex.compile(r"(?:^|\s)(?:(?i:versus|vs\.?|v/s\.?|-vs?-)|v\.?|(?<=\n)V\.?(?=\n))(?:\s|$)")
_LONE_CAPITAL_V = regex.compile(r"(?<=\w\w) V\.? (?=\w\w)")
# What a spreadsheet makes of 12/2024 when it takes it for a date.
_AS_DATE = regex.compile(
    r"\d\d?[./-]\d\d?[./-]\d{4}|\d{4}-\d\d-\d\d.*|(\d\d?-)?(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)-\d+"
)
_NUMBER_AND_YEAR = regex.compile(r"(?<![\d./-])[\p{L}. ()/-]*\d+ ?(?:/|of) ?\d{4}\b")
_FOOTER = regex.compile(r"(?i)(grand )?total\b|page \d|printed\b|generated\b")


class Listed(msgspec.Struct, frozen=True, kw_only=True):
    """One case, as the list gives it."""

    item: str
    number: str
    parties: str = ""
    advocates: str = ""
    stage: str = ""


def _kind(heading: str) -> str | None:
    key = text_key(heading[:100])
    return next((kind for kind, pattern in _KINDS.items() if pattern.fullmatch(key)), None)


class _NumberHeadings:
    """The headings by which the header row is found."""

    def __contains__(self, heading: object) -> bool:
        return _kind(str(heading)) == "number"


def read_cause_list(path: Path) -> list[Listed]:
    cases: list[dict[str, str]] = []
    section = ""
    for line, row, cells in _rows(path):
        number, has_parties = row.get("number", ""), bool(row.keys() & {"parties", "first", "second"})
        if len(cells) == 1 and not has_parties and not (number and _NUMBER_AND_YEAR.match(number)):
            if "advocates" not in row and any(map(str.isalpha, cells[0])):
                section = cells[0]  # "For evidence", across the table. A footer heads no case.
                continue
        elif _FOOTER.match(cells[0]) and not _NUMBER_AND_YEAR.search(number):
            continue
        if number:
            _check_number(number, f"{path}, row {line}")
            cases.append({"item": str(len(cases) + 1), "stage": section} | row)
        elif has_parties and ("item" in row or not cases):
            raise ScribeError(f"{path}, row {line}, has parties but no case number. Fill it in.")
        elif cases and "item" not in row:  # More parties or advocates of the case above.
            cases[-1] |= {kind: f"{cases[-1].get(kind, '')}\n{text}" for kind, text in row.items()}
        if len(cases) > MOST_CASES:
            raise ScribeError(f"{path} has over {MOST_CASES} cases. Export one day's list.")
    if not cases:
        raise ScribeError(f"{path} has no cases under its header. Export the day's list again.")
    return list(map(_listed, cases))


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str], list[str]]]:
    """Each row's number, its text by kind of column, and all of its cells that are not empty."""
    text = table_text(path, _NumberHeadings())
    delimiter, above = sniff(text, _NumberHeadings())
    if above is None:
        raise ScribeError(
            f"{path} has no header row with a case number. Head its columns 'Case No.' and 'Parties'."
        )
    kinds: list[str | None] = []
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    if text.count('"') % 2:
        raise ScribeError(f"{path} has a double quote too many or too few. Open it, and close every quote.")
    try:
        for line, cells in enumerate(reader, 1):
            cells = [regex.sub(r"[^\S\n]+|[^\P{Cc}\n]", " ", cell).strip() for cell in cells]
            if line <= above or not any(cells):
                continue
            if not kinds or (any(cell in _NumberHeadings() for cell in cells) and sum(map(bool, cells)) > 1):
                kinds = list(map(_kind, cells))  # Each page or section may have its own header.
                continue
            if any(cells[len(kinds) :]) or max(map(len, cells)) > _LONGEST_CELL:
                raise ScribeError(
                    f"{path}, row {line}, does not fit under the header. "
                    f"Put double quotes around each cell that holds {delimiter!r}."
                )
            row: dict[str, str] = {}
            for kind, cell in zip(kinds, cells, strict=False):
                if kind and cell and (kind not in row or kind == "advocates"):
                    cell = regex.sub(r"^(\d+)\.0+$", r"\1", cell)  # Some programs write 199 as 199.0.
                    row[kind] = f"{row.get(kind, '')}\n{cell}".strip()
            yield line, row, list(filter(None, cells))
    except csv.Error as error:
        raise ScribeError(f"{path} is no table ({error}). Save it as .xlsx or CSV again.") from None


def _check_number(number: str, where: str) -> None:
    if _AS_DATE.fullmatch(number):
        raise ScribeError(
            f"{where}: the case number is {number}, so the spreadsheet has taken it for a date. "
            "Format that column as text, and type the number again."
        )
    if len(number) > _LONGEST_NUMBER:
        raise ScribeError(f"{where}: the case number is over {_LONGEST_NUMBER} letters long. Shorten it.")


def _listed(row: dict[str, str]) -> Listed:
    number = " ".join(row["number"].split())
    if "year" in row and not regex.search(r"\d\D+\d{4}$", number):
        number += f"/{row['year'][:4]}"
    if "type" in row and number[0].isdigit():
        number = f"{_line(row['type'])[:40]} {number}"
    sides = [row[kind] for kind in ("first", "second") if kind in row] or _sides(row.get("parties", ""))
    return Listed(
        item=_line(row["item"]).rstrip(".)")[:10],
        number=number,
        parties=" v. ".join(filter(None, map(_line, sides))),
        advocates=_line(row.get("advocates", "")),
        stage=_line(row["stage"]),
    )


def _sides(parties: str) -> list[str]:
    """A capital V is more often an initial, so it parts the sides only where nothing else can."""
    sides = _VERSUS.split(parties, maxsplit=1)
    if len(sides) == 1 and len(by_capital := _LONE_CAPITAL_V.split(parties)) == 2:
        return by_capital
    return sides


def _line(text: str) -> str:
    return ", ".join(filter(None, (line.strip(" ,") for line in text.splitlines())))[:_LONGEST_CELL]
