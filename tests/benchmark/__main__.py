"""Runs the named parts of the benchmark, or all of them, and prints a Markdown table of medians."""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

import anyio

from benchmark import headline

PARTS = {"chat": headline.chat, "floor": headline.floor}


async def main(parts, runs):
    print("| Measure | Median | Runs |\n|---|---:|---|")
    for part in parts:
        rows = defaultdict(list)
        for _ in range(runs):
            with tempfile.TemporaryDirectory(prefix="dsh-lark-benchmark-") as folder:
                async for name, value in PARTS[part](Path(folder).resolve()):
                    rows[name].append(value)
        for name, values in rows.items():
            print(f"| {name} | {figure(median(values))} | {', '.join(map(figure, values))} |", flush=True)


def figure(value):
    return f"{value:.0f}" if value >= 10 or value == int(value) else f"{value:.1f}"


parser = argparse.ArgumentParser(prog="bootstrap.py benchmark", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
parser.add_argument("--runs", type=int, default=3)
options = parser.parse_args()
if unknown := set(options.parts) - PARTS.keys():
    parser.error(f"unknown part {unknown.pop()}; choose from {', '.join(PARTS)}")
anyio.run(main, options.parts or PARTS, options.runs)
