"""Scoring a reading of a script while it goes on."""
