"""A chat endpoint on loopback whose answers a test writes."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def verdict(question, same=True, intent=1, entities=()):
    """A well-formed reply of the judge."""
    decisions = [{"id": each["id"], "reason": "So.", "same": same} for each in question["differences"]]
    return {
        "id": question["id"],
        "differences": decisions,
        "intent_reason": "Because.",
        "intent": intent,
        "entities": [{"text": text, "kind": "name", "kept": kept} for text, kept in entities],
        "entity_reason": "Counted.",
    }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send(200, {}, {"data": [{"id": name} for name in self.server.models]})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({**request, "path": self.path, "key": self.headers["Authorization"]})
        refusals = [self.server.refusals[name] for name in request if name in self.server.refusals]
        if refusals:
            return self.send(400, {}, refusals[0])
        answer = self.server.answer(json.loads(request["messages"][-1]["content"]))
        if isinstance(answer, tuple):
            self.send(*(*answer, {"error": "no"})[:3])
        else:
            content = answer if isinstance(answer, str | None) else json.dumps(answer)
            self.send(200, {}, {"choices": [{"message": {"content": content}}]})
        return None

    def send(self, status, headers, body):
        content = json.dumps(body).encode()
        with suppress(OSError):  # the client gave up
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(content)}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def chat_server(answer=verdict, models=("small",)):
    """`answer` takes the question, and gives the reply's content, or a status, headers and any body.

    The server's `refusals` has the body of a 400 for each parameter that it does not take.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answer, server.models, server.requests = answer, models, []
        server.refusals = {}
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
