"""A short deposition, and a synthetic reading of it."""

from pathlib import Path

SCRIPT = Path(__file__).parent / "deposition.txt"
RECORDING = Path(__file__).parent / "deposition.opus"
