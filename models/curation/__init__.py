"""From a manifest of recordings to training and test sets. docs/curation.md gives the rules."""
