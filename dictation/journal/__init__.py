"""Stored dictations: the journal of edits, the audio, and the folder that holds them."""
