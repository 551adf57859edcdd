#!/usr/bin/env python3
"""A strong and weak scaling study of any Game of Life program.

In the command, {ranks}, {threads}, {job}, {side} and {generations} are filled in, and
OMP_NUM_THREADS is set too. For example:

    scaling.py --ranks 1,2,4,8 -- mpirun -n {ranks} ./life {job}
"""

import argparse
import csv
import itertools
import math
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

STUDIES = ("strong", "weak")


@dataclass(frozen=True)
class Setup:
    """One way to run the command."""

    study: str
    ranks: int
    threads: int
    side: int

    @property
    def workers(self) -> int:
        return self.ranks * self.threads


@dataclass(frozen=True)
class Result:
    """The times of one setup, and its speedup at the median, slowest and fastest of them."""

    setup: Setup
    seconds: float
    speedup: float
    least_speedup: float
    most_speedup: float


def counts(text: str) -> list[int]:
    """Reads a list such as 2,4,8. One worker is what the others are compared with."""
    return sorted({1, *map(positive, text.split(","))})


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("command", nargs="+", help="the program and its arguments, after --")
    add("--ranks", type=counts, default=[1], help="such as 1,2,4")
    add("--threads", type=counts, default=[1], help="such as 1,2,4")
    add("--side", type=positive, default=2000, help="of the grid for one worker [2000]")
    add("--generations", type=positive, default=500, help="[500]")
    add("--repeats", type=positive, default=5, help="runs of each setup [5]")
    add("--format", choices=["coords", "matrix"], default="coords", help="of the job")
    add("--stdin", action="store_true", help="give the job as standard input")
    add("--check", action="store_true", help="stop if an output is wrong")
    add("--output", default="scaling", help="the name of the table and the plot")
    options = parser.parse_args()
    if len(options.ranks) > 1 and not mentions(options, "ranks"):
        parser.error("the command needs {ranks}, as in: mpirun -n {ranks} ./life {job}")
    if not (options.stdin or mentions(options, "job") or mentions(options, "side")):
        parser.error("the command needs {job} or {side}, or else give --stdin")
    return options


def mentions(options: argparse.Namespace, name: str) -> bool:
    return any(f"{{{name}}}" in word for word in options.command)


def setups(options: argparse.Namespace) -> Iterator[Setup]:
    for study, threads, ranks in itertools.product(STUDIES, options.threads, options.ranks):
        growth = math.sqrt(ranks * threads) if study == "weak" else 1
        yield Setup(study, ranks, threads, round(options.side * growth))


def job_file(side: int, options: argparse.Namespace, folder: Path) -> Path:
    """A soup, written the first time that it is asked for."""
    job = folder / f"{side}.job"
    if not job.exists():
        soup = f"--soup 0.3 --size {side} -g {options.generations}"
        convert = ["parlife", "convert", *soup.split(), "--to", options.format]
        subprocess.run([*convert, "-o", job], check=True)
    return job


def time_once(setup: Setup, options: argparse.Namespace, folder: Path) -> float:
    needs_job = options.stdin or options.check or mentions(options, "job")
    job = job_file(setup.side, options, folder) if needs_job else Path(os.devnull)
    values = {**vars(setup), "job": job, "generations": options.generations}
    command = options.command
    for name, value in values.items():
        command = [word.replace(f"{{{name}}}", str(value)) for word in command]
    environment = {**os.environ, "OMP_NUM_THREADS": str(setup.threads)}

    output = folder / "output.txt"
    with (
        open(job if options.stdin else os.devnull) as stdin,
        open(output, "w") as stdout,
    ):
        start = time.perf_counter()
        subprocess.run(command, stdin=stdin, stdout=stdout, env=environment, check=True)
        seconds = time.perf_counter() - start

    if options.check:
        check = ["parlife", "check", str(job), str(output)]
        verdict = subprocess.run(check, stdout=subprocess.PIPE, text=True, check=False)
        if verdict.returncode != 0:
            sys.exit(f"{shlex.join(command)}\n{verdict.stdout}")
    return seconds


