"""Switch off what other libraries would report to their makers.

Each reads its variable when it is imported, and every process that we start inherits them.
"""

import os

_OFF = {
    "ORT_DISABLE_TELEMETRY": "1",  # onnxruntime's own `disable_telemetry_events` does not stop its uploads.
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_UPDATE_DOWNLOAD_COUNTS": "0",  # `datasets` reports each load, even of a local file.
    "RAY_USAGE_STATS_ENABLED": "0",
}


def switch_off() -> None:
    os.environ.update(_OFF)
