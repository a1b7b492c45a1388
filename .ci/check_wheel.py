"""Check that a wheel holds every tracked file of the packages.

The tests run from the checkout, so they would not notice a data file that the build leaves out, as it does
whatever matches .gitignore.
"""

import subprocess
import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile

build = tomllib.loads(Path("pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
folders = {package: package for package in build["packages"]} | build["force-include"]
tracked = {
    target + path.removeprefix(source)
    for source, target in folders.items()
    for path in subprocess.check_output(["git", "ls-files", "-z", source], text=True).split("\0")[:-1]
}
with ZipFile(sys.argv[1]) as wheel:
    if missing := sorted(tracked - set(wheel.namelist())):
        sys.exit(f"The wheel lacks {', '.join(missing)}. Check .gitignore and pyproject.toml.")
