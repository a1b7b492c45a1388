import json

from dictation.protocol.operations import Redo, Undo
from server.client.resend_buffer import ResendBuffer
from server.protocol.messages import NUMBER_BYTES, Pause, Stop
from tests.server.client.cases import shared_cases

MESSAGES = {"pause": Pause(), "stop": Stop(), "undo": Undo(), "redo": Redo()}


@shared_cases("resend_buffer")
def test_shared_case(case):
    buffer, refs = ResendBuffer(0), {}

    def send():
        while buffer.unsent:
            if isinstance(frame := buffer.next_frame(), bytes):
                start = int.from_bytes(frame[:NUMBER_BYTES], "little")
                yield f"audio {start}-{start + len(frame[NUMBER_BYTES:]) // 2}"
            else:
                message = json.loads(frame)
                refs[message["type"]] = message.get("ref")
                yield message["type"]

    steps = {
        "audio": lambda samples: buffer.add(bytes(2 * samples)),
        "send": lambda: list(send()),
        "ack": buffer.acknowledge,
        "answer": lambda kind: buffer.answered(refs[kind]),
        "rewind": buffer.rewind,
    }
    for step, *arguments in case["steps"]:
        if step in MESSAGES:
            buffer.add(MESSAGES[step])
        else:
            steps[step](*arguments)
    assert (list(send()), buffer.unstored) == (case["sent"], case["unstored"])
