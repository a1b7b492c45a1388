def writer() -> None:
    """Placeholder."""
