"""Servers to kill. Each line of input names a home folder and forks one, so the imports are paid for once."""

import os
import sys

from scribe_live import warm_up
from server.app import create_app
from server.runner import bind, server_for, url_of
from tests.support import TOKEN
from tests.two_languages import TwoEngines

if __name__ == "__main__":
    warm_up()
    engines = TwoEngines()
    for home in sys.stdin:
        if child := os.fork():
            os.waitpid(child, 0)
            continue
        os.environ["SCRIBE_LIVE_HOME"] = home.strip()
        listener = bind("127.0.0.1", 0)
        print(os.getpid(), url_of(listener), flush=True)
        server_for(create_app(engines, TOKEN)).run([listener])
        os._exit(0)
