from functools import cache

import pytest

from dictation.formatting import load_conventions


@pytest.fixture(scope="session")
def bundled(tmp_path_factory):
    """The conventions of a language, for a user with no files of their own."""
    home = tmp_path_factory.mktemp("home")
    return cache(lambda language="en": load_conventions(language, home))
