"""The cases that the Python and the JavaScript client both run, so that the two cannot drift apart."""

import json
from pathlib import Path

import pytest

CASES = json.loads(Path(__file__).with_name("cases.json").read_text("utf-8"))


def shared_cases(part):
    return pytest.mark.parametrize("case", CASES[part], ids=lambda case: case["name"])
