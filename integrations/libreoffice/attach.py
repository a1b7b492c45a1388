"""Run by LibreOffice's Python: reach the office through a named pipe, and load component.py into it.

Arguments: the pipe's name, and the path of the socket on which `scribe-live writer` waits.
"""

import sys
import time
from pathlib import Path

import uno
from com.sun.star.connection import NoConnectException


def attach(pipe: str, address: str) -> None:
    resolver = uno.getComponentContext().ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
    while True:  # The caller sets the deadline.
        try:
            office = resolver.resolve(f"uno:pipe,name={pipe};urp;StarOffice.ComponentContext")
            break
        except NoConnectException:
            time.sleep(0.05)
    loader = office.ServiceManager.createInstanceWithContext("com.sun.star.loader.Python", office)
    component = Path(__file__).resolve().with_name("component.py").as_uri()
    factory = loader.activate("scribe_live.Writer", "", component, None)
    factory.createInstanceWithContext(office).trigger(address)


if __name__ == "__main__":
    attach(*sys.argv[1:])
