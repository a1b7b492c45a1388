"""From an alignment to a score: error rates, critical errors and the cost of correction."""
