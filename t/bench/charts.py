#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Draws an SVG chart from the output of t/bench/dense or t/bench/sparse.

charts.py ratios dense.tsv >dense.svg    each workload's ratio against its target
charts.py sweep sparse.tsv >flush.svg    flush time against batch size
"""

from __future__ import annotations

import argparse
import math
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

INK = "#24292f"
GRID = "#d8dee4"
OURS = "#0969da"
SHORT = "#d1600a"
PEER_COLOURS = ("#d1600a", "#6e7781", "#8250df")
WIDTH = 760
SWEEP_PREFIX = "sweep-"


class InputError(Exception):
    """The benchmark's output cannot be charted."""


@dataclass(frozen=True)
class Result:
    """One line of a benchmark's output."""

    name: str
    ours: float
    peer: str
    theirs: float
    ratio: float
    target: float | None
    short: bool


def positive(text: str) -> float:
    """Parses a number that a logarithmic axis can show."""
    value = float(text)
    if not 0 < value < math.inf:
        raise ValueError(f"{text} is not a positive number")
    return value


def parse_result(line: str) -> Result:
    fields = line.split("\t")
    if len(fields) != 7:
        raise ValueError(f"expected 7 tab-separated fields, but found {len(fields)}")
    name, ours, peer, theirs, ratio, target, verdict = fields
    if name.startswith(SWEEP_PREFIX):
        positive(name.removeprefix(SWEEP_PREFIX))
    goal = None if target == "-" else positive(target)
    return Result(
        name, positive(ours), peer, positive(theirs), positive(ratio), goal, verdict == "short"
    )


def read_results(path: Path) -> list[Result]:
    """Skips blank lines and the notes, which start with '#'."""
    results = []
    text = path.read_text(encoding="utf-8", errors="replace")
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip() or line.startswith("#"):
            continue
        try:
            results.append(parse_result(line))
        except ValueError as error:
            raise InputError(f"{path}:{number}: {error}") from error
    return results


class Drawing:
    """An SVG file, on a white ground so that it reads on a dark page too."""

    def __init__(self, title: str, height: float) -> None:
        self.parts = [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height:g}" '
            f'width="{WIDTH}" font-family="sans-serif" font-size="12">',
            f"<title>{escape(title)}</title>",
            '<rect width="100%" height="100%" fill="white"/>',
            f'<text x="12" y="22" font-size="14" font-weight="bold">{escape(title)}</text>',
        ]

    def text(self, x: float, y: float, words: str, anchor: str, colour: str = INK) -> None:
        """Centres the words' height on y."""
        self.parts.append(
            f'<text x="{x:.1f}" y="{y + 4:.1f}" text-anchor="{anchor}" fill="{colour}">'
            f"{escape(words)}</text>"
        )

    def line(self, points: Sequence[tuple[float, float]], colour: str, width: float = 1) -> None:
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        self.parts.append(
            f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="{width}"/>'
        )

    def dot(self, x: float, y: float, colour: str) -> None:
        self.parts.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{colour}"/>')

    def finish(self) -> str:
        return "\n".join([*self.parts, "</svg>\n"])


def log_axis(
    values: Sequence[float], base: int, start: float, end: float
) -> tuple[Callable[[float], float], range]:
    """Gives a map from values to positions, and the exponents of the powers that span them."""
    low = math.floor(math.log(min(values), base) + 1e-9)
    high = max(math.ceil(math.log(max(values), base) - 1e-9), low + 1)

    def position(value: float) -> float:
        return start + (end - start) * (math.log(value, base) - low) / (high - low)

    return position, range(low, high + 1)


