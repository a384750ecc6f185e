"""Writes a `.pyi` beside each kernel, with what Python sees of the compiled module.

A kernel's source misleads mypy: it has C types, its C functions look like Python's, and half of
each class is in the `.pxd`. `make build` runs this script, and `make lint` has stubtest compare
each stub with the compiled module.
"""

import ast
import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[1] / "src"
FOLDERS = ("profdata/_native", "profdata/*/kernels")
HEADER = """\
# Written by scripts/write_stubs.py. To change a type, change its annotation in the kernel.
import typing as _typing
import typing_extensions as _extensions
"""
# What Cython converts each C type to. The names that a `.pxd` defines are added to these.
PYTHON_TYPES = {
    r"bint": "bool",
    r"double|float": "float",
    r"p_(const_)?u?char|const (char|u8)\*": "bytes",
    r"u?int\d+_t|[us]?(char|short|int|long|longlong)|s?size_t|Py_ssize_t": "int",
}
# Cython's special methods, by the name under which Python finds them, if it does.
SPECIAL_METHODS = {"__dealloc__": None, "__releasebuffer__": None, "__getbuffer__": "__buffer__"}


@dataclass
class Scope:
    """What a `.pxd` declares in one class, or outside any."""

    c_functions: set[str] = field(default_factory=set)
    attributes: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The visibility and the C type of each."""


@dataclass
class Declarations:
    """The parts of a `.pxd` that decide what Python sees."""

    module: Scope = field(default_factory=Scope)
    classes: dict[str, Scope] = field(default_factory=dict)
    types: dict[str, str] = field(default_factory=dict)
    """The Python type for each of its typedefs and structs."""


def python_type(c_type: str, types: dict[str, str]) -> str:
    c_type = c_type.removeprefix("cython.")
    matches = (name for pattern, name in PYTHON_TYPES.items() if re.fullmatch(pattern, c_type))
    return types.get(c_type) or next(matches, c_type)


@cache
def declarations(module: str) -> Declarations:
    found = Declarations()
    pxd = SOURCES / f"{module.replace('.', '/')}.pxd"
    text = re.sub(r"#.*", "", pxd.read_text(encoding="utf-8")) if pxd.exists() else ""
    text = re.sub(r' "\w+" (?=\()', "", text)  # A function may have a name of its own in C.
    for source, names in re.findall(r"^from (\S+) cimport (\([^)]*|.*)", text, re.M):
        known = declarations(source).types
        found.types |= {name: known[name] for name in re.findall(r"\w+", names) if name in known}
    for c_type, name in re.findall(r"^ctypedef (.*) (\w+) *$", text, re.M):
        found.types[name] = python_type(c_type, found.types)
    for name, fields in re.findall(r"^cdef struct (\w+):(.*?)(?=^\S|\Z)", text, re.M | re.S):
        found.types[name] = "dict[str, float]" if "double" in fields.split() else "dict[str, int]"
    scope = found.module
    for indent, line in re.findall(r"^( {4})?cdef (.*?) *$", text, re.M):
        if declared := re.match(r"class (\w+)", line):
            scope = found.classes[declared[1]] = Scope()
        elif declared := re.match(r"[^=]*?(\w+)\(", line):
            (scope if indent else found.module).c_functions.add(declared[1])
        elif declared := re.fullmatch(r"(?:(readonly|public) )?(.*?) ((?:\w+, )*\w+)", line):
            for name in declared[3].split(", "):
                (scope if indent else found.module).attributes[name] = (declared[1], declared[2])
    return found


def decorators(node: ast.FunctionDef | ast.ClassDef) -> set[str]:
    return {ast.unparse(decorator) for decorator in node.decorator_list}


def is_c_function(node: ast.FunctionDef) -> bool:
    return "cython.cfunc" in decorators(node)


def declared_attribute(node: ast.stmt) -> tuple[str, tuple[str, str]] | None:
    """The name, visibility and type in `name = cython.declare(type, visibility=...)`."""
    match node:
        case ast.Assign([ast.Name(name)], ast.Call(function, [c_type, *_], keywords)):
            if ast.unparse(function) == "cython.declare":
                options = {keyword.arg: ast.unparse(keyword.value) for keyword in keywords}
                return name, (options.get("visibility", "").strip("'"), ast.unparse(c_type))
    return None


class Stub(ast.NodeTransformer):
    """Turns the statements of one kernel into those of its stub. `visit` converts an annotation."""

    def __init__(self, module: str) -> None:
        self.pxd = declarations(module)
        self.types = dict(self.pxd.types)
        self.c_names: set[str] = set()

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Name(self.types.get(node.id, node.id))

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        name = ast.unparse(node)
        return ast.Name(python_type(name, self.types)) if name.startswith("cython.") else node

    def statements(self, body: list[ast.stmt]) -> list[str]:
        lines = []
        for node in body:
            if declared := declared_attribute(node):
                self.c_names.add(declared[0])
                continue
            match node:
                case ast.ImportFrom(str(module), names) if module.startswith("cython.cimports."):
                    lines += self.cimport(module.removeprefix("cython.cimports."), names)
                case ast.Import([ast.alias("cython")]):
                    pass
                case ast.Import() | ast.ImportFrom() | ast.If(ast.Name("TYPE_CHECKING")):
                    lines += [] if "__future__" in ast.unparse(node) else [ast.unparse(node)]
                case ast.FunctionDef():
                    lines += self.function(node, self.pxd.module)
                case ast.ClassDef():
                    lines += self.class_(node)
                case ast.AnnAssign(ast.Name(name), annotation):
                    lines.append(f"{name}: {ast.unparse(self.visit(annotation))}")
                case ast.Assign([ast.Name() | ast.Tuple()]):
                    # mypy infers the type from the value, in which C constants are integers.
                    for name in ast.walk(node.value):
                        if isinstance(name, ast.Name) and name.id in self.c_names:
                            name.id = "int()"
                    lines.append(ast.unparse(node))
        return lines

    def cimport(self, module: str, names: list[ast.alias]) -> list[str]:
        """Of the names that a kernel takes from a `.pxd`, only classes exist in Python."""
        pxd = declarations(module)
        lines = []
        for alias in names:
            if alias.name in pxd.classes:
                lines += [] if pxd is self.pxd else [f"from {module} import {ast.unparse(alias)}"]
            elif alias.name in pxd.types:
                self.types[alias.asname or alias.name] = pxd.types[alias.name]
            else:
                self.c_names.add(alias.asname or alias.name)
        return lines

    def function(self, node: ast.FunctionDef, scope: Scope) -> list[str]:
        name = SPECIAL_METHODS.get(node.name, node.name)
        if name is None or node.name in scope.c_functions or is_c_function(node):
            return []
        if name == "__buffer__":
            return ["def __buffer__(self, flags: int, /) -> memoryview: ..."]
        if name.startswith("__") and name not in ("__init__", "__call__"):
            # Python passes the arguments of an operator by position.
            node.args.posonlyargs, node.args.args = node.args.posonlyargs + node.args.args, []
        node.args.defaults = [ast.Constant(...) for _ in node.args.defaults]
        node.args.kw_defaults = [value and ast.Constant(...) for value in node.args.kw_defaults]
        result = f" -> {ast.unparse(self.visit(node.returns))}" if node.returns else ""
        kept = [f"@{text}" for text in sorted(decorators(node)) if not text.startswith("cython.")]
        return [*kept, f"def {name}({ast.unparse(self.visit(node.args))}){result}: ..."]

    def class_(self, node: ast.ClassDef) -> list[str]:
        scope = self.pxd.classes.get(node.name, Scope())
        is_compiled = "cython.cclass" in decorators(node) or node.name in self.pxd.classes
        attributes = scope.attributes | dict(filter(None, map(declared_attribute, node.body)))
        # C knows only `list` or `object`; an annotation such as `self.rows: list[int]` says more.
        annotations = {
            ast.unparse(inner.target): ast.unparse(self.visit(inner.annotation))
            for inner in ast.walk(node)
            if isinstance(inner, ast.AnnAssign)
        }
        body = []
        for name, (visibility, c_type) in attributes.items():
            kind = annotations.get(f"self.{name}") or python_type(c_type, self.types)
            if visibility == "readonly":
                body += ["@property", f"def {name}(self) -> {kind}: ..."]
            elif visibility == "public":
                body.append(f"{name}: {kind}")
        methods = {inner.name: inner for inner in node.body if isinstance(inner, ast.FunctionDef)}
        if (allocator := methods.get("__cinit__")) and "__init__" not in methods:
            allocator.name = "__init__"
        for inner in node.body:
            if isinstance(inner, ast.FunctionDef) and inner.name != "__cinit__":
                body += self.function(inner, scope)
            elif isinstance(inner, ast.AnnAssign) and is_compiled:
                attributes[ast.unparse(inner.target)] = ("", "")
            elif isinstance(inner, ast.AnnAssign | ast.Assign) and not declared_attribute(inner):
                body.append(ast.unparse(self.visit(inner)))
        marks = []
        adds_method_table = not node.bases and any(map(is_c_function, methods.values()))
        if "cython.final" in decorators(node):
            marks = ["@_typing.final"]
        elif is_compiled and (attributes or adds_method_table):
            marks = ["@_extensions.disjoint_base"]
        head = f"class {node.name}({', '.join(map(ast.unparse, node.bases))}):"
        return [*marks, head, *(f"    {line}" for line in body or ["..."])]


def stub_text(kernel: Path) -> str:
    module = ".".join(kernel.relative_to(SOURCES).with_suffix("").parts)
    lines = Stub(module).statements(ast.parse(kernel.read_bytes(), kernel).body)
    return HEADER + "".join(f"{line}\n" for line in lines)


def main() -> None:
    kernels = [path for folder in FOLDERS for path in SOURCES.glob(f"{folder}/*.py")]
    stubs = {path.with_suffix(".pyi"): path for path in kernels if path.stem != "__init__"}
    for folder in FOLDERS:
        for outdated in set(SOURCES.glob(f"{folder}/*.pyi")) - stubs.keys():
            outdated.unlink()
    for stub, kernel in stubs.items():
        stub.write_text(stub_text(kernel), encoding="utf-8")


if __name__ == "__main__":
    main()
