import pytest

from tests.dictation.journal.operator import Operator


@pytest.fixture
def operator():
    return Operator()
