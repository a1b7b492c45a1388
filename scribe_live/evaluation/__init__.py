"""Read a set of references and hypotheses, score each row, and sum them up."""
