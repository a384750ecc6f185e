"""Labels as lines of text."""

from profdata._labels.model import Labels


def label_lines(labels: Labels, indent: str = "") -> str:
    """`KEY=VALUE` for each value. Further lines of a value are indented, so none looks a label."""
    return "".join(
        indent + f"{key}={value}".replace("\n", f"\n{indent}  ") + "\n"
        for key, values in labels.items()
        for value in values
    )
