"""The record of a dictation: its document, its corrections, and the journal that keeps them."""
