"""`export -format=text`, as in llvm-cov's CoverageExporterJson.cpp, written piece by piece."""

from __future__ import annotations

from profdata._base import optional, thresholds
from profdata._base.functions import partial
from profdata._base.hints import Callable, Iterable, Iterator, Sequence
from profdata._base.workers import Workers, ranges_of
from profdata._coverage.kernels.json_rows import JsonRows
from profdata._coverage.llvm_cov.export import ExportOptions
from profdata._coverage.model import Decision, Tally, Totals, added
from profdata._coverage.views import Coverage, SourceFile
from profdata._native.buffer import Buffer
from profdata._native.column import Column
from profdata._native.rows import escaped

_END = b'}],"type":"llvm.coverage.json.export","version":"3.1.0"}'
_NEEDS_ESCAPE = bytes([*range(0x20), *b'"\\', *range(0x80, 0x100)])
_WORDS = {True: b"true", False: b"false", None: b"null"}

_Job = Callable[[Buffer], None]
"""Writes one piece of the output, on any thread."""


def json_pieces(
    coverage: Coverage, paths: Sequence[bytes], options: ExportOptions, workers: Workers
) -> Iterator[bytes | memoryview]:
    """The document. Only a few pieces exist at a time, and none is much above a file's size."""
    export = _Export(coverage, options)
    yield b'{"data":[{"files":['
    yield from workers.map(_written, export.file_jobs(sorted(paths)))
    if not (options.summary_only or options.skip_functions):
        yield b'],"functions":['
        yield from workers.map(_written, export.function_jobs())
    yield b'],"totals":' + _summary(added(export.totals)) + _END


def _written(job: _Job) -> memoryview:
    out = Buffer()
    job(out)
    return out.view()


class _Export:
    def __init__(self, coverage: Coverage, options: ExportOptions) -> None:
        self.totals: list[Totals] = []
        self._coverage = coverage
        self._options = options
        functions = coverage.functions
        self._paths = escaped(functions.paths, _NEEDS_ESCAPE, _in_quotes, b"")
        names = escaped(functions.mappings.names, _NEEDS_ESCAPE, _in_quotes, b"")
        decisions = {number: _decisions(each) for number, each in coverage.decisions.items()}
        self._rows = JsonRows(functions, names, self._paths, decisions)

    def file_jobs(self, paths: Sequence[bytes]) -> Iterator[_Job]:
        """One job for most files; more for a file whose expansions are large."""
        for index, path in enumerate(paths):
            file = self._coverage.file(path)
            batches: list[Column] = []
            if not (self._options.summary_only or self._options.skip_expansions):
                batches = self._rows.expansion_batches(file.defined, thresholds.REGIONS_IN_A_PIECE)
            batches = batches or [Column()]
            for part, batch in enumerate(batches):
                is_last = part + 1 == len(batches)
                yield partial(self._write_file, file, bool(index or part), batch, not part, is_last)

    def _write_file(
        self,
        file: SourceFile,
        follows: bool,
        batch: Column,
        is_first: bool,
        is_last: bool,
        out: Buffer,
    ) -> None:
        has_details = not self._options.summary_only
        has_expansions = has_details and not self._options.skip_expansions
        out.write(b"," * follows + b"{" * is_first)
        if is_first and has_details:
            out.write(b'"branches":[')
            self._rows.branches(file.members, file.file, out)
            out.write(b'],"expansions":[' if has_expansions else b"],")
        if len(batch):
            self._rows.expansions(batch, out)
        if not is_last:
            return
        out.write(b'%b"filename":"%b",' % (b"]," * has_expansions, self._paths[file.file]))
        if has_details:
            out.write(b'"mcdc_records":[%b],"segments":[' % _decisions(file.decisions()))
            self._rows.segments(file.sweep, out)
            out.write(b"],")
        totals = file.totals()
        self.totals.append(totals)
        out.write(b'"summary":%b}' % _summary(totals))

    def function_jobs(self) -> Iterator[_Job]:
        for piece in ranges_of(len(self._coverage.functions), thresholds.FUNCTIONS_IN_A_PIECE):
            yield partial(self._write_functions, piece.start, piece.stop)

    def _write_functions(self, first: int, stop: int, out: Buffer) -> None:
        out.write(b"," if first else b"")
        self._rows.function_list(first, stop, out)


def _in_quotes(name: bytes) -> bytes:
    """Without the quotes themselves. As in LLVM, bytes that are not UTF-8 become U+FFFD."""
    return optional.json.dumps(name.decode(errors="replace"), ensure_ascii=False)[1:-1].encode()


def _decisions(decisions: Iterable[Decision]) -> bytes:
    return b",".join(map(_decision, decisions))


def _decision(decision: Decision) -> bytes:
    true = sum(vector.result for vector in decision.vectors)
    pairs = b",".join(_WORDS[each.pair is not None] for each in decision.conditions)
    vectors = b",".join(
        b'{"conditions":[%b],"executed":true,"result":%b}'
        % (b",".join(map(_WORDS.__getitem__, values)), _WORDS[result])
        for values, result in decision.vectors
    )
    numbers = *decision[:4], true, len(decision.vectors) - true, decision.file_id
    return b"[%d,%d,%d,%d,%d,%d,%d,0,5,[%b],[%b]]" % (*numbers, pairs, vectors)


def _summary(totals: Totals) -> bytes:
    return (
        b'{"branches":%b,"functions":%b,"instantiations":%b,"lines":%b,"mcdc":%b,"regions":%b}'
        % (
            _tally(totals.branches, with_missed=True),
            _tally(totals.functions),
            _tally(totals.instantiations),
            _tally(totals.lines),
            _tally(totals.mcdc, with_missed=True),
            _tally(totals.regions, with_missed=True),
        )
    )


def _tally(tally: Tally, *, with_missed: bool = False) -> bytes:
    missed = b'"notcovered":%d,' % tally.missed if with_missed else b""
    fields = tally.total, tally.covered, missed, tally.percent
    return b'{"count":%d,"covered":%d,%b"percent":%.17g}' % fields
