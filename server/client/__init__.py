"""The Python client of our own protocol."""
