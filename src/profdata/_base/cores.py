"""How many cores this process can keep busy."""

import os

from profdata._base.functions import cache

_OWN_GROUPS = "/proc/self/cgroup"
_GROUPS_FOLDER = "/sys/fs/cgroup"


def usable_cores() -> int:
    """How many cores the process may use, or fewer if its container has a quota of CPU time."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([cores or 1, *_quotas(_OWN_GROUPS, _GROUPS_FOLDER)])


@cache
def _quotas(own_groups: str, root: str) -> list[int]:
    """In cores, rounded up: the limits of our control group and of those above it."""
    quotas = []
    for line in _read(own_groups).splitlines():
        controllers, _, group = line.partition(":")[2].partition(":")
        if controllers and "cpu" not in controllers.split(","):
            continue
        steps = group.rstrip("/").split("/")
        for depth in range(len(steps)):
            path = "/".join(steps[: depth + 1])
            # Version 1 of cgroups has a tree for each controller, and a file for each number.
            if controllers:
                files = [f"{root}/cpu{path}/cpu.cfs_{name}_us" for name in ("quota", "period")]
            else:
                files = [f"{root}{path}/cpu.max"]
            numbers = " ".join(map(_read, files)).split()
            if len(numbers) == 2 and all(each.isdigit() and int(each) for each in numbers):
                quotas.append(-(-int(numbers[0]) // int(numbers[1])))
    return quotas


def _read(path: str) -> str:
    """These are the kernel's settings and no inputs, so they do not go through `_io`."""
    try:
        with open(path, "rb", buffering=0) as file:
            return os.fsdecode(file.read())
    except OSError:
        return ""
