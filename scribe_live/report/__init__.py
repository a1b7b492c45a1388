"""The report of an evaluation: `build` makes it, and `html` and `csv` write it out."""
