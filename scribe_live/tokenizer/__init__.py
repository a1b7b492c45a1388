"""Split text into words, punctuation, numerals and entities."""
