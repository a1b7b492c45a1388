"""Align a hypothesis with its reference, allowing for sandhi and numbers said in words."""
