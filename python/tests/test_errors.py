import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from oracle import soup

import parlife
from parlife import Simulation

CELLS = soup((6, 8))


def life(**keywords):
    return Simulation(CELLS, **keywords)


def vast():
    return Simulation.empty((10**12, 10**12))


CASES = [
    (ValueError, "at least two axes", lambda: parlife.step([0, 1])),
    (ValueError, "at least two axes", lambda: parlife.step(1)),
    (ValueError, "two axes, not 3", lambda: Simulation(np.zeros((2, 2, 2)))),
    (ValueError, "width must be at least 1", lambda: parlife.step(np.zeros((3, 0)))),
    (TypeError, "not complex128", lambda: parlife.step(CELLS * 1j)),
    (TypeError, "not <U1", lambda: Simulation([["0", "1"]])),
    (ValueError, "generations=-1", lambda: parlife.step(CELLS, -1)),
    (ValueError, "not a whole number", lambda: life().advance(1.5)),
    (ValueError, "too large", lambda: life().advance(10**30)),
    (ValueError, "limit", lambda: life().advance(2**63)),
    (ValueError, "limit", lambda: parlife.step(CELLS, 2**63)),
    (TypeError, "must be a number", lambda: life().advance(None)),
    (ValueError, "B9", lambda: life(rule="B9/S")),
    (ValueError, "B0", lambda: life(rule="B0/S", edges="none")),
    (ValueError, "edges", lambda: life(edges="klein")),
    (ValueError, "edges", lambda: parlife.step(CELLS, edges="none")),
    (ValueError, "threads=0", lambda: life(threads=0)),
    (ValueError, "max_memory", lambda: life(max_memory="lots")),
    (ValueError, "hashlife", lambda: life(engine="quick")),
    (ValueError, "not on a GPU", lambda: life(engine="hashlife", device="gpu")),
    (ValueError, "cpu or gpu", lambda: life(device="tpu")),
    (ValueError, "portable", lambda: life(isa="mmx")),
    (TypeError, "'thread'", lambda: life(thread=2)),
    (TypeError, "progress", lambda: life().advance(progress="yes")),
    (ValueError, "density", lambda: Simulation.soup(1.5, (8, 8))),
    (ValueError, "density", lambda: Simulation.soup(float("nan"), (8, 8))),
    (ValueError, "shape", lambda: Simulation.soup(0.5, (8, 8, 8))),
    (ValueError, "height", lambda: Simulation.soup(0.5, (-8, 8))),
    (ValueError, "seed", lambda: Simulation.soup(0.5, 8, seed=-1)),
    (ValueError, "every", lambda: life().series(5, every=0)),
    (ValueError, "births", lambda: life(count_births=False).series(5)),
    (ValueError, "compared", lambda: life().difference(vast())),
    (ValueError, "density", lambda: parlife.ensemble(8, [0.5, 2], [], 10)),
    (ValueError, "step of 1", lambda: parlife.haul("root", range(0, 9, 2))),
    (ValueError, "no seed", lambda: parlife.haul("root", range(0))),
    (ValueError, "seed=-1", lambda: parlife.haul("root", range(-1, 1))),
    (ValueError, "B0", lambda: parlife.haul("root", 0, rule="B0/S")),
    (ValueError, "not text", lambda: life().dumps("png")),
    (ValueError, "line 2", lambda: parlife.loads("x = 3, y = 3\nbo?")),
    (ValueError, "outside", lambda: parlife.loads("8 8 1\n3, 9\n")),
    (ValueError, "checkpoint", lambda: parlife.loads(life().__reduce__()[1][0][:-9])),
    (ValueError, "use .png", lambda: life().save("a.jpg")),
    (FileNotFoundError, "'no such.rle'", lambda: parlife.load("no such.rle")),
    (FileNotFoundError, "nowhere", lambda: life().save("nowhere/a.rle")),
    (OSError, "examples", lambda: parlife.load("examples")),
    (IndexError, "y = 6", lambda: life()[6, 0]),
    (IndexError, "x = -9", lambda: life()[0, -9]),
    (IndexError, "outside", lambda: life()[0, 10**30]),
    (IndexError, "two axes", lambda: life()[0, 0, 0]),
    (IndexError, "too far", lambda: Simulation.empty()[2**62, 0]),
    (IndexError, "outside", lambda: life().to_numpy((5, 0, 4, 1))),
    (IndexError, "outside", lambda: life().to_numpy((5, 0, 4, 0))),
    (TypeError, "integer", lambda: life()[0.5, 0]),
    (TypeError, "iterable", lambda: list(life())),
    (ValueError, "positive step", lambda: Simulation.empty()[::-1, 0]),
    (ValueError, "copy", lambda: life().__array__(copy=False)),
    (MemoryError, "give a crop", lambda: vast().to_numpy()),
    (MemoryError, "give a crop", lambda: np.asarray(Simulation.empty((10**8, 10**8)))),
    (MemoryError, "too large", lambda: vast().__setitem__(..., 1)),
    (MemoryError, "not enough memory", lambda: Simulation.soup(0.5, (10**9, 10**9))),
    (MemoryError, "rows", lambda: life().series(10**15)),
    (MemoryError, None, lambda: parlife.ensemble(8, 0.5, range(10**15), 10)),
]


@pytest.mark.parametrize(("kind", "message", "call"), CASES)
def test_an_error_has_its_kind_and_its_cause(kind, message, call):
    with pytest.raises(kind, match=message):
        call()


@pytest.mark.parametrize(
    ("kind", "edit"),
    [
        (ValueError, lambda life: life.__setitem__((0, 0), 2)),
        (ValueError, lambda life: life.__setitem__(0, [1] * 7 + [2])),
        (ValueError, lambda life: life.__setitem__(0, [1] * 9)),
        (TypeError, lambda life: life.__setitem__((0, 0), "1")),
        (IndexError, lambda life: life.set_cells([(0, 0), (1, 0), (8, 0)])),
        (IndexError, lambda life: life.set_cells(np.array([(2**64 - 1, 0)], np.uint64))),
        (TypeError, lambda life: life.set_cells([(0.5, 0)])),
        (ValueError, lambda life: life.set_cells([0, 0])),
    ],
)
def test_a_refused_edit_changes_nothing(kind, edit):
    edited = life()
    with pytest.raises(kind):
        edit(edited)
    assert_array_equal(edited, CELLS)


def test_a_run_that_outgrows_its_memory_can_still_be_saved():
    seeds = life(rule="B2/S", edges="none", max_memory="1MB", engine="tiles")
    with pytest.raises(MemoryError):
        seeds.advance(10**6)
    assert 0 < seeds.generation < 10**6
    checkpoint = seeds.__reduce__()[1][0]
    assert checkpoint in pickle.dumps(seeds)
    expected = life(rule="B2/S", edges="none")
    expected.advance(seeds.generation)
    assert parlife.loads(checkpoint).difference(expected) == 0
