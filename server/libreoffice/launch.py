"""Start LibreOffice or join the running one, and load our part into it. Nothing is installed.

The office is asked for a named pipe, which is closed again as soon as our part has been loaded.
From then on the two talk through a socket in a folder that only its owner can enter.
"""

import os
import secrets
import select
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import regex

from dictation.export.convert import find_office
from scribe_live.errors import ScribeError

_HERE = Path(__file__).resolve().parent
_PLACES = (_HERE / "component", _HERE.parents[1] / "integrations" / "libreoffice")
"""Where the component is: in an installed wheel, and in a checkout."""
INSTALL_OFFICE = "Run `sudo apt install libreoffice-writer python3-uno`."
_STARTING_SECONDS = 120
_CLOSING_SECONDS = 20
_KEY = regex.compile(
    r"((Ctrl|Alt|Shift)\+)*F([1-9]|1\d|2[0-4])|(Shift\+)?((Ctrl|Alt)\+)+(Shift\+)?([A-Z]|Space)"
)


def key_named(typed: str) -> str:
    name = "+".join(part.strip().title() for part in typed.split("+"))
    if not _KEY.fullmatch(name):
        raise ScribeError(
            f"{typed!r} cannot be the shortcut. Give a function key, or a letter or Space with Ctrl or Alt, "
            "such as f9 or ctrl+shift+l."
        )
    return name


def programs() -> tuple[str, str]:
    """LibreOffice, and the Python that can talk to it."""
    if not (office := find_office()):
        raise ScribeError(f"LibreOffice was not found. {INSTALL_OFFICE}")
    bundled = Path(office).resolve().with_name("python")
    python = str(bundled) if bundled.exists() else "/usr/bin/python3"
    check = [python, "-c", "import uno"]
    if not Path(python).exists() or subprocess.call(check, env=environment(), stderr=subprocess.DEVNULL):
        raise ScribeError(f"LibreOffice's support for Python is missing. {INSTALL_OFFICE}")
    return office, python


def environment() -> dict[str, str]:
    """The office's Python looks for its library along PATH, and must not find that of our environment."""
    kept = {
        name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "SCRIBE_LIVE"))
    }
    return kept | {"PATH": f"/usr/bin:{os.environ.get('PATH', '')}"}


@contextmanager
def connect_to_office() -> Iterator[socket.socket]:
    office, python = programs()
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY") or _is_running()):
        raise ScribeError("There is no desktop here for Writer to open on. Run this in a terminal on yours.")
    # A socket's address holds only about 100 bytes, so TMPDIR may not do.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address := f"{folder}/writer")
        listener.listen()
        with _pipe_into(office) as (pipe, starter):
            _attach(python, pipe, address, starter)
        if not select.select([listener], [], [], 0)[0]:
            raise ScribeError(
                f"LibreOffice cannot reach this program, as in a Snap or a Flatpak. {INSTALL_OFFICE}"
            )
        connection, _ = listener.accept()
    with connection:
        yield connection


def _is_running() -> bool:
    processes = psutil.process_iter(["name", "uids"])
    return any(
        each.info["name"] == "soffice.bin" and each.info["uids"].real == os.getuid() for each in processes
    )


def _ask(office: str, request: str) -> "subprocess.Popen[bytes]":
    """Run soffice. It passes the request to a running office, or else starts one that outlives us."""
    return subprocess.Popen(
        [office, "--nodefault", "--nologo", request],
        env=environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


@contextmanager
def _pipe_into(office: str) -> Iterator[tuple[str, "subprocess.Popen[bytes]"]]:
    pipe = f"scribe-live-{secrets.token_hex(8)}"
    try:
        yield pipe, _ask(office, f"--accept=pipe,name={pipe};urp;")
    finally:
        if any(Path("/tmp").glob(f"OSL_PIPE_*_{pipe}")):
            with suppress(subprocess.TimeoutExpired):
                _ask(office, f"--unaccept=pipe,name={pipe};urp;").wait(_CLOSING_SECONDS)


def _attach(python: str, pipe: str, address: str, starter: "subprocess.Popen[bytes]") -> None:
    script = next(place for place in _PLACES if place.is_dir()) / "attach.py"
    command, deadline = [python, str(script), pipe, address], time.monotonic() + _STARTING_SECONDS
    with subprocess.Popen(command, env=environment(), stderr=subprocess.PIPE, text=True) as attaching:
        try:
            while attaching.poll() is None:
                if starter.poll():
                    raise ScribeError("LibreOffice did not start. Open Writer yourself, and try again.")
                if time.monotonic() > deadline:
                    raise ScribeError("LibreOffice does not answer. Close any dialog of its, and try again.")
                time.sleep(0.02)
        finally:
            attaching.kill()
        complaint = attaching.communicate()[1].strip().rpartition("\n")[2]
    if attaching.returncode:
        raise ScribeError(f"LibreOffice could not load the dictation ({complaint[:200]}). {INSTALL_OFFICE}")
