"""The Python client of our own protocol. Start with `client.open_dictation`.

`replica` and `resend_buffer` have JavaScript twins in page/client, which must pass the same test cases.
"""
