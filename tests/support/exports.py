"""Reads what `profdata diff` and `profdata export` write, without the code that wrote it."""

import csv
import io
import json
from collections import Counter

from profdata._cli.main import main


class Commands:
    """Runs the commands in this process, on files or on profiles given as text."""

    def __init__(self, folder):
        self.folder = folder
        self.made = 0

    def file(self, profile):
        if not isinstance(profile, str):
            return profile
        self.made += 1
        path = self.folder / f"{self.made}.proftext"
        path.write_bytes(profile.encode("utf-8", "surrogateescape"))
        return path

    def run(self, *words, status=0):
        self.made += 1
        output = self.folder / f"{self.made}.out"
        assert main([*map(str, words), "-o", str(output)]) == status
        return output

    def merged(self, profile, *options):
        return self.run("merge", *options, self.file(profile))

    def diff(self, base, test, *options, status=0):
        output = self.run("diff", *options, self.file(base), self.file(test), status=status)
        return output.read_text()

    def diff_json(self, base, test, *options):
        return json.loads(self.diff(base, test, "--json", *options))

    def changes(self, base, test, *options):
        functions = self.diff_json(base, test, *options)["functions"]
        return [(function["name"], function["change"]) for function in functions]

    def export(self, form, profile, *options, status=0):
        return self.run("export", f"--format={form}", *options, self.file(profile), status=status)

    def folded(self, profile, *options):
        stacks = Counter()
        for line in self.export("folded", profile, *options).read_text().splitlines():
            stack, _, count = line.rpartition(" ")
            stacks[tuple(stack.split(";"))] += int(count)
        return dict(stacks)

    def rows(self, profile, *options):
        text = self.export("csv", profile, *options).read_bytes().decode()
        return list(csv.DictReader(io.StringIO(text, newline=""), strict=True))


def stacks_in_text(text):
    """The body lines of a sample profile in the text encoding, added up by their stacks."""
    stacks = Counter()
    for line in text.splitlines():
        body = line.lstrip(" ")
        depth = len(line) - len(body)
        if not body or body[0] in "!#" or ": vtables " in body:
            continue
        if not depth:
            title = body.rsplit(":", 2)[0]
            *callers, leaf = title[1:-1].split(" @ ") if title[0] == "[" else [title]
            path = [(*(caller.rpartition(":")[0] for caller in callers), leaf)]
            continue
        del path[depth:]
        rest = body.partition(": ")[2]
        if (count := rest.partition(" ")[0]).isdigit():
            stacks[path[-1]] += int(count)
        else:
            path.append((*path[-1], rest.rpartition(":")[0]))
    return dict(+stacks)
