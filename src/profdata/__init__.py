"""Read, merge and write LLVM profiles of every version. Only the names here are public."""

from profdata._base.version import VERSION as __version__

__all__ = [
    "Allocation",
    "CallSite",
    "CallSiteDiff",
    "CoverageReport",
    "CoverageTally",
    "CoverageTotals",
    "Diagnostic",
    "Diff",
    "FileCoverage",
    "Frame",
    "FunctionCounts",
    "FunctionCoverage",
    "FunctionDiff",
    "FunctionOverlap",
    "Info",
    "InstrFunction",
    "InstrProfile",
    "MemoryFunction",
    "MemoryProfile",
    "Overlap",
    "Percentile",
    "ProfileError",
    "ProfileWarning",
    "SampleFunction",
    "SampleProfile",
    "Summary",
    "Table",
    "TopTarget",
    "__version__",
    "coverage",
    "diff",
    "export",
    "info",
    "merge",
    "order",
    "overlap",
    "read",
    "write",
]

# Every run of the command imports this file, so a name is imported when it is first used.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from profdata._api.analysis import FunctionOverlap, Overlap, order, overlap
    from profdata._api.coverage import (
        CoverageReport,
        CoverageTally,
        CoverageTotals,
        FileCoverage,
        FunctionCoverage,
        coverage,
    )
    from profdata._api.diffing import (
        CallSiteDiff,
        Diff,
        FunctionCounts,
        FunctionDiff,
        TopTarget,
        diff,
    )
    from profdata._api.instr_function import InstrFunction
    from profdata._api.instr_profile import InstrProfile
    from profdata._api.memory_function import Allocation, CallSite, Frame, MemoryFunction
    from profdata._api.memory_profile import MemoryProfile
    from profdata._api.public import merge, read, write
    from profdata._api.reports import Info, export, info
    from profdata._api.sample_function import SampleFunction
    from profdata._api.sample_profile import SampleProfile
    from profdata._api.summary import Percentile, Summary
    from profdata._api.table import Table
    from profdata._api.warning import ProfileWarning
    from profdata._base.diagnostics import Diagnostic, ProfileError
else:
    del TYPE_CHECKING
    _HOMES = {
        "Allocation": "_api.memory_function",
        "CallSite": "_api.memory_function",
        "CallSiteDiff": "_api.diffing",
        "CoverageReport": "_api.coverage",
        "CoverageTally": "_api.coverage",
        "CoverageTotals": "_api.coverage",
        "Diagnostic": "_base.diagnostics",
        "Diff": "_api.diffing",
        "FileCoverage": "_api.coverage",
        "Frame": "_api.memory_function",
        "FunctionCounts": "_api.diffing",
        "FunctionCoverage": "_api.coverage",
        "FunctionDiff": "_api.diffing",
        "FunctionOverlap": "_api.analysis",
        "Info": "_api.reports",
        "InstrFunction": "_api.instr_function",
        "InstrProfile": "_api.instr_profile",
        "MemoryFunction": "_api.memory_function",
        "MemoryProfile": "_api.memory_profile",
        "Overlap": "_api.analysis",
        "Percentile": "_api.summary",
        "ProfileError": "_base.diagnostics",
        "ProfileWarning": "_api.warning",
        "SampleFunction": "_api.sample_function",
        "SampleProfile": "_api.sample_profile",
        "Summary": "_api.summary",
        "Table": "_api.table",
        "TopTarget": "_api.diffing",
        "coverage": "_api.coverage",
        "diff": "_api.diffing",
        "export": "_api.reports",
        "info": "_api.reports",
        "merge": "_api.public",
        "order": "_api.analysis",
        "overlap": "_api.analysis",
        "read": "_api.public",
        "write": "_api.public",
    }

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name not in _HOMES:
            raise AttributeError(f"module 'profdata' has no attribute '{name}'")
        globals()[name] = getattr(import_module(f"profdata.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
