"""The command line of `profdata cov`, and the program under LLVM's names."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile

import pytest

from support import PROFDATA, posix_only, profdata, run
from support.cov import BUILDS, FIXTURES, answers, binary_with, inputs_of, sections_of

if sys.platform != "win32":
    import pty

SHAPES = BUILDS / "shapes-clang-22"
CONTROL = BUILDS / "control-clang-22"
LOCAL = "-path-equivalence=/project,programs"
LCOV = "export", "-format=lcov"
ON_SHAPES = [LOCAL, *inputs_of("shapes-clang-22")]


def files_in(lcov):
    return re.findall(r"^SF:.*/(.*)", lcov, re.M)


def headings(text):
    return re.findall(r"^(\S+):$", text, re.M)


def test_profiles_come_as_they_do_to_merge(cov, tmp_path):
    (tmp_path / "folder").mkdir()
    shutil.copy(SHAPES / "run-1.profraw", tmp_path / "folder")
    with tarfile.open(tmp_path / "runs.tar.gz", "w:gz") as archive:
        archive.add(SHAPES / "run-2.profraw", "run")
    profiles = [f"-instr-profile={tmp_path / name}" for name in ("folder", "runs.tar.gz")]
    expected = answers()["shapes-clang-22/lcov.llvm-22"]
    assert cov(*LCOV, SHAPES / "program", *profiles).out == expected

    profdata("merge", "--text", SHAPES / "merged.profdata", "-o", tmp_path / "text")
    assert cov(*LCOV, SHAPES / "program", f"-instr-profile={tmp_path}/text").out == expected

    (tmp_path / "folder/cut").write_bytes((SHAPES / "run-1.profraw").read_bytes()[:300])
    assert str(tmp_path / "folder/cut") in cov(*LCOV, SHAPES / "program", *profiles, status=1).err
    assert cov(*LCOV, SHAPES / "program", *profiles, "-failure-mode=all").out == expected


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    ("entries", "runs"),
    [
        ([("a", 1), ("b", 2), ("a", 2)], [2, 2]),
        ([("a", 1), ("b", 2), ("c", "a")], [1, 2, 1]),
    ],
)
def test_a_tar_counts_as_what_it_unpacks_to(entries, runs, threads, cov, tmp_path, zero_thresholds):
    """An entry may replace an earlier one, or be a hard link to it."""
    with tarfile.open(tmp_path / "runs.tar", "w") as archive:
        for name, source in entries:
            if isinstance(source, str):
                link = tarfile.TarInfo(name)
                link.type, link.linkname = tarfile.LNKTYPE, source
                archive.addfile(link)
            else:
                archive.add(SHAPES / f"run-{source}.profraw", name)
    profdata("merge", *(SHAPES / f"run-{run}.profraw" for run in runs), "-o", tmp_path / "merged")
    found, expected = (
        cov(*LCOV, f"-j={threads}", SHAPES / "program", f"-instr-profile={tmp_path / name}").out
        for name in ("runs.tar", "merged")
    )
    assert found == expected


def test_nothing_counts_of_an_archive_that_is_damaged_at_its_end(cov, tmp_path):
    path = tmp_path / "runs.tar.gz"
    with tarfile.open(path, "w:gz") as archive:
        for number in range(600):
            archive.add(SHAPES / "run-2.profraw", f"run-{number}")
    path.write_bytes(path.read_bytes()[:-8] + bytes(8))
    good = *LCOV, SHAPES / "program", f"-instr-profile={SHAPES}/run-1.profraw"
    done = cov(*good, f"-instr-profile={path}", "-failure-mode=all")
    assert f"none of the files in {path} is merged" in done.err
    assert done.out == cov(*good).out


def test_an_archive_that_cannot_be_unpacked_for_lack_of_room_is_fatal(cov, tmp_path, monkeypatch):
    with tarfile.open(tmp_path / "runs.tar", "w") as archive:
        archive.add(SHAPES / "run-2.profraw", "run")
    given = *inputs_of("shapes-clang-22"), f"-instr-profile={tmp_path}/runs.tar"
    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
        done = cov(*LCOV, *given, "-failure-mode=all", status=1)
    assert "cannot unpack it into the temporary folder" in done.err


def test_the_failure_mode_does_not_claim_to_leave_out_a_profile_that_counts(cov):
    inputs = inputs_of("control-clang-22-single-byte", "shapes-clang-22")
    assert cov(*LCOV, *inputs, "-failure-mode=all") == cov(*LCOV, *inputs)


@pytest.mark.parametrize("threads", [1, 2])
def test_runs_that_repeat_each_other_count_as_their_merge(threads, cov, tmp_path):
    """Consecutive runs of one program are added up before they meet its mapping."""
    pattern = [SHAPES] * 3 + [CONTROL] * 2 + [SHAPES, CONTROL] + [SHAPES] * 12 + [CONTROL] * 4
    runs = [build / f"run-{1 + (index % 3 == 0)}.profraw" for index, build in enumerate(pattern)]
    for build in (SHAPES, CONTROL):
        own = [run for run in runs if run.parent == build]
        profdata("merge", *own, "-o", tmp_path / build.name)
    programs = SHAPES / "program", f"-object={CONTROL}/program", f"-j={threads}"
    found = cov(*LCOV, *programs, *(f"-instr-profile={run}" for run in runs))
    merges = (f"-instr-profile={tmp_path / build.name}" for build in (SHAPES, CONTROL))
    assert found.out == cov(*LCOV, *programs, *merges).out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["absent", "-empty-profile"], "absent: No such file"),
        ([CONTROL / "program", "-instr-profile=absent"], "absent: No such file"),
        (["programs/control/control.c", "-empty-profile"], "control.c: The file was not recog"),
        ([CONTROL / "plain.o", "-empty-profile"], "plain.o: no coverage data found"),
        ([CONTROL / "cut-short", "-empty-profile"], "cut-short: "),
        ([BUILDS / "control-clang-22-macho-linked/universal", "-empty-profile"], "`-arch`"),
        (["-empty-profile"], "No filenames specified!"),
        ([CONTROL / "program"], "exactly one of -instr-profile and -empty-profile"),
        ([*ON_SHAPES, "-arch=x86_64", "-arch=arm64"], "number of architectures"),
        ([*ON_SHAPES, "-show-functions"], "source files must be specified"),
        ([*ON_SHAPES, "-ignore-filename-regex=("], "parentheses not balanced"),
        ([*ON_SHAPES, "-path-equivalence=a"], "must be in format 'from,to'"),
        ([*ON_SHAPES, "-format=lcov"], "Cannot find option named 'lcov'"),
    ],
)
def test_what_cannot_be_done_is_said(words, message, cov):
    found = cov("report", *words, status=1)
    assert (found.out, message in found.err) == ("", True), found.err


@pytest.mark.parametrize("command", ["gcov", "convert-for-testing"])
def test_two_commands_are_refused_by_name(command, cov):
    assert f"'{command}' is not supported" in cov(command, "a.gcda", status=1).err


def test_sources_are_files_or_folders_under_either_name(cov):
    def chosen(*words):
        return files_in(cov(*LCOV, *ON_SHAPES, *words).out)

    named = "programs/shapes/shapes.hpp", "/project/shapes/main.cpp"
    assert chosen("-sources", *named) == ["shapes.hpp", "main.cpp"]
    assert chosen(SHAPES / "program", named[0]) == ["shapes.hpp"]
    assert chosen("-sources", "programs", "-ignore-filename-regex=main") == [
        "measure.cpp",
        "shapes.hpp",
    ]
    found = cov(*LCOV, *ON_SHAPES, "-sources", "absent.c")
    assert (found.out, "absent.c: Source file doesn't exist" in found.err) == ("", True)


def test_a_missing_source_is_a_warning(cov):
    found = cov("show", *inputs_of("shapes-clang-22"))
    assert (found.out, "/project/shapes/main.cpp: No such file" in found.err) == ("", True)


def test_windows_line_ends_change_nothing(cov, tmp_path):
    for source in (FIXTURES / "programs/shapes").iterdir():
        (tmp_path / source.name).write_bytes(source.read_bytes().replace(b"\n", b"\r\n"))
    moved = f"-path-equivalence=/project/shapes,{tmp_path}"
    assert cov("show", moved, *ON_SHAPES).out == answers()["shapes-clang-22/show.llvm-22"]


def test_an_allowlist_has_names_and_wildcards(cov, tmp_path):
    listing = "\ufeff# Ours\r\nallowlist_fun:main \r\n\r\nallowlist_fun:*5Guard?2*\n"
    listing += "[other]\nallowlist_fun:*\n"
    (tmp_path / "list").write_text(listing, encoding="utf-8")
    found = cov("show", *ON_SHAPES, f"-name-allowlist={tmp_path}/list").out
    assert headings(found) == ["main", "_ZN5GuardD2Ev"]
    (tmp_path / "list").write_text("main\n")
    assert "(line 1)" in cov("show", *ON_SHAPES, f"-name-allowlist={tmp_path}/list", status=1).err


def test_a_name_that_llvm_cov_would_not_find_is_tried_on_demangled_names(cov):
    def shown(*filters):
        return headings(cov("show", *ON_SHAPES, *filters).out)

    assert shown("-name=Guard::~") == shown("-name-regex=^Guard::~Guard$") == ["_ZN5GuardD2Ev"]
    assert shown("-name=Guard::~", "-name-regex=^main$") == ["main"]
    assert "no function has a name" in cov("show", *ON_SHAPES, "-name=absent").err


def test_filters_warn_where_llvm_cov_ignores_them(cov):
    assert "--name has no effect" in cov("report", *ON_SHAPES, "-name=main").err


def test_the_demangler_gets_its_arguments_and_may_fail(cov):
    def shown(*command, status=0):
        words = [f"-Xdemangler={word}" for word in command]
        return cov("show", *ON_SHAPES, "-name=5GuardD", *words, status=status)

    upper = "import sys; sys.stdout.write(sys.stdin.read().upper())"
    assert headings(shown(sys.executable, "-c", upper).out) == ["_ZN5GUARDD2EV"]
    silent = shown(sys.executable, "-c", "")
    assert (headings(silent.out), "stay mangled" in silent.err) == (["_ZN5GuardD2Ev"], True)
    assert "Could not find the demangler" in shown("absent-demangler", status=1).err


def test_a_folder_of_text_has_indexes_and_a_file_for_each_source(cov, tmp_path):
    words = "show", *ON_SHAPES, "-project-title=Shapes", "-show-created-time=false"
    assert cov(*words, "-o", tmp_path).out == ""
    assert (tmp_path / "index.txt").read_text().startswith(cov("report", *ON_SHAPES).out)
    alone = cov("show", *ON_SHAPES, "-sources", "/project/shapes/main.cpp").out
    page = (tmp_path / "coverage/project/shapes/main.cpp.txt").read_text()
    assert page == f"Shapes\nCoverage Report\n/project/shapes/main.cpp:\n{alone}"

    cov(*words, *inputs_of("control-clang-22"), "-o", tmp_path, "-show-directory-coverage")
    rows = (tmp_path / "index.txt").read_text().splitlines()
    assert [rows[index].split()[0] for index in (2, 3, 5)] == ["control/", "shapes/", "/project/"]
    assert "measure.cpp" in (tmp_path / "coverage/project/shapes/index.txt").read_text()


def test_colours_mark_what_never_ran_and_change_no_text(cov):
    words = "show", *ON_SHAPES, "-show-expansions", "-show-branches=count"
    coloured = cov(*words, "-use-color").out
    assert re.search(r"\| +0\|\x1b\[0;41m", coloured)
    assert re.sub(r"\x1b\[[\d;]+m", "", coloured) == cov(*words).out


@posix_only("pseudo-terminals")
def test_a_terminal_gets_colours_and_no_controls_from_the_source(tmp_path):
    source = (FIXTURES / "programs/twins/first.c").read_bytes()
    (tmp_path / "first.c").write_bytes(source.replace(b"The two", b"\x1b[2Jtwo"))
    ours, theirs = pty.openpty()
    words = [f"-path-equivalence=/project/twins,{tmp_path}", BUILDS / "mixed-twins.1/program"]
    command = [PROFDATA, "cov", "show", "-empty-profile", *words]
    env = os.environ | {"TERM": "xterm", "NO_COLOR": ""}
    subprocess.run(command, stdout=theirs, check=True, env=env)
    shown = os.read(ours, 1 << 16)
    os.close(ours), os.close(theirs)
    assert b"?[2Jtwo" in shown
    assert b"\x1b[0;41m" in shown


def test_binaries_are_found_by_the_build_ids_in_profiles(cov, tmp_path):
    profile = f"-instr-profile={SHAPES}/merged.profdata"
    without_id = tmp_path / "program"
    without_id.write_bytes(binary_with(sections_of(SHAPES / "program")))
    refusal = cov(*LCOV, profile, without_id, "-check-binary-ids", status=1).err
    [build_id] = re.findall(r"Missing binary ID: (\w+)", refusal)
    filed = tmp_path / ".build-id" / build_id[:2] / f"{build_id[2:]}.debug"
    filed.parent.mkdir(parents=True)
    shutil.copy(SHAPES / "program", filed)
    found = cov(*LCOV, profile, f"-debug-file-directory={tmp_path}", "-check-binary-ids")
    assert found.out == answers()["shapes-clang-22/lcov.llvm-22"]


@posix_only("symbolic links")
def test_under_a_link_it_has_that_tools_commands_and_name(tmp_path):
    for name in ("llvm-cov-22", "llvm-profdata"):
        (tmp_path / name).symlink_to(PROFDATA)
    link = tmp_path / "llvm-cov-22"
    found = run(link, *LCOV, *inputs_of("shapes-clang-22")).stdout.decode()
    assert found == answers()["shapes-clang-22/lcov.llvm-22"]
    usage = run(link, "show", "--help").stdout
    assert b"Usage: llvm-cov-22 show " in usage
    assert b"--show-mcdc" in usage  # cargo-llvm-cov looks for it.
    assert b"llvm-cov of LLVM version 22" in run(link, "--version").stdout
    assert b"merge" not in run(link, "--help").stdout
    for program, word in ((link, "export"), (tmp_path / "llvm-profdata", "merge")):
        message = run(program, word, "-nonsense", status=1).stderr.decode()
        assert message.startswith(f"{program.name}: Unknown command line argument")
        assert f"Try: '{program.name} --help'" in message
