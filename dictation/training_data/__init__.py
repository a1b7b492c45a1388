"""Stored dictations as training pairs of a clip and its true text. See docs/reference/training-data.md."""
