"""Scores the reading of a script while it goes on.

`scorer` is the entry point. `tracker` finds the reader's place in the script, `segments` cuts the reading
where it skips or repeats, and `totals` scores each segment once. Throughout, `place` is an index into the
script's words, and `word` an index into the words that were heard.
"""
