import pytest

from server.app import create_app
from server.running import in_background
from tests.stand_in import StandInEngines
from tests.support import TOKEN


@pytest.fixture(scope="module")
def engines():
    return StandInEngines()


@pytest.fixture(scope="module")
def url(engines):
    """The real server, with a recogniser that answers at once."""
    with in_background(create_app(engines, TOKEN, ["https://drafts.example"])) as address:
        yield address
