import sys

from profdata._cli.commands import COMMANDS
from support import every_command, run


def test_the_comparison_of_platforms_has_every_command():
    lines = every_command.LINES.values()
    assert [
        name for name in COMMANDS if not any(f"{x} ".startswith(f"{name} ") for x in lines)
    ] == []


def test_no_command_needs_more_than_a_small_stack(tmp_path):
    run(sys.executable, every_command.__file__, tmp_path / "outputs")
    assert [
        key for key in every_command.LINES if not (tmp_path / "outputs" / key).read_bytes()
    ] == []
