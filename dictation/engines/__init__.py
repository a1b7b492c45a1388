"""The loaded models that all dictations share.

An `engine` runs one language's passes, `by_language` loads each when it is needed, and the `scheduler` lets
uploads give way to live speech.
"""
