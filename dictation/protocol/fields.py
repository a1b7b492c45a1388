"""What a paper says about its case, apart from the dictated text. It is stored, and sent as JSON."""

from typing import Annotated, Literal

import msgspec
import regex

Paper = Literal["", "deposition", "order", "judgment"]
"""With none, the text is printed under its heading alone."""

_Line = Annotated[str, msgspec.Meta(max_length=300)]
_Lines = Annotated[str, msgspec.Meta(max_length=10_000)]


class Fields(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The fields of a paper. In those with several lines, a line may be `Label: value`."""

    paper: Paper = ""
    court: _Lines = ""
    judge: _Lines = ""
    """The name, and after a comma or on the next line the designation."""
    case: _Line = ""
    """Its number: S.C. No. 12/2024."""
    parties: _Lines = ""
    """`State v. Rajan`, or lines such as `Accused: Rajan`."""
    witness: _Lines = ""
    """`PW1, Suresh`, and then lines such as `Age: 42`."""
    date: _Line = ""
    """By default the day on which the dictation began."""
    next_date: _Line = ""
    """For a daily order. By default it is taken from the text."""

    def over(self, other: "Fields") -> "Fields":
        """These fields, with the empty ones taken from `other`."""
        return msgspec.structs.replace(other, **msgspec.to_builtins(self))

    def file_stem(self, name: str, dictation_id: str) -> str:
        """A name for the paper's file, such as `S.C. No. 12-2024 PW1`. With no case, the dictation's name."""
        if self.case:
            witness = regex.split(r"[,\n]", self.witness.strip())[0]
            name = f"{self.case} {witness or self.paper}"
        name = " ".join(regex.sub(r'[\p{Cc}<>:"|?*]', " ", regex.sub(r"[/\\]", "-", name)).split())
        return name.encode()[:200].decode(errors="ignore").strip(" .-~") or f"dictation-{dictation_id}"
