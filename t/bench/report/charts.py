# SPDX-License-Identifier: MIT
"""Draws the benchmarks' charts as SVG."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from html import escape

from kept_run import Result
from workloads import peer_name

INK = "#24292f"
GRID = "#d8dee4"
OURS = "#0969da"
SLOWER = "#d1600a"
PEER_COLOURS = ("#d1600a", "#6e7781", "#8250df")
WIDTH = 760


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
    top, pitch, left, right = 44, 15, 140, WIDTH - 260
    bottom = top + pitch * len(results)
    drawing = Drawing("Speed against the strongest peer (its time / ours)", bottom + 30)
    x_of, exponents = log_axis([0.5, 2, *(row.ratio for row in results)], 2, left, right)

    for exponent in exponents:
        x = x_of(2.0**exponent)
        drawing.line([(x, top - 4), (x, bottom)], GRID if exponent else PEER_COLOURS[1])
        drawing.text(x, bottom + 12, f"{2.0**exponent:g}", "middle")
    for index, row in enumerate(results):
        y = top + pitch * (index + 0.5)
        drawing.text(left - 8, y, row.name, "end")
        drawing.line([(x_of(1), y), (x_of(row.ratio), y)], OURS if row.ratio >= 1 else SLOWER, 9)
        drawing.text(right + 10, y, peer_name(row), "start", PEER_COLOURS[1])
    return drawing.finish()


def batch_curves(results: Sequence[Result]) -> dict[str, dict[float, float]]:
    """Gives each contender's time by batch size, ours first."""
    curves: dict[str, dict[float, float]] = {"gpusparse": {}}
    for result in results:
        batch = float(result.name.removeprefix("sweep-"))
        curves["gpusparse"][batch] = result.ours
        curves.setdefault(result.peer, {})[batch] = result.theirs
    return curves


def draw_batch_sizes(results: Sequence[Result]) -> str:
    curves = batch_curves(results)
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
