"""Times the installed package beside a NumPy stepper, and prints the table in docs/benchmarks.md.

Words on the command line choose the rows that contain any of them.
"""

import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import parlife

Cells = NDArray[np.uint8]

ROUNDS = 5
# A quick call is repeated for this many seconds in each round.
LEAST_TIME = 0.03


class Row(NamedTuple):
    """Work for parlife, and the same for NumPy if it has a counterpart. The results must agree."""

    name: str
    ours: Callable[[], Any]
    theirs: Callable[[], Any] | None = None


@lru_cache(1)
def buffers(shape: tuple[int, ...]) -> tuple[Cells, Cells, Cells]:
    """Fresh memory would cost NumPy up to several times as much as the sums do."""
    *batch, height, width = shape
    outer, columns = np.empty((2, *batch, height, width + 2), np.uint8)
    return np.empty((*batch, height + 2, width + 2), np.uint8), outer, columns


def numpy_step(cells: Cells, generations: int = 1) -> Cells:
    """Life on a torus: separable sums on bytes, in buffers that are made once."""
    padded, outer, columns = buffers(cells.shape)
    after = np.empty_like(cells)
    for _ in range(generations):
        padded[..., 1:-1, 1:-1] = cells
        padded[..., 0, 1:-1] = cells[..., -1, :]
        padded[..., -1, 1:-1] = cells[..., 0, :]
        padded[..., 0] = padded[..., -2]
        padded[..., -1] = padded[..., 1]
        np.add(padded[..., :-2, :], padded[..., 2:, :], out=outer)
        np.add(outer, padded[..., 1:-1, :], out=columns)
        np.add(columns[..., :-2], columns[..., 2:], out=after)
        after += outer[..., 1:-1]
        after |= padded[..., 1:-1, 1:-1]
        np.equal(after, 3, out=after.view(bool))
        cells = after
    return cells


def soup(*shape: int) -> Cells:
    return (np.random.default_rng().integers(0, 100, shape, np.uint8) < 37).view(np.uint8)


def steps() -> Iterator[Row]:
    squares = [(side, side) for side in (64, 256, 1024, 2048, 4096)]
    shapes: list[tuple[int, ...]] = [*squares, (100, 100), (777, 1313), (10_000, 32, 32)]
    for generations in (1, 10, 100):
        for shape in shapes:
            cells = soup(*shape)
            yield Row(
                f"`step`, {'×'.join(map(str, shape))}, {generations} gen.",
                partial(parlife.step, cells, generations),
                partial(numpy_step, cells, generations),
            )


def single_calls() -> Iterator[Row]:
    life = parlife.Simulation(soup(100, 100))
    yield Row("`advance(1)`, 100×100", lambda: life.advance(1))
    yield Row("Reading a cell", lambda: life[40, 60])
    yield Row("Setting a cell", lambda: life.__setitem__((40, 60), True))


def avalanches() -> Iterator[Row]:
    """Both sides flip the same cells, and find each exact transient."""
    ash = parlife.Simulation.soup(0.5, (100, 100), seed=1)
    ash.settle(10**6)
    choose = random.Random(1).randrange
    flips = [(choose(100), choose(100)) for _ in range(2000)]

    def ours() -> list[int]:
        life, durations = ash.copy(), []
        for flip in flips:
            life[flip] = not life[flip]
            start = life.generation
            life.settle(10**6)
            durations.append(life.generation - start)
        return durations

    def theirs() -> list[int]:
        cells, durations = ash.to_numpy(), []
        for flip in flips:
            cells[flip] ^= 1
            seen: dict[bytes, int] = {}
            while (state := np.packbits(cells).tobytes()) not in seen:
                seen[state] = len(seen)
                cells = numpy_step(cells)
            durations.append(seen[state])
        return durations

    yield Row("2,000 avalanches, 100×100", ours, theirs)


def seconds(call: Callable[[], Any]) -> float:
    """The time of one call, from as many as take `LEAST_TIME`."""
    count = 1
    while True:
        start = time.perf_counter()
        for _ in range(count):
            call()
        if (elapsed := time.perf_counter() - start) >= LEAST_TIME:
            return elapsed / count
        count *= 4


def import_seconds() -> float:
    script = "import numpy, time; t = time.time(); import parlife; print(time.time() - t)"
    return float(subprocess.check_output([sys.executable, "-c", script]))


def show(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.3g} s"
    return f"{seconds * 1e3:.3g} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.3g} µs"


def measure(row: Row) -> str:
    if row.theirs is None:
        return f"{show(statistics.median(seconds(row.ours) for _ in range(ROUNDS)))} | |"
    if not np.array_equal(row.ours(), row.theirs()):
        sys.exit(f"{row.name}: the results differ")
    rounds = [(seconds(row.ours), seconds(row.theirs)) for _ in range(ROUNDS)]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    return f"{show(ours)} | {show(theirs)} | {theirs / ours:.1f}×"


def is_chosen(name: str) -> bool:
    return len(sys.argv) == 1 or any(word in name for word in sys.argv[1:])


def main() -> None:
    print("| Work | parlife | NumPy | Ratio |\n|---|--:|--:|--:|")
    for group in (steps, single_calls, avalanches):
        for row in group():
            if is_chosen(row.name):
                print(f"| {row.name} | {measure(row)} |", flush=True)
    if is_chosen(name := "`import parlife`, after NumPy"):
        print(
            f"| {name} | {show(statistics.median(import_seconds() for _ in range(ROUNDS)))} | | |"
        )


if __name__ == "__main__":
    main()
