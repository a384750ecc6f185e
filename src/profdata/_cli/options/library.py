"""Options of LLVM's profile library, which llvm-profdata accepts without listing them."""

from profdata._cli.options.records import Arguments, flag, optional
from profdata._cli.options.values import natural

_FOR_COMPILERS = "Only compilers use it; llvm-profdata accepts it"


class UnusedLibraryArguments(Arguments):
    """These change nothing in llvm-profdata either."""

    enable_name_compression = flag(_FOR_COMPILERS)
    profile_summary_huge_working_set_size_threshold = optional(_FOR_COMPILERS, "N", natural)
    profile_summary_large_working_set_size_threshold = optional(_FOR_COMPILERS, "N", natural)


class SampleLibraryArguments(Arguments, family="sample"):
    """These change the summary and the symbol list."""

    profile_summary_contextless = flag("With =false, a summary counts each context apart")
    profile_symbol_list_cutoff = optional("Read only N names of each symbol list", "N", natural)

    @property
    def summary_by_context(self) -> bool:
        """Without the option, a summary adds up each function's contexts."""
        is_given = any(option.name == "profile-summary-contextless" for option in self.given)
        return is_given and not self.profile_summary_contextless
