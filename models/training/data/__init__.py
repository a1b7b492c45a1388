"""From the rows of a manifest to windows of audio and text to learn from."""
