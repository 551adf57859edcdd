"""A NumPy stepper that is plain enough to check by eye, and strategies for its inputs."""

from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st


class World(NamedTuple):
    """A rule and the edges, as keywords for parlife and as a stepper."""

    birth: frozenset = frozenset({3})
    survival: frozenset = frozenset({2, 3})
    edges: str = "wrap"

    @property
    def keywords(self):
        birth, survival = ("".join(map(str, sorted(counts))) for counts in self[:2])
        return {"rule": f"B{birth}/S{survival}", "edges": self.edges}

    def step(self, cells, generations=1):
        for _ in range(generations):
            count = sum(neighbours(cells, self.edges))
            is_born, survives = np.isin(count, [*self.birth]), np.isin(count, [*self.survival])
            cells = np.where(cells, survives, is_born).astype(np.uint8)
        return cells

    def history(self, cells, generations):
        states = [cells]
        for _ in range(generations):
            states.append(self.step(states[-1]))
        return states


def neighbours(cells, edges):
    """The eight neighbours of every cell, in reading order."""
    height, width = cells.shape[-2:]
    margins = [(0, 0)] * (cells.ndim - 2) + [(1, 1)] * 2
    padded = np.pad(cells, margins, "wrap" if edges == "wrap" else "constant")
    places = [(y, x) for y in range(3) for x in range(3) if (y, x) != (1, 1)]
    return [padded[..., y : y + height, x : x + width] for y, x in places]


def soup(shape, seed=0):
    return (np.random.default_rng(seed).random(shape) < 0.4).astype(np.uint8)


def grids(longest=140):
    side = st.integers(1, 6) | st.integers(1, longest)
    return st.builds(soup, st.tuples(side, side), st.integers(0, 999))


edges = st.sampled_from(["wrap", "dead"])
counts = st.frozensets(st.integers(0, 8))
worlds = st.builds(World, edges=edges) | st.builds(World, counts, counts, edges)
