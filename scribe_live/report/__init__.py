"""The report of an evaluation: `build` makes it, and `page` and `spreadsheet` write it out."""
