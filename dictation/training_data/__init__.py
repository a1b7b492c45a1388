"""Stored dictations as training data: clips, each labelled with the words that are spoken in it."""
