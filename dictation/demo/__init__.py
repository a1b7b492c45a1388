"""A few lines of a judgment, and a reading of them in a synthetic Indian voice."""

from pathlib import Path

SCRIPT = Path(__file__).parent / "deposition.txt"
RECORDING = Path(__file__).parent / "deposition.opus"
