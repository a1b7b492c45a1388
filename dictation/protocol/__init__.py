"""The events that a dictation sends, and the operations that it takes."""
