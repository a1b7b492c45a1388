"""Fit text to terminal cells and lines."""
