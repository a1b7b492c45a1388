"""The kinds of paragraph."""

from typing import Literal

Kind = Literal["narrative", "heading", "question", "answer", "court_question", "sub_item", "certificate"]
KindChange = Kind | Literal["unset"]
"""After `unset`, the paragraph's own words decide its kind again."""
