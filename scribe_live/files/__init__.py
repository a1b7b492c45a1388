"""Read users' files, and write our own safely.

`text`, `office` and `legacy_fonts` read scripts. `tables`, `workbook` and `columns` read sets and
manifests. `atomic` replaces a file in one step, and `cache` keeps slow results on disk.
"""
