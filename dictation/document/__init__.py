"""The document and its revisions, as values with no file or clock."""
