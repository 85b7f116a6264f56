# SPDX-License-Identifier: MIT
"""Reads what pagerank and pagerank-mpi print with --stats, which the run keeps as notes."""

from __future__ import annotations

import re
from dataclasses import dataclass

from kept_run import InputError, Run

PART = "ranks-"


@dataclass(frozen=True)
class Job:
    """One run of PageRank. Each list has a count for each rank."""

    edges: list[int]
    messages: list[int]
    sent: list[int]
    allocated: list[int]
    resident: list[int]


def job_of(run: Run, part: str) -> Job:
    text = "\n".join(note for note in run.notes.get(part, []) if "peak bytes" in note)

    def counts(word: str) -> list[int]:
        return [int(count) for count in re.findall(rf"\b{word} (\d+)", text)]

    if not text:
        raise InputError(f"the run has no statistics in a part {part}; run the part ranks again")
    return Job(*map(counts, ("edges", "messages", "bytes", "allocated", "resident")))


def alone(run: Run) -> Job:
    return job_of(run, f"{PART}1")


def spread(run: Run) -> list[Job]:
    parts = (part for part in run.parts if part.startswith(PART) and part != f"{PART}1")
    return [job_of(run, part) for part in parts]
