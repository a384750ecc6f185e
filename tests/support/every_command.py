"""`python every_command.py FOLDER` runs every command on fixtures, and keeps all that they write.

scripts/test-wheel compares the folders of two platforms. All of it runs on threads with stacks of
512 kB, as on macOS. This file imports nothing but the product, so that it needs no test tools.
"""

import os
import shlex
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from pathlib import Path

from profdata._cli.main import main

DATA = Path(__file__).resolve().parents[1] / "data"
STACK_SIZE = 512 << 10
DEEPEST_INLINING = 1000

IR = "instr/raw/v10-clang22-ir.profraw instr/raw/v10-clang22-ir-run2.profraw"
NESTED = "sample/sources/nested.proftext"
SAMPLED = f"{NESTED} sample/llvm-22/calls.extbinary"
MEMORY = "memprof/clang-22"
LEDGER = "coverage/builds/ledger-rust-1.95-branches"
DECISIONS = "coverage/builds/decisions-clang-22"
WINDOWS = "coverage/builds/control-clang-22-pe"
SOURCES = "--path-equivalence=/project,coverage/programs"

# In a line, OUT stands for the folder. Standard output goes to a file there, under the line's key.
LINES = {
    "merged": f"merge {IR} --label=commit=é -j=2",
    "merged-text": f"merge {IR} --text",
    "merged-for-9": f"merge {IR} --llvm=9 --sparse",
    "mixed": "merge situations/mixed-toolchains/raw -j=2",
    "big-endian": "merge instr/raw/v10-clang19-s390x-vtable.profraw --keep-vtable-symbols",
    "recovered": "merge mixed/fe-clang14-clang22-main-clang14.profraw",
    "correlated": "merge correlation/windows.profraw --binary-file=correlation/windows.exe",
    "from-dwarf": "merge correlation/debug-info.profraw --debug-info=correlation/debug-info.debug",
    "supplemented": "merge instr/raw/v10-clang22-ir.profraw "
    "--supplement-instr-with-sample=sample/sources/calls.proftext",
    "sample": f"merge {SAMPLED} --extbinary --compress-all-sections",
    "sample-hashed": f"merge {SAMPLED} --extbinary --use-md5",
    "sample-limited": f"merge {SAMPLED} --extbinary --output-size-limit=600",
    "sample-nested": "merge sample/sources/cs.proftext --text --gen-cs-nested-profile",
    "sample-saturated": "merge --weighted-input=3,sample/sources/huge.proftext --text",
    "memory": f"merge {MEMORY}/long.memprofdata {MEMORY}/by-hand.yaml",
    "memory-shown": f"show --memory {MEMORY}/long.memprofdata",
    "shown": "show OUT/merged --all-functions --counts --ic-targets --detailed-summary --demangle",
    "shown-sample": "show OUT/sample --hot-func-list --detailed-summary",
    "overlap": f"overlap {IR} --value-cutoff=0",
    "overlap-sample": f"overlap {NESTED} OUT/sample --similarity-cutoff=1000000",
    "diff": f"diff {IR} --json",
    "diff-sample": f"diff {NESTED} OUT/sample",
    "pprof": "export OUT/sample --format=pprof",
    "csv": "export OUT/merged --format=csv",
    "order": "order instr/raw/v10-clang22-temporal.profraw",
    "info": f"info {IR} {SAMPLED} --json",
    "labels": "label OUT/merged",
    "cov-report": f"cov report {LEDGER}/program --instr-profile={LEDGER}/merged.profdata",
    "cov-export": f"cov export {LEDGER}/program --instr-profile={LEDGER}/run-1.profraw",
    "cov-lcov": f"cov export {WINDOWS}/program.exe --instr-profile={WINDOWS}/merged.profdata "
    "--format=lcov",
    "cov-show": f"cov show {DECISIONS}/program --instr-profile={DECISIONS}/merged.profdata "
    f"{SOURCES} --show-mcdc --show-branches=percent --show-expansions",
    "cov-html": f"cov show {DECISIONS}/program --instr-profile={DECISIONS}/merged.profdata "
    f"{SOURCES} --format=html --show-created-time=false",
    "coverage": "coverage parcels/builds --root=parcels --map-path=/ci/*/parcels=parcels --by-test "
    "--lcov=OUT/lcov.info --json=OUT/coverage.json --markdown=OUT/coverage.md --html=OUT/html",
    "deep-merged": "merge OUT/deep OUT/deep --extbinary",
    "deep-gcc": "merge OUT/deep-merged --gcc",
    "deep-text": "merge OUT/deep-gcc --text",
    "deep-flat": "merge OUT/deep --text --convert-sample-profile-layout=flat",
    "deep-shown": "show OUT/deep",
    "deep-json": "show OUT/deep --show-format=json",
    "deep-overlap": "overlap OUT/deep OUT/deep-merged",
    "deep-diff": "diff OUT/deep OUT/deep-merged",
    "deep-folded": "export OUT/deep --format=folded",
    "deep-pprof": "export OUT/deep --format=pprof",
    "deep-name": "show OUT/nested-name --demangle",
    # The launchers themselves differ between systems.
    "launchers": "launchers --help",
}


def write_outputs(folder):
    inlinees = b"".join(b" " * level + b" 1: f:1\n" for level in range(DEEPEST_INLINING))
    innermost = b" " * DEEPEST_INLINING + b" 1: 1\n"
    (folder / "deep").write_bytes(b"f:1:0\n" + inlinees + innermost)
    (folder / "nested-name").write_bytes(b"_Z1f" + b"P" * 10_000 + b"i:1:0\n 1: 1\n")
    for key, line in LINES.items():
        words = [word.replace("OUT/", f"{folder.as_posix()}/") for word in shlex.split(line)]
        with open(folder / key, "w") as output, redirect_stdout(output):
            assert main(words) == 0, line
    # Some reports name their inputs, or their root, by the whole path.
    for path in filter(Path.is_file, folder.iterdir()):
        content = path.read_bytes().replace(os.fsencode(folder.as_posix()), b"OUT")
        path.write_bytes(content.replace(os.fsencode(DATA.as_posix()), b"DATA"))


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    target.mkdir(parents=True)
    os.chdir(DATA)
    threading.stack_size(STACK_SIZE)
    with ThreadPoolExecutor(1) as thread:
        thread.submit(write_outputs, target).result()
