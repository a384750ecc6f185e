"""The options that several commands take."""

from profdata._cli.options.records import (
    Arguments,
    CommandArguments,
    flag,
    optional,
    repeated,
    switch,
    value,
)
from profdata._cli.options.values import natural, one_of
from profdata._pipeline.left_out import skip_limit


class OutputArguments(CommandArguments):
    """For a command that writes one file."""

    output = value("Write to FILE; - is standard output", "FILE", str, "-", aliases="o")


class FamilyArguments(OutputArguments):
    """For a command that reads profiles of any family."""

    family = switch(
        instr="Accept only instrumentation profiles", sample="Accept only sample profiles"
    )


class ReportArguments(FamilyArguments):
    """For a command that reports on one profile, which a file may hold beside another."""

    family = switch(
        instr="Accept only instrumentation profiles",
        sample="Accept only sample profiles",
        memory="Accept only memory profiles",
    )


class MemoryArguments(Arguments):
    """For a command that reads raw memory profiles."""

    profiled_binary = repeated(
        "The program that wrote a memory profile, or one of its libraries",
        "FILE",
        str,
        family="memory",
    )
    debug_file_directory = repeated("Find binaries by build ID in DIR", "DIR", str, family="memory")
    debuginfod = flag("Fetch binaries by build ID from DEBUGINFOD_URLS", family="memory")


class ChoiceArguments(Arguments):
    """For a command that looks for files in folders and archives."""

    include = repeated("In folders and archives, take only the files that match", "GLOB", str)
    exclude = repeated("In folders and archives, pass over what matches", "GLOB", str)


class SkipArguments(Arguments):
    """For a command that merges many inputs, and may leave some out."""

    max_skipped = optional(
        "Fail if more inputs than this are empty, damaged or not selected", "N|N%", skip_limit
    )


class ListArguments(ChoiceArguments):
    """For a command that takes many inputs."""

    input_files = optional(
        "Read inputs from FILE, one NAME or WEIGHT,NAME a line", "FILE", str, aliases="f"
    )
    weighted_input = repeated(
        "Add an input, with its counts multiplied by 3 or by 0.9", "WEIGHT,FILE", str
    )


class InputArguments(ListArguments, SkipArguments):
    """For a command that merges many inputs."""


class DemangleArguments(Arguments):
    """For a command that prints names."""

    demangle = flag("Print C++ and Rust names as in the source")


class NamesArguments(Arguments, family="sample"):
    """For a command that can restore the names of a hashed profile."""

    names_from = repeated(
        "Restore hashed names from a binary, or a list with one name a line", "FILE", str
    )


class LabelFileArguments(Arguments):
    """For a command that sets labels."""

    labels_from = repeated("Set the labels in FILE, a flat YAML or JSON mapping", "FILE", str)


class PassArguments(Arguments, family="sample"):
    """For a command that can see samples as one pass of the compiler does."""

    fs_discriminator_pass = optional(
        "Keep flow-sensitive discriminators up to Base, Pass1, Pass2, Pass3 or PassLast",
        "PASS",
        one_of("Base", "Pass1", "Pass2", "Pass3", "PassLast"),
    )


class DiscriminatorArguments(PassArguments, family="sample"):
    """As `PassArguments`, with the option that marks a profile as flow-sensitive."""

    profile_isfs = flag("Mark the discriminators as flow-sensitive")


def most_probe_warnings(*, needs: str) -> int:
    """The option `--max-debug-info-correlation-warnings`."""
    help = "Warnings to print about one binary's debug information; 0 is no limit"
    return value(help, "N", natural, 5, needs=needs)
