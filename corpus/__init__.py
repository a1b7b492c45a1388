"""Builds the training set of the bundled court model. docs/reference/model.md gives the commands."""
