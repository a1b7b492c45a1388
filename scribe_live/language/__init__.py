"""What differs by language, and the text rules that follow from it."""
