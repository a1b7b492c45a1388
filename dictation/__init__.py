"""Audio in, document out."""
