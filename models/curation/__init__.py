"""From a manifest of recordings to training and test sets. `pipeline` has the steps in order."""
