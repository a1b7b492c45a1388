"""What the screen knows, apart from how it is drawn."""
