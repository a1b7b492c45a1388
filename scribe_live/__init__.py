"""Text in, diagnosis out."""
