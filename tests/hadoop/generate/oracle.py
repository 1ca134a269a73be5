"""A conversation with one version of the real ResourceManager."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import IO

from draft import Json

PROGRAM = Path(__file__).resolve().parent.parent / "oracle" / "oracle"
#: Fields of an answer that mean that the case put no fair question.
NO_VERDICT = {"previous_error", "crash", "oracle_error"}


@dataclass
class Oracle:
    version: str
    questions: IO[str]
    answers: IO[str]

    def ask(self, case: Json) -> Json:
        print(json.dumps(case), file=self.questions, flush=True)
        if not (line := self.answers.readline()):
            raise SystemExit(f"the oracle stopped; run `{PROGRAM} {self.version} config </dev/null` to see why")
        return json.loads(line)

    def record(self, case: Json) -> Json | None:
        """The case with Hadoop's answer in it, if there is a verdict."""
        answer = self.ask(case)
        if NO_VERDICT & answer.keys():
            return None
        del answer["id"]
        if placed := answer.pop("placed", None):
            case = {**case, "running": [{**job, "placed": at} for job, at in zip(case["running"], placed, strict=True)]}
        return {**case, "hadoop": {self.version: answer}}


@contextmanager
def start(version: str, mode: str) -> Iterator[Oracle]:
    # Its standard error has a stack trace for each case without a verdict, and those are expected.
    with Popen([PROGRAM, version, mode], stdin=PIPE, stdout=PIPE, stderr=DEVNULL, encoding="utf-8") as process:
        assert process.stdin
        assert process.stdout
        yield Oracle(version, process.stdin, process.stdout)
