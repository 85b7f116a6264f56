#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Rewrites the tables and charts of README.md and doc/ from doc/benchmark-run.tsv.

A block lies between the lines "<!-- generated: NAME -->" and "<!-- end -->".
"""

from __future__ import annotations

import argparse
import re
import sys
from pathlib import Path

import charts
import selections
import tables
from kept_run import InputError, Run, read_run

RUN = "doc/benchmark-run.tsv"
DOCUMENTS = ("README.md", "doc/benchmarks.md", "doc/scaling.md")
BLOCK = re.compile(r"^(<!-- generated: (\S+) -->\n)(?:(?!<!--).*\n)*(<!-- end -->)?", re.MULTILINE)


def filled(path: Path, blocks: dict[str, str]) -> str:
    def replace(match: re.Match[str]) -> str:
        start, name, end = match.groups()
        if name not in blocks:
            raise InputError(f"{path}: no block is called {name}")
        if not end:
            raise InputError(f"{path}: the block {name} has no end")
        return f"{start}\n{blocks[name]}\n\n{end}"

    return BLOCK.sub(replace, path.read_text(encoding="utf-8"))


def wanted_files(top: Path, run: Run) -> dict[Path, str | None]:
    """None stands for a chart that the run has no figures for, and that must not exist."""
    blocks = tables.blocks(run)
    ratios, batches = selections.fair_times(run), selections.batch_sizes(run)
    return {
        **{top / name: filled(top / name, blocks) for name in DOCUMENTS},
        top / "doc/ratios.svg": charts.draw_ratios(ratios) if ratios else None,
        top / "doc/flush.svg": charts.draw_batch_sizes(batches) if batches else None,
    }


def update(top: Path, only_check: bool) -> int:
    status = 0
    for path, text in wanted_files(top, read_run(top / RUN)).items():
        if text == (path.read_text(encoding="utf-8") if path.exists() else None):
            continue
        if only_check:
            print(f"{path} is out of step with {RUN}; run 'make figures'", file=sys.stderr)
            status = 1
        elif text is None:
            path.unlink()
            print(f"removed {path}")
        else:
            path.write_text(text, encoding="utf-8")
            print(f"wrote {path}")
    return status


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if out of step")
    parser.add_argument("top", type=Path, help="the source tree")
    arguments = parser.parse_args()
    try:
        return update(arguments.top, arguments.check)
    except (InputError, OSError) as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
