import json
from pathlib import Path

import pytest

RATED = Path(__file__).resolve().parents[3] / "shared" / "scoring"


@pytest.fixture(params=["en", "ml"])
def rated(request):
    """Real recogniser outputs, each with the mean rating of 20 people (arXiv 2410.07400)."""
    path = RATED / f"rated-{request.param}.jsonl"
    if not path.exists():
        pytest.skip(f"../shared/scoring/{path.name} is absent")
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]
