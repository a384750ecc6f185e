"""One run of the `real` workload. Like a test, it uses only the parts that its seed picks."""

import sys
from random import Random

from rapidfuzz import distance, fuzz, process, utils

# Each width of character, and each range of lengths, has template instances of its own.
ALPHABETS = ("abcdefgh ", "abc déñü", "αβγδεζ ηθ", "ab 😀😁😂")
LENGTHS = (4, 12, 30, 60, 150)
EDIT_METRICS = (distance.Levenshtein, distance.Indel, distance.LCSseq, distance.Hamming)
METRICS = (
    *EDIT_METRICS,
    distance.DamerauLevenshtein,
    distance.OSA,
    distance.Jaro,
    distance.JaroWinkler,
    distance.Prefix,
    distance.Postfix,
)
SCORERS = (
    fuzz.ratio,
    fuzz.partial_ratio,
    fuzz.token_sort_ratio,
    fuzz.token_set_ratio,
    fuzz.partial_token_ratio,
    fuzz.WRatio,
    fuzz.QRatio,
    *(metric.distance for metric in METRICS),
    *(metric.similarity for metric in METRICS),
    *(metric.normalized_distance for metric in METRICS),
    *(metric.normalized_similarity for metric in METRICS),
)


def text(rng: Random) -> str:
    return "".join(rng.choices(rng.choice(ALPHABETS), k=rng.choice(LENGTHS)))


def main(rng: Random) -> None:
    for scorer in rng.sample(SCORERS, rng.randint(2, 12)):
        choices = [text(rng) for _ in range(rng.randint(3, 20))]
        processor = rng.choice((None, utils.default_process))
        scorer(text(rng), text(rng), processor=processor)
        search = rng.choice((process.extract, process.extractOne))
        search(text(rng), choices, scorer=scorer, processor=processor)
    for _ in range(rng.randrange(10)):
        source, target = text(rng), text(rng)
        edits = rng.choice(EDIT_METRICS).editops(source, target)
        edits.as_opcodes().apply(source, target)


if __name__ == "__main__":
    main(Random(int(sys.argv[1])))
