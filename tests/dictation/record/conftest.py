import pytest

from tests.dictation.record.operator import Operator


@pytest.fixture
def operator():
    return Operator()
