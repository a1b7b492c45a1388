"""The one kind of failure that users are shown."""


class ScribeError(Exception):
    """A failure that the user can put right. Its message names the cause and the remedy."""