def measure(options: argparse.Namespace) -> list[Result]:
    times: dict[Setup, list[float]] = {setup: [] for setup in setups(options)}
    with tempfile.TemporaryDirectory() as folder:
        # The setups take turns, so that a busy minute does not fall on one of them.
        for repeat in range(options.repeats):
            print(f"Round {repeat + 1} of {options.repeats}", file=sys.stderr)
            for setup, seconds in times.items():
                seconds.append(time_once(setup, options, Path(folder)))

    results = []
    for setup, seconds in times.items():
        alone = statistics.median(times[Setup(setup.study, 1, 1, options.side)])
        # What one worker would take for this grid.
        serial = alone * (setup.side / options.side) ** 2
        median = statistics.median(seconds)
        speedups = [serial / each for each in (median, max(seconds), min(seconds))]
        results.append(Result(setup, median, *speedups))
    return results


def table(results: list[Result]) -> list[list[str]]:
    rows = [["study", "ranks", "threads", "side", "seconds", "speedup", "efficiency"]]
    for result in results:
        setup = result.setup
        figures = (result.seconds, result.speedup, result.speedup / setup.workers)
        row = [setup.study, str(setup.ranks), str(setup.threads), str(setup.side)]
        rows.append(row + [f"{figure:.3f}" for figure in figures])
    return rows


def lines(results: list[Result]) -> dict[str, list[Result]]:
    """A line over the ranks for each number of threads, or one over the threads."""
    if all(result.setup.ranks == 1 for result in results):
        return {"one process": results}
    by_label: dict[str, list[Result]] = {}
    for result in results:
        threads = result.setup.threads
        label = "1 thread a rank" if threads == 1 else f"{threads} threads a rank"
        by_label.setdefault(label, []).append(result)
    return by_label


def draw(axes: Axes, results: list[Result], is_efficiency: bool) -> None:
    def shown(speedup: float, workers: int) -> float:
        return speedup / workers if is_efficiency else speedup

    ticks = sorted({result.setup.workers for result in results})
    ideal = [shown(workers, workers) for workers in ticks]
    axes.plot(ticks, ideal, "--", color="grey", label="ideal")
    for (label, line), marker in zip(lines(results).items(), itertools.cycle("osD^v")):
        x = [result.setup.workers for result in line]
        y = [shown(result.speedup, result.setup.workers) for result in line]
        low = [shown(result.least_speedup, result.setup.workers) for result in line]
        high = [shown(result.most_speedup, result.setup.workers) for result in line]
        (drawn,) = axes.plot(x, y, marker=marker, label=label)
        axes.vlines(x, low, high, color=drawn.get_color())
    axes.set_xticks(ticks)
    axes.set_ylim(bottom=0)
    axes.set_xlabel("Workers (ranks times threads)")
    axes.set_ylabel("Efficiency" if is_efficiency else "Speedup")
    axes.grid(alpha=0.3)


def plot(results: list[Result], path: str) -> None:
    figure = Figure(figsize=(10, 7.5), layout="constrained")
    figure.suptitle("Medians, with bars from the slowest run to the fastest")
    for column, study in enumerate(STUDIES):
        own = [result for result in results if result.setup.study == study]
        speedup = figure.add_subplot(2, 2, column + 1)
        draw(speedup, own, is_efficiency=False)
        draw(figure.add_subplot(2, 2, column + 3), own, is_efficiency=True)
        speedup.set_title(f"{study.capitalize()} scaling")
        speedup.legend()
    figure.savefig(path, dpi=120)


def main() -> None:
    options = parse_options()
    try:
        results = measure(options)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))
    rows = table(results)
    for row in rows:
        print("".join(f"{field:>11}" for field in row))
    with open(f"{options.output}.csv", "w", newline="") as file:
        csv.writer(file).writerows(rows)
    plot(results, f"{options.output}.png")


if __name__ == "__main__":
    main()
