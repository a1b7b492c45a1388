"""Transcribe the recordings of an evaluation set with one or two models."""
