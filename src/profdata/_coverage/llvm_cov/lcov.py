"""`export -format=lcov`, as in llvm-cov's CoverageExporterLcov.cpp."""

from __future__ import annotations

from profdata._base.hints import Iterator, Sequence
from profdata._base.workers import Workers
from profdata._coverage.kernels.branches import branches_of
from profdata._coverage.kernels.lcov import write_branches, write_functions, write_lines
from profdata._coverage.llvm_cov.export import ExportOptions
from profdata._coverage.views import Coverage
from profdata._native.buffer import Buffer
from profdata._native.rows import escaped


def lcov_records(
    coverage: Coverage, paths: Sequence[bytes], options: ExportOptions, workers: Workers
) -> Iterator[memoryview]:
    """One record for each path."""
    functions = coverage.functions
    names = escaped(functions.mappings.names, b"\r\n", _on_one_line, b"")

    def record(path: bytes) -> memoryview:
        file = coverage.file(path)
        totals = file.totals()
        out = Buffer(b"SF:%b\n" % _on_one_line(path))
        if not (options.summary_only or options.skip_functions):
            write_functions(functions, file.file, names, out)
        out.write(b"FNF:%d\nFNH:%d\n" % (totals.functions.total, totals.functions.covered))
        if not options.summary_only:
            write_lines(file.sweep, out)
        if not (options.summary_only or options.skip_branches):
            unify = options.unify_instantiations
            write_branches(branches_of(functions, file.file, unify), out)
        if not options.skip_branches:
            out.write(b"BRF:%d\nBRH:%d\n" % (totals.branches.total, totals.branches.covered))
        out.write(b"LF:%d\nLH:%d\nend_of_record\n" % (totals.lines.total, totals.lines.covered))
        return out.view()

    return workers.map(record, paths)


def _on_one_line(name: bytes) -> bytes:
    """The format has no escapes, but a line break in a name must not start another row."""
    return name.replace(b"\n", b"\\n").replace(b"\r", b"\\r")
