"""Join a Ray cluster, or start a private one that reaches nothing outside this machine."""

import logging
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from models.hardware import usable_cores
from scribe_live.errors import ScribeError

LOCAL = "local"
_OBJECT_STORE_BYTES = 200 * 2**20


@contextmanager
def joined(address: str) -> Iterator[None]:
    if not find_spec("ray"):
        raise ScribeError("--ray needs the extra. In the checkout, run: pip install -e '.[ray]'")
    os.environ.update(RAY_SERVE_LOG_TO_STDERR="0")
    with TemporaryDirectory(prefix="ray") as scratch:
        if address == LOCAL:
            _start(Path(scratch))
        else:
            _join(address)
        import ray
        from ray import serve

        try:
            serve.start(proxy_location="Disabled")  # Passes go by handle, so no HTTP port is opened.
            yield
        finally:
            ray.shutdown()


def _join(address: str) -> None:
    import ray

    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise ScribeError(
            f"No Ray cluster answers at {address} ({error}). Run `ray start` on this machine first."
        ) from None


def _start(scratch: Path) -> None:
    # Ray reads these as it is imported. The first keeps it on loopback; the token keeps other accounts out.
    os.environ.update(
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex(32)
    )
    import ray

    # Even with reporting off, Ray probes the cloud metadata addresses, unless its home has this file.
    (scratch / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    home, os.environ["HOME"] = str(Path.home()), str(scratch)
    try:
        ray.init(
            LOCAL,
            num_cpus=max(usable_cores(), 2),
            include_dashboard=False,
            object_store_memory=_OBJECT_STORE_BYTES,
            logging_level=logging.ERROR,
            log_to_driver=False,
            _temp_dir=str(scratch),
        )
    finally:
        os.environ["HOME"] = home
