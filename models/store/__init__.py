"""Fetch a checkpoint, convert it to CTranslate2, and keep it in the cache."""
