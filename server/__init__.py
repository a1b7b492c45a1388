"""The wire protocols, and the clients of our own. `app` lists the routes, and `runner` listens on a port.

core/         Limits, metrics and the loaded models, which every route shares.
protocol/     The messages that a client of our own protocol sends, and the JSON Schema.
auth/         Tokens, and the checks on every request.
client/       The Python client, which the screen, Writer and `transcribe --realtime` use.
dictate/      The server's side of our own protocol, /v1/dictate.
deepgram/     Deepgram's live protocol, /v1/listen.
openai/       OpenAI's upload API, and jobs for long recordings.
page/         The browser page and the JavaScript client.
libreoffice/  The client that carries a dictation into LibreOffice Writer.
"""
