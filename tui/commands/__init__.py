"""The commands. Each imports audio and model code only when it runs, so that the others start fast."""
