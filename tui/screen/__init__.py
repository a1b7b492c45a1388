"""The operator's screen. Widgets only draw; what they draw comes through the WebSocket client."""
