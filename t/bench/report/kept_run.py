# SPDX-License-Identifier: MIT
"""Reads the output of run-benchmarks.

A line "[NAME]" starts a part. The part "machine" has lines of a fact's name and its value, and the
others have a benchmark program's lines. Fields are separated by tabs, and notes start with "#".
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path


class InputError(Exception):
    """The run or a document cannot be used."""


@dataclass(frozen=True)
class Result:
    """A workload's time and a peer's, in microseconds; or their memory, in mebibytes."""

    name: str
    ours: float
    peer: str
    theirs: float
    # As printed, since the shortest times have fewer digits than it.
    ratio: float


@dataclass
class Run:
    facts: dict[str, list[str]] = field(default_factory=dict)
    parts: dict[str, list[Result]] = field(default_factory=dict)
    notes: dict[str, list[str]] = field(default_factory=dict)

    def part(self, name: str) -> list[Result]:
        return self.parts.get(name, [])


def strongest(results: Iterable[Result]) -> list[Result]:
    """Keeps, for each workload, the line with the fastest peer."""
    best: dict[str, Result] = {}
    for result in results:
        if result.name not in best or result.theirs < best[result.name].theirs:
            best[result.name] = result
    return list(best.values())


def positive(text: str) -> float:
    value = float(text)
    if not 0 < value < math.inf:
        raise ValueError(f"{text} is not a positive number")
    return value


def parse_result(fields: list[str]) -> Result:
    if len(fields) != 7:
        raise ValueError(f"expected 7 tab-separated fields, but found {len(fields)}")
    name, ours, peer, theirs, ratio = fields[:5]
    times = positive(ours), positive(theirs)
    return Result(name, times[0], peer, times[1], float(ratio) or times[1] / times[0])


def read_run(path: Path) -> Run:
    """A part replaces an earlier one of its name, so one that failed can be run again."""
    run = Run()
    failures: dict[str, str] = {}
    part = ""
    text = path.read_text(encoding="utf-8", errors="replace")
    for number, line in enumerate(text.splitlines(), 1):
        fields = line.split("\t")
        try:
            if not line.strip() or line.startswith("#"):
                run.notes.setdefault(part, []).append(line)
            elif line.startswith("[") and line.endswith("]"):
                part = line[1:-1]
                run.parts[part], run.notes[part] = [], []
                failures.pop(part, None)
            elif not part:
                raise ValueError("no line such as [dense] comes before this one")
            elif part == "machine" and len(fields) == 2:
                values = run.facts.setdefault(fields[0], [])
                values += [] if fields[1] in values else [fields[1]]
            elif fields[0] == "failed":
                failures[part] = f"{path}:{number}: the part {part} failed; run it again"
            else:
                run.parts[part].append(parse_result(fields))
        except ValueError as error:
            raise InputError(f"{path}:{number}: {error}") from error
    if failures:
        raise InputError("\n".join(failures.values()))
    if len(run.facts.get("card", [])) != 1:
        raise InputError(f"{path}: the run must name one card, and only one")
    return run
