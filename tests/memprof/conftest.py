import pytest

from support.memprof import Command


@pytest.fixture
def command(tmp_path, capsys):
    return Command(tmp_path, capsys)