def draw_ratios(results: Sequence[Result]) -> str:
    rows = [(result, result.target) for result in results if result.target is not None]
    if not rows:
        raise InputError("no line has a target")
    top, pitch, left, right = 64, 20, 170, WIDTH - 130
    bottom = top + pitch * len(rows)
    drawing = Drawing("Speed against the peer (its time / ours)", bottom + 30)
    extent = [0.5, *(row.ratio for row, _ in rows), *(target for _, target in rows)]
    x_of, exponents = log_axis(extent, 2, left, right)
    uses = Counter(row.name for row, _ in rows)

    drawing.text(12, 40, "Bars start at 1, the peer's speed. A black tick is the target.", "start")
    for exponent in exponents:
        x = x_of(2.0**exponent)
        drawing.line([(x, top - 4), (x, bottom)], GRID if exponent else PEER_COLOURS[1])
        drawing.text(x, bottom + 12, f"{2.0**exponent:g}", "middle")
    for index, (row, target) in enumerate(rows):
        y = top + pitch * (index + 0.5)
        colour = SHORT if row.short else OURS
        label = row.name if uses[row.name] == 1 else f"{row.name} ({row.peer})"
        figures = f"{row.ratio:.2f} / {target:g}" + (" short" if row.short else "")
        drawing.text(left - 8, y, label, "end")
        drawing.line([(x_of(1), y), (x_of(row.ratio), y)], colour, 10)
        drawing.line([(x_of(target), y - 8), (x_of(target), y + 8)], INK, 2)
        drawing.text(right + 10, y, figures, "start", colour)
    return drawing.finish()


def sweep_curves(results: Sequence[Result]) -> dict[str, dict[float, float]]:
    """Gives each contender's time by batch size, ours first."""
    curves: dict[str, dict[float, float]] = {"gpusparse": {}}
    for result in results:
        if result.name.startswith(SWEEP_PREFIX):
            batch = float(result.name.removeprefix(SWEEP_PREFIX))
            curves["gpusparse"][batch] = result.ours
            curves.setdefault(result.peer, {})[batch] = result.theirs
    if not curves["gpusparse"]:
        raise InputError(f"no line's name starts with '{SWEEP_PREFIX}'")
    return curves


def draw_sweep(results: Sequence[Result]) -> str:
    curves = sweep_curves(results)
    top, bottom, left, right = 48, 380, 70, WIDTH - 130
    drawing = Drawing("Insert and flush, in microseconds", bottom + 48)
    x_of, x_exponents = log_axis(list(curves["gpusparse"]), 2, left, right)
    times = [time for curve in curves.values() for time in curve.values()]
    y_of, y_exponents = log_axis(times, 10, bottom, top)

    for exponent in x_exponents[:: 1 + len(x_exponents) // 14]:
        x = x_of(2.0**exponent)
        drawing.line([(x, top), (x, bottom)], GRID)
        drawing.text(x, bottom + 14, f"2^{exponent}", "middle")
    for exponent in y_exponents:
        y = y_of(10.0**exponent)
        drawing.line([(left, y), (right, y)], GRID)
        drawing.text(left - 8, y, f"{10.0**exponent:,g}", "end")
    drawing.text((left + right) / 2, bottom + 34, "items in the batch", "middle")
    for index, (name, curve) in enumerate(curves.items()):
        colour = PEER_COLOURS[(index - 1) % len(PEER_COLOURS)] if index else OURS
        points = [(x_of(batch), y_of(time)) for batch, time in sorted(curve.items())]
        legend_y = top + 20 * index
        drawing.line(points, colour, 2)
        for x, y in points:
            drawing.dot(x, y, colour)
        drawing.line([(right + 14, legend_y), (right + 34, legend_y)], colour, 2)
        drawing.text(right + 40, legend_y, name, "start")
    return drawing.finish()


def main() -> int:
    charts = {"ratios": draw_ratios, "sweep": draw_sweep}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("chart", choices=charts)
    parser.add_argument("files", nargs="+", type=Path, help="a benchmark's saved output")
    arguments = parser.parse_args()
    try:
        results = [result for path in arguments.files for result in read_results(path)]
        sys.stdout.write(charts[arguments.chart](results))
    except (InputError, OSError) as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
