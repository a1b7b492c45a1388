"""The wire protocol, its server and its client."""
