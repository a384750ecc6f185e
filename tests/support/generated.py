"""Seeded text profiles, large enough for thresholds, trimming and ordering to matter."""

import random

from support.instr import record


def _count(rng):
    return int(10 ** rng.uniform(-0.5, 5))


def _location(rng):
    return f"{rng.randrange(4)}{rng.choice(['', '', '.2'])}"


def _body(rng, names, indent, depth, probes):
    """Lines, and inlinees at locations of their own and of the lines."""
    lines = []
    for location in {_location(rng): None for _ in range(rng.randrange(5))}:
        count = _count(rng)
        targets = rng.sample(names, rng.choice([0, 1, 1, 3]))
        calls = "".join(f" {name}:{rng.choice([count, count // 2, 3])}" for name in targets)
        lines.append(f"{' ' * indent}{location}: {count}{calls}\n")
    sites = {(_location(rng), rng.choice(names)): None for _ in range(rng.randrange(depth + 1))}
    for location, name in sites:
        lines.append(f"{' ' * indent}{location}: {name}:{_count(rng)}\n")
        lines += _body(rng, names, indent + 1, depth - 1, probes)
        lines += [f"{' ' * indent} !CFGChecksum: {_checksum(name)}\n"] * probes
    return lines


def _checksum(name):
    return sum(name.encode())


def nested_samples(seed, names, *, probes=False):
    rng = random.Random(seed)
    lines = []
    for name in rng.sample(names, len(names) * 2 // 3):
        lines.append(f"{name}:{_count(rng)}:{_count(rng)}\n")
        lines += _body(rng, names, 1, 3, probes)
        lines += [f" !CFGChecksum: {_checksum(name)}\n"] * probes
    return "".join(lines)


def context_samples(seed, names, *, contexts=150, probes=False):
    """Some contexts in the middle of a chain have no record."""
    rng = random.Random(seed)
    leaves = {name: name for name in names[:3]}
    titles = list(leaves)
    while len(titles) < contexts:
        leaf = rng.choice(names)
        title = f"{rng.choice(titles)}:{_location(rng)} @ {leaf}" if rng.random() < 0.95 else leaf
        titles += [title] * (title not in leaves)
        leaves[title] = leaf
    lines = []
    for title, leaf in leaves.items():
        if rng.random() < 0.8:
            lines.append(f"[{title}]:{_count(rng)}:{_count(rng)}\n")
            lines += _body(rng, names, 1, 0, probes)
            lines += [f" !CFGChecksum: {_checksum(leaf)}\n"] * probes
            lines += [f" !Attributes: {rng.randrange(4)}\n"] * (seed % 2)
    return "".join(lines)


def counted_functions(seed, names):
    """A few hot functions among cold ones, with more or fewer zeros and some call targets."""
    rng = random.Random(seed)
    records = [":ir\n"]
    for name in names:
        largest, zeros = rng.choice([1, 5, 40, 40, 3000, 10**8]), rng.choice([0, 0.5, 0.7, 1])
        size = rng.choice([1, 9, 10, 10, 20])
        counters = [rng.randint(1, largest) * (rng.random() >= zeros) for _ in range(size)]
        sites = {0: [[(rng.choice(names), rng.randint(1, largest))]]} if rng.random() < 0.3 else {}
        for hashed in range(1, rng.choice([2] * 9 + [3])):
            records.append(record(name, hashed, counters, sites=sites))
    return "".join(records)


def temporal_profile(traces):
    header = f":ir\n:temporal_prof_traces\n{len(traces)}\n{len(traces)}\n"
    listed = ("1\n" + "".join(f"{name}," for name in trace) + "\n" for trace in traces)
    names = sorted({name for trace in traces for name in trace})
    return "".join([header, *listed, *(record(name, 1, [1]) for name in names)])


def _jittered(rng, functions, reach):
    places = sorted((place + rng.gauss(0, reach), each) for place, each in enumerate(functions))
    return [each for _, each in places]


def _modules(rng, functions):
    modules = []
    while functions:
        size = rng.randint(3, 120)
        modules.append(functions[:size])
        functions = functions[size:]
    return modules


def features(rng, functions, runs):
    """Each run uses modules by their popularity, in roughly one order."""
    modules = [(rng.random(), module) for module in _modules(rng, functions)]
    for _ in range(runs):
        used = [module for popularity, module in modules if rng.random() < popularity]
        yield [name for module in _jittered(rng, used, 4) for name in module if rng.random() < 0.9]


def scenarios(rng, functions, runs):
    """A common start, then one of a few paths through the rest."""
    common, rest = functions[: len(functions) // 10], functions[len(functions) // 10 :]
    paths = [rng.sample(rest, len(rest) // 3) for _ in range(4)]
    for run in range(runs):
        yield _jittered(rng, common + paths[run % 4], 10)


def threads(rng, functions, runs):
    """The same functions in every run, in an order that only roughly repeats."""
    for _ in range(runs):
        yield _jittered(rng, functions, len(functions) / 20)


def shuffled_modules(rng, functions, runs):
    """Modules stay whole, and come in any order."""
    modules = _modules(rng, functions)
    for _ in range(runs):
        yield [name for module in rng.sample(modules, len(modules) // 2) for name in module]


def popularity(rng, functions, runs):
    """No structure, except that some functions are called sooner and more often."""
    for _ in range(runs):
        times = sorted((rng.expovariate(1 / (at + 1)), name) for at, name in enumerate(functions))
        yield [name for _, name in times[: len(functions) // 2]]


def call_graph(rng, functions, runs):
    """A walk from the first function, in which each call has its own chance."""
    chances = (1, 1, 0.8, 0.3, 0.05)
    calls = {
        name: [(rng.choice(functions[at:][: 3 * at + 20]), rng.choice(chances)) for _ in range(4)]
        for at, name in enumerate(functions)
    }
    for _ in range(runs):
        seen, pending = {}, functions[:5]
        while pending:
            if (name := pending.pop()) not in seen:
                seen[name] = None
                pending += [callee for callee, chance in calls[name] if rng.random() < chance]
        yield list(seen)


TRACE_KINDS = (features, scenarios, threads, shuffled_modules, popularity, call_graph)


def traces_of(kind, seed, functions, runs):
    rng = random.Random(seed)
    names = [f"f{number}" for number in rng.sample(range(functions), functions)]
    return [trace for trace in kind(rng, names, runs) if trace]
