"""How commands print their results and errors."""
