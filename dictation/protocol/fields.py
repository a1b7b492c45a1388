"""What a paper says about its case, apart from the dictated text. It is stored, and sent as JSON."""

from typing import Annotated, Literal

import msgspec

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
