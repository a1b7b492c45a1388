"""What every route shares: limits, metrics and the loaded models."""
