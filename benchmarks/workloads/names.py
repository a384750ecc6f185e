"""Seeded randomness, and symbol names that look like those of a C++ code base."""

from __future__ import annotations

from random import Random

SEED = "llvm-profdata workloads 1"

WORDS = """
access adapter address alloc array async attribute backend base binding block buffer build bundle
cache callback channel check child chunk client clone codec column commit compare config connect
context convert cookie create cursor decode default delegate device dispatch document element
encode engine entry error event factory field filter find flush format frame graph group handle
header host image index input insert item iterator layer layout limit listener load lock manager
map media merge message metric model module network node notify object observer option output
packet page parse path peer policy pool process provider proxy query queue range read record
reduce registry remove render request reset resolve resource result route scan schema scope
segment send server service shape signal socket source state status store stream string style
surface symbol sync table target task thread timer token trace tree update value view visit write
""".split()  # noqa: SIM905
STANDARD_TYPES = (
    *["i", "j", "m", "b", "d", "f", "Pv", "PKc", "S1_", "RKS2_", "PS3_", "OS4_"],
    "RKNSt3__112basic_stringIcNS_11char_traitsIcEENS_9allocatorIcEEEE",
    "NSt3__117basic_string_viewIcNS_11char_traitsIcEEEE",
)
TEMPLATES = ("6vector", "10unique_ptr", "10shared_ptr", "8optional", "8function", "4span")


def seeded(*key: object) -> Random:
    return Random(f"{SEED} {key}")


def identifier(rng: Random, words: int) -> str:
    text = "".join(word.title() for word in rng.sample(WORDS, words))
    return f"{len(text)}{text}"


def mangled_names(namespace: str, count: int) -> list[str]:
    """Distinct mangled names of 60 to 150 bytes, as repetitive as those of one source file."""
    rng = seeded("names", namespace)
    classes = [identifier(rng, rng.randint(2, 4)) for _ in range(3 + count // 15)]
    types = [
        *STANDARD_TYPES,
        *(f"RKNS_{name}E" for name in classes),
        *(f"NSt3__1{rng.choice(TEMPLATES)}INS_{name}EEE" for name in classes),
    ]
    names: dict[str, None] = {}
    while len(names) < count:
        name = f"_ZN{len(namespace)}{namespace}{rng.choice(classes)}"
        name += identifier(rng, rng.randint(1, 3)) + "E"
        length = rng.randint(60, 125)
        while len(name) < length:
            name += rng.choice(types)
        if len(name) <= 150:
            names[name] = None
    return list(names)
