"""The rule judge, which decides from word lists whether the meaning was kept."""
