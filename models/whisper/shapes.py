"""How long a window each kind of model needs around the speech.

The encoder's cost follows the window, and Whisper's own 30 s would be nearly all padding. But on a window
that is too short for it, a model repeats itself or drops words.
"""

from typing import NamedTuple


class Shape(NamedTuple):
    """The least length of a window, and the least padding in it, in seconds."""

    least: float
    padding: float

    def seconds_for(self, speech: float) -> float:
        return max(self.least, speech + self.padding)


class Shapes(NamedTuple):
    """The window for each kind of pass."""

    draft: Shape
    going_on: Shape
    batched: Shape
    whole: Shape
    second_try: Shape

    @classmethod
    def alike(cls, usual: Shape, second_try: Shape) -> "Shapes":
        return cls(usual, usual, usual, usual, second_try)


MEASURED = ("tiny", "base", "small", "large-v3-turbo")
"""The stock models on which we have measured the `STOCK` windows."""
STOCK = Shapes(Shape(4.5, 1.2), Shape(6, 1.5), Shape(6, 1), Shape(10, 3), Shape(16, 7))
TIGHT = Shapes.alike(Shape(1, 0.1), Shape(1, 0.6))
"""What `train` trains on."""
STREAMING = Shapes(Shape(0.2, 0), Shape(0.2, 0), Shape(0.7, 0.3), Shape(0.7, 0.3), TIGHT.second_try)
"""Padding tells a streaming model that speech is over. With none, it writes only words that have ended."""
