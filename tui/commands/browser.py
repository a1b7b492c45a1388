def browser() -> None:
    """Placeholder."""
