"""Draws cases from a seed, puts each to real Hadoop, and prints it with the answer, one a line.

The versions take equal turns. The same seed and count give the same cases.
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


def recorded(kind: str, seed: int, oracle: Oracle) -> Iterator[Json]:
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


def main() -> None:
    parser = argparse.ArgumentParser(prog="generate", description=__doc__)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=300)
    args = parser.parse_args()
    mode, _ = KINDS[args.kind]
    for turn, version in enumerate(VERSIONS):
        with start(version, mode) as oracle:
            for case in itertools.islice(recorded(args.kind, args.seed, oracle), len(range(turn, args.count, len(VERSIONS)))):
                print(json.dumps(case, separators=(",", ":")), flush=True)


if __name__ == "__main__":
    main()
