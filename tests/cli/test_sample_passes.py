"""The options that change how sample profiles are seen: discriminator passes and hot counts."""

import pytest

from support import llvm_profdata, profdata
from support.sample import SAMPLES, read, write

TEXT = b"""main:100:1
 1.1: 3 a:2
 1.257: 4
 1.16385: 5
 1.1048577: 6
 1.67108865: 10 a:1
 2.1: i:3
  1.1: 3
 2.257: i:4
  1.513: 4
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "text").write_bytes(TEXT)
    (tmp_path / "marked").write_bytes(write(read(TEXT), flow_sensitive=True))
    (tmp_path / "nested").write_bytes((SAMPLES / "sources/nested.proftext").read_bytes())
    return tmp_path


@pytest.mark.parametrize(
    "line",
    [
        *(f"merge -text marked -fs-discriminator-pass=Pass{n}" for n in (1, 2, 3, "Last")),
        "merge -text text -profile-isfs -fs-discriminator-pass=Base",
        "show text -profile-isfs -fs-discriminator-pass=Base -detailed-summary",
        "show marked -fs-discriminator-pass=Pass1 -detailed-summary -function=main",
        "overlap text marked -fs-discriminator-pass=Base",
        "overlap text marked -fs-discriminator-pass=Base -profile-isfs",
        "overlap nested nested -profile-summary-cutoff-hot=650000",
        "overlap nested nested -profile-summary-hot-count=1",
    ],
)
def test_the_output_is_llvms(line, folder):
    words = [*line.split(), "-sample"]
    assert profdata(*words, cwd=folder).stdout == llvm_profdata(22, *words, cwd=folder).stdout


def test_a_pass_changes_nothing_in_a_plain_profile_and_says_so(folder):
    done = profdata("merge", "-text", "text", "-fs-discriminator-pass=Base", cwd=folder)
    assert done.stdout == TEXT
    assert b"--profile-isfs" in done.stderr


def test_a_percentile_beyond_the_summary_is_refused(folder):
    cutoff = "-profile-summary-cutoff-hot=1000000"
    assert b"exceeds" in profdata("overlap", "text", "text", cutoff, cwd=folder, status=1).stderr
