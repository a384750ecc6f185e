import pytest
from hypothesis import settings

from support.instr import Merger

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture
def merge(tmp_path, capsys):
    return Merger(tmp_path, capsys)
