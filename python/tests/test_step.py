import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from oracle import World, edges, grids, neighbours, soup, worlds

import parlife

DTYPES = ["?", "u1", "i1", "i2", ">u2", "i4", "i8", "u8", "f2", "f4", ">f8", "longdouble"]
ARRANGEMENTS = {
    "c": lambda cells: cells,
    "fortran": np.asfortranarray,
    "reversed": lambda cells: cells[::-1, ::-1],
    "strided": lambda cells: cells[::2, ::3],
    "broadcast": lambda cells: np.broadcast_to(cells[0], cells.shape),
}


@given(grids(), worlds, st.integers(0, 3) | st.integers(0, 50), st.sampled_from([None, "hashlife"]))
def test_one_grid(cells, world, generations, engine):
    after = parlife.step(cells, generations, **world.keywords, engine=engine)
    assert_array_equal(after, world.step(cells, generations))


@given(st.lists(st.integers(0, 5), max_size=3), grids(40), worlds, st.integers(0, 30))
def test_leading_axes_are_a_batch(batch, grid, world, generations):
    cells = soup((*batch, *grid.shape))
    after = parlife.step(cells, generations, **world.keywords)
    assert_array_equal(after, world.step(cells, generations), strict=True)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("shape", [(4099, 4101), (17000, 31, 33)])
def test_large_arrays(shape, threads):
    cells = np.resize(soup(100_003), shape)
    after = parlife.step(cells, threads=threads)
    count = sum(neighbours(cells, "wrap"))
    assert np.array_equal(after, (count | cells) == 3)


@given(grids(), edges, st.integers(1, 30))
def test_an_isotropic_rule(cells, edges, generations):
    """In B2-a/S12, two neighbours give birth unless they are a corner and an edge side by side."""
    expected = cells
    for _ in range(generations):
        nw, n, ne, w, e, sw, s, se = around = neighbours(expected, edges)
        adjacent = n & (nw | ne) | s & (sw | se) | w & (nw | sw) | e & (ne | se)
        count = sum(around)
        expected = np.where(expected, np.isin(count, [1, 2]), (count == 2) & (adjacent == 0))
        expected = expected.astype(np.uint8)
    assert_array_equal(parlife.step(cells, generations, "B2-a/S12", edges), expected)


@pytest.mark.parametrize("arrange", ARRANGEMENTS.values(), ids=ARRANGEMENTS)
@pytest.mark.parametrize("dtype", DTYPES)
def test_any_type_and_any_order(dtype, arrange):
    cells = arrange(soup((20, 70)).astype(dtype))
    before = cells.copy()
    expected = World().step(cells.astype(np.uint8))
    assert_array_equal(parlife.step(cells), expected.astype(dtype), strict=True)
    assert_array_equal(cells, before)
    assert_array_equal(parlife.Simulation(cells), cells)


def test_other_spellings_of_zero_and_one():
    cells = soup((9, 9))
    expected = World().step(cells)
    assert_array_equal(parlife.step(cells.tolist()), expected)
    assert_array_equal(parlife.step(np.where(cells, 1.0, -0.0)), expected)
    assert_array_equal(parlife.step((cells * 255).view(bool)), expected)


def test_no_generations_give_a_copy():
    cells = soup((5, 5))
    assert not np.shares_memory(parlife.step(cells, 0), cells)


def test_repeats_are_skipped():
    glider = np.zeros((2, 25, 25), int)
    glider[:, :3, :3] = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
    assert_array_equal(parlife.step(glider, 1e18), glider)
    assert_array_equal(parlife.step(glider, 10**18 + 1), World().step(glider))


@pytest.mark.parametrize("generations", [1, 1000])
@pytest.mark.parametrize(
    ("dtype", "value"),
    [("u1", 2), ("i1", -1), ("i8", 256), ("i8", 257), ("f4", 0.5), ("f8", np.nan), ("f8", np.inf)],
)
def test_the_first_bad_element_is_named(dtype, value, generations):
    cells = np.zeros((2, 9, 70), dtype, order="F")
    cells[1, 3, 69] = cells[1, 8, 0] = value
    with pytest.raises(ValueError, match=rf"^element \[1, 3, 69\] is {value}, not 0 or 1"):
        parlife.step(cells, generations)
    with pytest.raises(ValueError, match=rf"^element \[3, 69\] is {value},"):
        parlife.Simulation(cells[1])
