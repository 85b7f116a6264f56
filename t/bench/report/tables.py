# SPDX-License-Identifier: MIT
"""Makes the Markdown of each generated block from a run."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import ranks
import selections
from kept_run import Result, Run, strongest
from selections import every_program, fair_times, gpu_times, is_of
from workloads import HEADLINES, YARDSTICKS, describe, peer_name

ABSENT = "The kept run has no such figures."
# Ratios closer to 1 than this differ as much from one run to the next.
CLEARLY_SLOWER = 0.95


def amount(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 2 else f"{value:.2f}"


def ratio(value: float) -> str:
    if value >= 10:
        return f"{value:.0f}"
    return f"{value:.2f}" if value >= 0.1 else f"{value:.3f}"


def rough(value: float) -> str:
    """Two significant digits."""
    value = float(f"{value:.2g}")
    return f"{value:.1f}" if 1 <= value < 10 else ratio(value)


def rough_range(lines: Sequence[Result]) -> str:
    if not lines:
        return ""
    low, high = (rough(pick(line.ratio for line in lines)) for pick in (min, max))
    return low if low == high else f"{low} to {high}"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A heading that starts with ">" is that of a column of numbers."""
    body = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows]
    head = "| " + " | ".join(heading.lstrip(">") for heading in headings) + " |"
    rule = "|" + "|".join("--:" if heading[0] == ">" else "---" for heading in headings) + "|"
    return "\n".join([head, rule, *body]) if body else ABSENT


def contests(lines: Iterable[Result]) -> str:
    def row(line: Result) -> tuple[str, ...]:
        ours = line.name, describe(line.name), amount(line.ours)
        return *ours, peer_name(line), amount(line.theirs), ratio(line.ratio)

    headings = ("name", "work", ">ours", "peer", ">its time", ">ratio")
    return table(headings, map(row, strongest(lines)))


def machine(run: Run) -> str:
    return "\n".join(f"- {name}: {'; '.join(values)}" for name, values in run.facts.items())


def headlines(run: Run) -> str:
    compiled, interpreted = fair_times(run), fair_times(run, "off-")
    rows = []
    for work, rival, stem in HEADLINES:
        lines = [line for line in compiled if is_of(line, stem)]
        without = [line for line in interpreted if is_of(line, stem)]
        if lines:
            # A range of only some of the workloads would mislead.
            whole = len(without) == len(lines)
            rows.append((work, rival, rough_range(lines), rough_range(without) if whole else ""))
    headings = (f"work, on an {run.facts['card'][0]}", "peer", ">speed-up", ">without NVRTC")
    return table(headings, rows)


def slower(run: Run) -> str:
    lines = [x for x in fair_times(run) if x.ratio < CLEARLY_SLOWER and x.peer not in YARDSTICKS]
    lines.sort(key=lambda line: line.ratio)
    rows = ((line.name, peer_name(line), ratio(line.ratio)) for line in lines)
    return table(("name", "the faster peer", ">ratio"), rows)


def start_up(run: Run) -> str:
    lines = [line for line in run.part("dense") if selections.is_start_up(line)]
    rows = [(line.name, describe(line.name), amount(line.ours)) for line in lines]
    if lines:
        rows.append(("", "for scale: NVRTC on one plain kernel", amount(lines[0].theirs)))
    return table(("name", "work", ">time"), rows)


def without_nvrtc(run: Run) -> str:
    compiled = {line.name: line.ours for line in gpu_times(every_program(run))}
    return table(
        ("name", ">ours", ">times slower than compiled", ">ratio to the peer"),
        (
            (x.name, amount(x.ours), rough(x.ours / compiled[x.name]), ratio(x.ratio))
            for x in gpu_times(every_program(run, "off-"))
            if x.name in compiled
        ),
    )


def sweep(run: Run) -> str:
    rows = []
    for family, draws in selections.sweep_draws(run).items():
        draws.sort(key=lambda line: line.ratio)
        median, worst = draws[(len(draws) - 1) // 2], draws[0]
        shape = worst.name.removeprefix(f"{family}-")
        rows.append((family, ratio(median.ratio), ratio(worst.ratio), shape))
    if not rows:
        return ABSENT
    seeds = ", ".join(selections.sweep_seeds(run))
    headings = ("family", ">median ratio", ">worst", "its shape")
    return f"Seeds: {seeds}.\n\n{table(headings, rows)}"


def memory(run: Run) -> str:
    return table(
        ("name", ">peak MiB"),
        (
            (line.name.removesuffix("-memory"), amount(line.ours))
            for line in every_program(run)
            if selections.is_memory(line)
        ),
    )


def scale(run: Run) -> str:
    ours = {line.name: amount(line.ours) for line in run.part("studies") if is_of(line, "scale")}
    sizes = dict.fromkeys(name.split("-")[2] for name in ours)
    cells = ("build-{}", "build-{}-memory", "grow-{}", "grow-{}-memory")
    return table(
        ("n", ">build", ">its MiB", ">grow", ">its MiB"),
        ((n, *(ours.get(f"scale-{cell.format(n)}", "") for cell in cells)) for n in sizes),
    )


def traffic(run: Run) -> str:
    jobs = ranks.spread(run)
    if not jobs:
        return ABSENT
    alone = ranks.alone(run)

    def peak(own: list[int], whole: list[int]) -> str:
        return f"{max(own) / 1e6:,.0f} ({max(own) / max(whole):.2f})"

    def peaks(job: ranks.Job) -> tuple[str, str]:
        return peak(job.allocated, alone.allocated), peak(job.resident, alone.resident)

    def row(job: ranks.Job) -> tuple[str, ...]:
        count = len(job.edges)
        sent = (f"{each:,}" for each in (sum(job.messages), sum(job.sent), max(job.sent)))
        return str(count), f"{max(job.edges) * count / sum(job.edges):.3f}", *peaks(job), *sent

    shares = "ranks", ">most edges, over the mean", ">most allocated, MB", ">most resident, MB"
    headings = *shares, ">an iteration's messages", ">their bytes", ">the busiest rank's"
    return table(headings, [("`pagerank`", "", *peaks(alone), "", "", ""), *map(row, jobs)])


def blocks(run: Run) -> dict[str, str]:
    """The text of each block, by the name in its marker."""
    flush_chart = "![Flush time against batch size](flush.svg)"
    return {
        **{name: contests(gpu_times(run.part(name))) for name in selections.GPU_PROGRAMS},
        "batch-size": flush_chart if selections.batch_sizes(run) else ABSENT,
        "cpu": contests(line for line in every_program(run) if is_of(line, "cpu")),
        "cxx-call": contests(run.part("cxx-call")),
        "headlines": headlines(run),
        "hostile": contests(line for line in run.part("studies") if is_of(line, "hostile")),
        "machine": machine(run),
        "memory": memory(run),
        "scale": scale(run),
        "slower": slower(run),
        "start-up": start_up(run),
        "sweep": sweep(run),
        "traffic": traffic(run),
        "without-nvrtc": without_nvrtc(run),
    }
