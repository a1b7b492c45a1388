"""A bad network: a TCP proxy on loopback that cuts connections at seeded points."""

import asyncio
import random
from contextlib import asynccontextmanager, suppress


class Proxy:
    def __init__(self, target, cuts, seed, most_bytes):
        self.target, self.cuts_left = target, cuts
        self._chance, self._most = random.Random(seed), most_bytes
        self._writers = []

    def cut_all(self):
        for writer in self._writers:
            writer.transport.abort()

    def stall(self):
        """Nothing more gets through, and nobody is told."""
        for writer in self._writers:
            writer.transport.pause_reading()

    async def carry(self, from_client, to_client):
        self._writers.append(to_client)
        try:
            host, port = self.target.removeprefix("ws://").split(":")
            from_server, to_server = await asyncio.open_connection(host, port)
        except OSError:
            return to_client.transport.abort()
        self._writers.append(to_server)
        # Small budgets fall within the handshake. A half-open cut is one that the server does not notice.
        up, down = (
            self._chance.randrange(self._chance.choice((600, most, most, most))) for most in self._most
        )
        half_open = self._chance.random() < 0.3
        pumps = [self._pump(from_client, to_server, up), self._pump(from_server, to_client, down)]
        done, pending = await asyncio.wait(map(asyncio.create_task, pumps), return_when="FIRST_COMPLETED")
        for pump in pending:
            pump.cancel()
        was_cut = any(pump.result() for pump in done)
        self.cuts_left -= was_cut
        to_client.close()
        if not (was_cut and half_open):
            to_server.close()
        return None

    async def _pump(self, reader, writer, budget):
        with suppress(ConnectionError):
            while chunk := await reader.read(65536):
                if self.cuts_left > 0 and len(chunk) > budget:
                    writer.write(chunk[:budget])
                    return True
                budget = max(0, budget - len(chunk))
                writer.write(chunk)
        return False


@asynccontextmanager
async def proxied(target, cuts=0, seed=0, most_bytes=(26_000, 6_000)):
    proxy = Proxy(target, cuts, seed, most_bytes)
    async with await asyncio.start_server(proxy.carry, "127.0.0.1", 0) as server:
        proxy.url = f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        try:
            yield proxy
        finally:
            proxy.cut_all()
