"""How long does settled ash take to settle again when one cell is flipped? Writes avalanches.png.

Blok and Bergersen (1997) found that the share of avalanches that last t generations or more falls
as t^(1 - b) exp(-t / c), with b = 1.376 and c = 1865 on a 256 x 256 torus.
"""

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

import parlife

SIDE = 256
FLIPS = 10_000
CAP = 10**7


def avalanche(life: parlife.Simulation, random: np.random.Generator) -> int:
    """Flips a cell on or beside a live one, and gives the generations until the grid repeats."""
    x, y = (random.choice(life.cells()) + random.integers(-1, 2, size=2)) % SIDE
    life[y, x] = not life[y, x]
    start = life.generation
    life.settle(CAP)
    return life.generation - start


def share_lasting(durations: NDArray[np.int64], times: NDArray[np.int64]) -> NDArray[np.float64]:
    return np.asarray(1 - np.sort(durations).searchsorted(times) / len(durations))


def fit(durations: NDArray[np.int64], times: NDArray[np.int64]) -> tuple[float, float, float]:
    """The factor, b and c. In logarithms, the law is linear in its three unknowns."""
    terms = np.column_stack([np.ones(len(times)), np.log(times), -times])
    logarithms = np.log(share_lasting(durations, times))
    log_factor, power, rate = np.linalg.lstsq(terms, logarithms, rcond=None)[0]
    return np.exp(log_factor), 1 - power, 1 / rate


random = np.random.default_rng(0)
life = parlife.Simulation.soup(0.5, (SIDE, SIDE), count_births=False)
life.settle(CAP)
durations = np.array([avalanche(life, random) for _ in range(FLIPS)])

times = np.unique(np.geomspace(1, np.sort(durations)[-20], 60).astype(np.int64))
factor, b, c = fit(durations, times)
resamples = [fit(random.choice(durations, FLIPS), times) for _ in range(200)]
_, b_error, c_error = np.std(resamples, axis=0)
result = f"b = {b:.3f} ± {b_error:.3f}, c = {c:.0f} ± {c_error:.0f}"
print(result)

figure, axes = plt.subplots(figsize=(7, 4.2), layout="constrained")
axes.loglog(times, share_lasting(durations, times), "o", label=f"{FLIPS:,} avalanches")
axes.loglog(times, factor * times ** (1 - b) * np.exp(-times / c), label=result)
axes.set(xlabel="Duration t, in generations", ylabel="Share that lasts t or more")
axes.legend(title=f"{SIDE} × {SIDE} torus")
figure.savefig("avalanches.png")
