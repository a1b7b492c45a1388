"""Voice commands: finding one among the words, and carrying it out."""
