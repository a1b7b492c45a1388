"""Recognisers: fetch, convert, cache and decode."""
