"""What is public is promised for ever. A change to `surface.txt` may only add to it."""

import inspect
import sys
from importlib.util import find_spec
from pathlib import Path

import profdata
from support import ROOT, require, run


def signature_of(function):
    signature = inspect.signature(function)
    parameters = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    return signature.replace(parameters=parameters, return_annotation=signature.empty)


def surface():
    for name in sorted(set(profdata.__all__) - {"__version__"}):
        public = getattr(profdata, name)
        yield f"{name}{signature_of(public)}"
        if not inspect.isclass(public):
            continue
        inherited = {*dir(Exception), *dir(tuple)} - {*getattr(public, "_fields", ())}
        for member, value in inspect.getmembers(public):
            if not member.startswith("_") and member not in inherited:
                yield f"    {member}{signature_of(value) if inspect.isfunction(value) else ''}"


def test_names_and_signatures():
    assert list(surface()) == Path(__file__).with_name("surface.txt").read_text().splitlines()


def test_results_are_made_of_public_types():
    profile = profdata.InstrProfile([profdata.InstrFunction("f", 1, [1])])
    assert type(profile.summary.percentiles[0]) is profdata.Percentile
    assert type(profdata.overlap(profile, profile).functions[0]) is profdata.FunctionOverlap
    assert type(profile.table()) is profdata.Table


def test_nothing_else_is_public():
    assert {name for name in vars(profdata) if name[0] != "_"} <= set(profdata.__all__)
    assert not hasattr(profdata, "InstrModel")


def test_every_name_is_documented():
    pages = (ROOT / "docs" / name for name in ("python-api.md", "coverage.md"))
    page = "".join(each.read_text(encoding="utf-8") for each in pages)
    names = {line.strip().partition("(")[0] for line in surface()}
    homes = (profdata, profdata.InstrProfile, profdata.SampleProfile)
    members = [getattr(home, name) for home in homes for name in dir(home) if name[0] != "_"]
    for function in filter(inspect.isfunction, members):
        parameters = inspect.signature(function).parameters.values()
        names |= {each.name for each in parameters if each.kind is each.KEYWORD_ONLY}
    assert [name for name in sorted(names) if f"`{name}" not in page] == []


def test_importing_the_package_loads_none_of_it():
    script = "import sys, profdata; print(*sorted(n for n in sys.modules if 'profdata.' in n))"
    loaded = run(sys.executable, "-c", script).stdout.split()
    assert loaded == [b"profdata._base", b"profdata._base.version"]


TYPED_USE = """
import io
from pathlib import Path
from typing import assert_type

import profdata

counters = profdata.read(Path("a"), family="instr")
assert_type(counters.with_labels({"a": "b"}).filter(lambda f: f.counts[0]), profdata.InstrProfile)
assert_type(counters.functions[0].counts[0], int)
with open("b", "rb") as file:
    samples = profdata.read(file, family="sample")
assert_type(samples.find("f")[0].lines[1, 0], int)
merged = profdata.merge(["a", (Path("b"), 2), counters, b""], on_warning=print)
profdata.write(merged, io.BytesIO(), llvm="14")
for f in merged.functions:
    assert_type((f.name, f.hash, f.counts[0]), tuple[str, int, int])
assert_type(profdata.merge(["a"], family="sample", threads=2), profdata.SampleProfile)
profdata.merge(["a"], thread=2)  # type: ignore[call-overload]
profdata.InstrFunction("f", 1, [1], value_sites={"indirect_call": [[("g", 1), (0, 1)]]})
profdata.SampleFunction("f", 1, calls={(1, 0): {"g": 1}}, callers=[("main", (1, 0))])
assert_type(profdata.overlap("a", merged).functions[0].similarity, float)
profdata.write(merged, "c", encoding="json")  # type: ignore[arg-type]
assert_type(counters.scale(0.9).rename(str.upper), profdata.InstrProfile)
samples.functions[0].replace(counts=[1])  # type: ignore[call-arg]
assert_type(profdata.merge([(counters, 0.5)], family="instr").table(), profdata.Table)
assert_type(profdata.diff("a", "b").functions[0].base, profdata.FunctionCounts | None)
assert_type(profdata.info("a"), list[profdata.Info])
profdata.absent  # type: ignore[attr-defined]
"""


def test_a_strict_type_checker_accepts_right_use_and_finds_wrong_use(tmp_path):
    require(find_spec("mypy"), "mypy")
    (tmp_path / "use.py").write_text(TYPED_USE)
    done = run(sys.executable, "-m", "mypy", "--strict", "use.py", cwd=tmp_path, status=None)
    assert done.stdout.startswith(b"Success"), done.stdout.decode()
