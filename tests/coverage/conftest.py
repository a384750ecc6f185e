import pytest

from support.cov import Cov


@pytest.fixture
def cov(capfdbinary, monkeypatch):
    return Cov(capfdbinary, monkeypatch)
