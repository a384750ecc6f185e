import os
import sys
from pathlib import Path

from support import PROFDATA, posix_only, profdata, run
from support.instr import INSTR

SUFFIX = ".exe" if sys.platform == "win32" else ""


def test_they_stand_in_for_both_tools(tmp_path):
    folder = tmp_path / "new földer" / "bin"
    printed = profdata("launchers", folder).stdout
    merger, reporter = (Path(os.fsdecode(line)) for line in printed.splitlines())
    assert sorted(os.listdir(folder)) == [f"llvm-cov{SUFFIX}", f"llvm-profdata{SUFFIX}"]
    assert not merger.is_symlink()
    source = min(INSTR.glob("*/*.profraw"))
    assert run(merger, "merge", source).stdout == profdata("merge", source).stdout
    assert b"missing" in run(merger, "merge", "missing", status=1).stderr
    assert b"llvm-cov export" in run(reporter, "export", "--help").stdout
    assert profdata("launchers", folder).stdout == printed


def test_another_program_is_replaced_only_by_force(tmp_path):
    other = tmp_path / f"llvm-cov{SUFFIX}"
    other.write_bytes(b"the real one")
    assert b"--force" in profdata("launchers", tmp_path, status=1).stderr
    assert (os.listdir(tmp_path), other.read_bytes()) == ([other.name], b"the real one")
    profdata("launchers", "--force", tmp_path)
    assert b"profdata" in run(other, "--version").stdout


@posix_only("symbolic links")
def test_a_link_is_replaced_and_its_target_kept(tmp_path):
    (tmp_path / "real").write_bytes(b"the real one")
    (tmp_path / "llvm-cov").symlink_to("real")
    (tmp_path / "llvm-profdata").symlink_to(PROFDATA)
    profdata("launchers", "--force", tmp_path)
    assert not any(path.is_symlink() for path in tmp_path.iterdir())
    assert (tmp_path / "real").read_bytes() == b"the real one"


def test_the_folder_must_be_one_and_writable(tmp_path):
    assert b"needs one folder" in profdata("launchers", status=1).stderr
    (tmp_path / "file").touch()
    assert b"file" in profdata("launchers", tmp_path / "file" / "bin", status=1).stderr
