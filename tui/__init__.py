"""The commands and the operator's screen."""
