import asyncio
import ipaddress
import signal
import subprocess
from contextlib import suppress
from importlib.util import find_spec

import psutil
import pytest

from dictation.export import Transcript
from dictation.journal.store import Store
from dictation.protocol import events
from server.client.client import open_dictation
from server.protocol.messages import Start, Stop
from tests.stand_in import Copy, speak
from tests.support import COMMAND

pytestmark = pytest.mark.skipif(not find_spec("ray"), reason="needs the ray extra")


def _addresses(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            for each in process.net_connections():
                address = ipaddress.ip_address((each.raddr or each.laddr).ip)
                yield getattr(address, "ipv4_mapped", None) or address


async def test_a_replica_dies_in_mid_dictation_and_nothing_is_lost():
    command = [COMMAND, "serve", "--port", "0", "--model", "base", "--ray", "local", "--replicas", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        family = []
        try:
            url = next(line.split()[-1] for line in server.stderr if "Listening" in line)
            family = psutil.Process(server.pid).children(recursive=True)
            replicas = [each for each in family if "ServeReplica" in " ".join(each.cmdline())]
            assert len(replicas) == 2
            assert all(address.is_loopback for address in _addresses(family))
            async with open_dictation(url, Start()) as client:
                await speak(client, 0, 14.8)
                await (copy := Copy()).until(client, events.Final)
                # The one that is in the middle of a pass.
                for replica in replicas:
                    replica.cpu_percent()
                await asyncio.sleep(0.1)
                max(replicas, key=psutil.Process.cpu_percent).kill()
                before = copy.text
                await client.send(Stop())
                await copy.until(client, events.Done)
            server.send_signal(signal.SIGTERM)
            assert server.wait(60) == 0
        finally:
            server.kill()
            for process in family:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
    assert "house" not in before
    assert [copy.text.lower().count(words) for words in ("village school", "many years", "2010")] == [1, 1, 1]
    assert Transcript.of(Store().folder(client.ready.id)).text == copy.text
