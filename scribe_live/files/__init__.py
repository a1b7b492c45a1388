"""Read users' files, and write our own safely."""
