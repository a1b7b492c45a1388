"""What LibreOffice's Python loader runs inside the office. It is registered nowhere."""

import importlib
import importlib.util
import sys
from pathlib import Path
from typing import Any

import unohelper
from com.sun.star.task import XJobExecutor

_PACKAGE = "scribe_writer"


class Starter(unohelper.Base, XJobExecutor):
    def __init__(self, context: Any) -> None:
        self._context = context

    def trigger(self, address: str) -> None:
        # Loaded afresh, since the office may have stayed open through an upgrade.
        for name in [name for name in sys.modules if name.partition(".")[0] == _PACKAGE]:
            del sys.modules[name]
        spec = importlib.util.spec_from_file_location(
            _PACKAGE, Path(__file__).with_name(_PACKAGE) / "__init__.py"
        )
        assert spec
        sys.modules[_PACKAGE] = importlib.util.module_from_spec(spec)
        importlib.import_module(f"{_PACKAGE}.connection").Connection(self._context, address)


g_ImplementationHelper = unohelper.ImplementationHelper()
g_ImplementationHelper.addImplementation(Starter, "scribe_live.Writer", ())
