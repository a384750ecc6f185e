import compileall
import shutil
import sys
from pathlib import Path

import profdata
from support import run

SCRIPT = (
    "import profdata._cli, profdata._base.text as text; "
    "print(type(text.__loader__).__name__, text.counted(2, 'file'))"
)


def test_compiled_code_is_used_only_while_its_source_is_unchanged(tmp_path):
    package, copy = Path(profdata.__file__).parent, tmp_path / "profdata"
    shutil.copytree(package / "_base", copy / "_base", ignore=shutil.ignore_patterns("*.pyc"))
    (copy / "_cli").mkdir()
    for name in ("__init__.py", "_cli/__init__.py"):
        shutil.copy(package / name, copy / name)

    def printed():
        return run(sys.executable, "-B", "-c", SCRIPT, cwd=tmp_path).stdout.decode().strip()

    assert printed() == "SourceFileLoader 2 files"
    compileall.compile_dir(copy, quiet=1)
    assert printed() == "_Loader 2 files"
    with (copy / "_base/text.py").open("a") as source:
        source.write("counted = lambda *_: 'changed'\n")
    assert printed() == "SourceFileLoader changed"
