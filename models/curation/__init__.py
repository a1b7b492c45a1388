"""From a manifest of recordings to training and test sets. See docs/reference/training-data.md."""
