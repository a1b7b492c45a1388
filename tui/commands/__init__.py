"""One module a command. Each imports audio and model code only when it runs, so that the rest start fast."""
