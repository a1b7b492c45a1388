"""One dictation from end to end, which joins recognition, formatting and the journal."""
