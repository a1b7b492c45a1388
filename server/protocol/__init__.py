"""The messages of our own WebSocket protocol, and their JSON Schema."""
