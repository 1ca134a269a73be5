"""Puts cases to real Hadoop, and prints each with the answer, one a line.

`config` and `jobs` draw the cases from a seed, and the versions take equal turns.
`record` reads them from standard input, and asks the versions that their `hadoop` field names, or else all.
"""

import argparse
import itertools
import json
import sys
from collections.abc import Iterator

from configs import draw_configs
from draft import Dice, Json
from jobs import draw_jobs
from oracle import Oracle, start

VERSIONS = ["3.3", "3.4", "3.5"]
KINDS = {"config": ("config", draw_configs), "jobs": ("allocate", draw_jobs)}
#: So many draws in a row without a verdict mean a broken oracle, not bad luck.
PATIENCE = 100


def main() -> None:
    parser = argparse.ArgumentParser("generate", description=__doc__)
    parser.add_argument("kind", choices=[*KINDS, "record"])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=300)
    args = parser.parse_args()
    if args.kind == "record":
        cases = record([json.loads(line) for line in sys.stdin])
    else:
        cases = generate(args.kind, args.seed, args.count)
    for case in cases:
        print(json.dumps(case, separators=(",", ":")), flush=True)


def generate(kind: str, seed: int, count: int) -> Iterator[Json]:
    mode, _ = KINDS[kind]
    for turn, version in enumerate(VERSIONS):
        with start(version, mode) as oracle:
            yield from itertools.islice(endless(kind, seed, oracle), len(range(turn, count, len(VERSIONS))))


def endless(kind: str, seed: int, oracle: Oracle) -> Iterator[Json]:
    _, draw = KINDS[kind]
    last_verdict = 0
    for number in itertools.count():
        name = f"{kind}-{seed}-{oracle.version}-{number}"
        for letter, case in zip("ab", draw(Dice(name), oracle), strict=False):
            if answered := oracle.record({"id": name + letter, **case}):
                last_verdict = number
                yield answered
        if number - last_verdict > PATIENCE:
            sys.exit(f"Hadoop {oracle.version} gave no verdict on {PATIENCE} cases in a row")


def record(cases: list[Json]) -> Iterator[Json]:
    """A case comes back without the versions that give no verdict on it."""
    answers: list[Json] = [{} for _ in cases]
    for version, mode in itertools.product(VERSIONS, ["config", "allocate"]):
        asked = [n for n, case in enumerate(cases) if version in case.get("hadoop", VERSIONS)]
        if asked := [n for n in asked if ("job" in cases[n]) == (mode == "allocate")]:
            with start(version, mode) as oracle:
                for n in asked:
                    if answered := oracle.record(cases[n]):
                        answers[n] |= answered["hadoop"]
                        cases[n] = {**answered, "hadoop": cases[n].get("hadoop", VERSIONS)}
    return ({**case, "hadoop": hadoop} for case, hadoop in zip(cases, answers, strict=True))


if __name__ == "__main__":
    main()
