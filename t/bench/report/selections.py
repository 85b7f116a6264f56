# SPDX-License-Identifier: MIT
"""Sorts a run's lines into the groups that the tables and charts show."""

from __future__ import annotations

from collections.abc import Iterable

from kept_run import Result, Run, strongest

GPU_PROGRAMS = ("dense", "grids", "random", "loops", "order", "sparse", "maps")


def is_of(result: Result, *stems: str) -> bool:
    """Whether its name is one of the stems, with or without a "-suffix"."""
    return any(f"{result.name}-".startswith(f"{stem}-") for stem in stems)


def is_start_up(result: Result) -> bool:
    return is_of(result, "first", "compile")


def is_memory(result: Result) -> bool:
    return result.name.endswith("-memory")


def gpu_times(lines: Iterable[Result]) -> list[Result]:
    return strongest(
        line for line in lines if not (is_start_up(line) or is_memory(line) or is_of(line, "cpu"))
    )


def every_program(run: Run, prefix: str = "") -> list[Result]:
    return [line for program in GPU_PROGRAMS for line in run.part(prefix + program)]


def fair_times(run: Run, prefix: str = "") -> list[Result]:
    """Every GPU workload, but for those that have a "-fair" twin, whose peer is stronger."""
    lines = gpu_times(every_program(run, prefix))
    names = {line.name for line in lines}
    return [line for line in lines if f"{line.name}-fair" not in names]


def batch_sizes(run: Run) -> list[Result]:
    return [line for line in run.part("studies") if is_of(line, "sweep")]


def sweep_seeds(run: Run) -> list[str]:
    return [name.removeprefix("sweep-") for name in run.parts if name.startswith("sweep-")]


def sweep_draws(run: Run) -> dict[str, list[Result]]:
    """Each family's draws under all seeds. The sweep prints them before the family's median."""
    families: dict[str, list[Result]] = {}
    draws: list[Result] = []
    for seed in sweep_seeds(run):
        for line in run.part(f"sweep-{seed}"):
            if line.name.endswith("-median"):
                families.setdefault(line.name.removesuffix("-median"), []).extend(draws)
                draws = []
            elif not line.name.endswith("-worst"):
                draws.append(line)
    return families
