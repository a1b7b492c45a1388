"""The protocol as a JSON Schema.

To publish it: python -m server.protocol.schema > docs/protocol.schema.json
"""

import json
from typing import Any

import msgspec

from dictation.protocol.events import PROTOCOL_VERSION, Event
from server.protocol.messages import Message


def schema() -> dict[str, Any]:
    """It accepts an event. What a client may say is `#/$defs/Message`."""
    (event, message), definitions = msgspec.json.schema_components([Event, Message])
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"An event of the scribe-live protocol, version {PROTOCOL_VERSION}",
        **event,
        "$defs": {"Message": message, **definitions},
    }


if __name__ == "__main__":
    print(json.dumps(schema(), indent=1))
