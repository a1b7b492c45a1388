"""Stored dictations as training pairs: clips, each with a text that is true to it. See docs/curation.md."""
