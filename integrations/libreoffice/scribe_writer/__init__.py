"""The part of `scribe-live writer` that runs inside LibreOffice, with the standard library alone."""
