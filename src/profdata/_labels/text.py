"""Labels as lines of text."""

from profdata._labels.model import Labels


def label_lines(labels: Labels, indent: str = "") -> str:
    """A line `KEY=VALUE` for each value.

    A value's further lines are indented, so that none of them looks like another label.
    """
    return "".join(
        indent + f"{key}={value}".replace("\n", f"\n{indent}  ") + "\n"
        for key, values in labels.items()
        for value in values
    )
