import pytest
from hypothesis import Phase, settings

from support.instr import Merger

# Shrinking a failure can take minutes; `--hypothesis-profile=default` turns it on.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    phases=(Phase.explicit, Phase.generate),
)
settings.load_profile("seeded")


@pytest.fixture
def merge(tmp_path, capsys):
    return Merger(tmp_path, capsys)
