"""An exact Game of Life simulator for large grids: NumPy in, NumPy out.

`step` advances arrays, a `Simulation` keeps its cells from call to call, and `ensemble` and `haul`
run many soups. Arrays are indexed `[y, x]`, and shapes are `(height, width)`.

>>> life = parlife.Simulation.soup(0.5, (1024, 1024), seed=4)
>>> life.settle(10**6)
Cycle(transient=9817, period=6)
>>> life.population
30729

All that computes takes these keywords, none of which changes a result:

threads
    The most threads. The default is `OMP_NUM_THREADS`, or else one for each core.
max_memory
    The most bytes for cells, as a number or as text such as "4GiB".
engine, device, isa
    As for the command's `--engine`, `--device` and `--isa`.

Long calls release the GIL and stop on Ctrl-C. With `progress=True` they count on standard error.
`progress` may also be a function, which gets `(done, total)` several times a second.
"""

from parlife._native import Simulation, __version__, ensemble, haul, load, loads, step
from parlife._results import Cycle, Identity, Rect

__all__ = [
    "Cycle",
    "Identity",
    "Rect",
    "Simulation",
    "__version__",
    "ensemble",
    "haul",
    "load",
    "loads",
    "step",
]
