"""Every stock tool reads a labelled file exactly as it reads the same file without labels."""

import pytest

import profdata
from support import DATA, LLVM_RELEASES, llvm_profdata, run, tool
from support.labels import FIXTURE_LABELS, SAMPLE, content_of, ignore

CALLS = DATA / "instr" / "indexed" / "v03-llvm3.8-calls.profdata"
PROGRAM = DATA / "sample" / "programs" / "pipeline.c"
# Indexed files are made of words, so the releases take turns with each length modulo 8.
LABELS = [{**FIXTURE_LABELS, "padding": "x" * size} for size in range(8)]


def same_with_labels(profile, options, folder, use, labels=FIXTURE_LABELS):
    results = []
    for each in (profile, profile.with_labels(labels)):
        (folder / "profile").write_bytes(content_of(each, **options))
        results.append(use("profile"))
    assert b"profdata" in (folder / "profile").read_bytes()
    assert results[0] == results[1]
    return results[0]


def sample_encodings(release):
    yield from ("text", "binary")
    if release >= 5:
        yield "gcc"
    if release >= 10:
        yield "extbinary"
    if 8 <= release <= 16:
        yield "compbinary"


@pytest.mark.parametrize("release", LLVM_RELEASES)
def test_llvm_profdata(release, tmp_path):
    def use(family, name):
        shown = llvm_profdata(release, "show", family, "-all-functions", name, cwd=tmp_path)
        done = llvm_profdata(release, "merge", family, "-text", name, "-o", "out", cwd=tmp_path)
        return shown.stdout, shown.stderr, done.stderr, (tmp_path / "out").read_bytes()

    cases = [("-instr", CALLS, encoding) for encoding in ("indexed", "text")]
    cases += [("-sample", SAMPLE, encoding) for encoding in sample_encodings(float(release))]
    labels = LABELS[LLVM_RELEASES.index(release) % 8]
    for family, source, encoding in cases:
        options = {"llvm": release, "encoding": encoding}
        profile = profdata.read(source)
        same_with_labels(profile, options, tmp_path, lambda name, f=family: use(f, name), labels)


def output_of(*command, cwd):
    done = run(*command, cwd=cwd)
    return done.stdout, done.stderr


@pytest.mark.parametrize("release", ["9", "14", "22"])
def test_clang_with_samples(release, tmp_path):
    flags = ["-O2", "-gline-tables-only", "-S", "-emit-llvm", "-o-", PROGRAM]
    clang = tool("clang", release, "clang")

    def use(name):
        return output_of(clang, f"-fprofile-sample-use={name}", *flags, cwd=tmp_path)

    profile = profdata.read(PROGRAM.with_suffix(".proftext"))
    for encoding in sample_encodings(float(release)):
        code, _ = same_with_labels(profile, {"llvm": release, "encoding": encoding}, tmp_path, use)
        assert b"branch_weights" in code


@pytest.mark.parametrize("release", ["9", "14", "22"])
def test_clang_and_llvm_cov_with_counters(release, tmp_path):
    clang, llvm_cov = tool("clang", release, "clang"), tool("llvm", release, "llvm-cov")
    (tmp_path / "a.c").write_text(
        "int main(void) {\n  int odd = 0;\n  for (int i = 0; i < 74; i++)\n"
        "    if (i % 2)\n      odd++;\n  return odd - 37;\n}\n"
    )
    run(clang, "-fprofile-instr-generate", "-fcoverage-mapping", "a.c", "-o", "a", cwd=tmp_path)
    run(tmp_path / "a", env={"LLVM_PROFILE_FILE": tmp_path / "a.profraw"})

    def use(name):
        compile_flags = [f"-fprofile-instr-use={name}", "-S", "-emit-llvm", "-o-", "a.c"]
        return [
            output_of(clang, *compile_flags, cwd=tmp_path),
            *(
                output_of(llvm_cov, report, "a", f"-instr-profile={name}", cwd=tmp_path)
                for report in ("show", "report", "export")
            ),
        ]

    profile = profdata.read(tmp_path / "a.profraw", on_warning=ignore)
    (code, _), (lines, _), *_ = same_with_labels(profile, {"llvm": release}, tmp_path, use)
    assert b"branch_weights" in code
    assert b" 37|" in lines
