import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from oracle import World, grids, soup, worlds

import parlife

GLIDER = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
COPIES = [
    parlife.Simulation.copy,
    copy.copy,
    copy.deepcopy,
    lambda life: pickle.loads(pickle.dumps(life)),
]
engines = st.sampled_from(["auto", "tiles", "hashlife"])


def indices(size):
    return st.integers(-size, size - 1) | st.slices(size)


def changes(states):
    """The births and the deaths between each state and the next."""
    steps = np.diff(np.array(states, int), axis=0)
    return (steps > 0).sum(axis=(1, 2)), (steps < 0).sum(axis=(1, 2))


@given(grids(), worlds, engines, st.data())
def test_advances_edits_and_copies(cells, world, engine, data):
    life = parlife.Simulation(cells, **world.keywords, engine=engine)
    generation = births = deaths = 0
    for _ in range(4):
        twin, earlier = life, cells.copy()
        life = data.draw(st.sampled_from(COPIES))(life)

        key = data.draw(st.tuples(*map(indices, cells.shape)))
        assert_array_equal(life[key], cells[key])
        assert np.shape(life[key]) == cells[key].shape
        value = data.draw(st.sampled_from([0, 1, False, 1.0, soup(cells[key].shape)]))
        life[key] = cells[key] = value

        states = world.history(cells, data.draw(st.integers(0, 30)))
        life.advance(len(states) - 1)
        cells = states[-1]
        generation += len(states) - 1
        born, died = changes(states)
        births, deaths = births + born.sum(), deaths + died.sum()

        assert_array_equal(life.to_numpy(), cells, strict=True)
        assert_array_equal(life.cells(), np.argwhere(cells)[:, ::-1])
        assert (life.generation, life.population) == (generation, cells.sum())
        assert (life.births, life.deaths) == (births, deaths)
        assert_array_equal(twin, earlier)
        assert life.difference(twin) == (cells != earlier).sum()


@given(grids(60), worlds, engines, st.integers(0, 5), st.integers(0, 60), st.integers(1, 20))
def test_series(cells, world, engine, start, generations, every):
    end = start + generations
    states = world.history(cells, end)
    life = parlife.Simulation(cells, **world.keywords, engine=engine)
    life.advance(start)
    series = life.series(generations, every)

    rows = sorted({start, end, *(row for row in range(start, end) if row % every == 0)})
    births, deaths = (np.concatenate([[0], each.cumsum()])[rows] for each in changes(states))

    def activity(row):
        if row < 2:
            return 0
        return (states[row] != states[row - 2]).sum() if row - 2 >= start else np.nan

    expected = {
        "generation": rows,
        "population": [states[row].sum() for row in rows],
        "births": np.diff(births, prepend=births[0]),
        "deaths": np.diff(deaths, prepend=deaths[0]),
        "activity": [activity(row) for row in rows],
    }
    assert list(pd.DataFrame(series)) == list(expected)
    for name, column in expected.items():
        assert_array_equal(series[name], column, err_msg=name)
    assert_array_equal(life, states[-1])


@given(grids(12), worlds, engines, st.integers(0, 5), st.integers(0, 150))
def test_settling(cells, world, engine, start, generations):
    states = world.history(cells, start + generations)
    seen, expected = {}, None
    for generation in range(start, len(states)):
        first = seen.setdefault(states[generation].tobytes(), generation)
        if first < generation:
            expected = parlife.Cycle(transient=first, period=generation - first)
            break

    life = parlife.Simulation(cells, **world.keywords, engine=engine)
    life.advance(start)
    assert life.settle(generations) == expected
    assert life.generation == (expected.transient if expected else start + generations)
    assert_array_equal(life, states[life.generation])
    assert life.births == changes(states[: life.generation + 1])[0].sum()


@given(grids(20), st.integers(-(2**59), 2**59), st.integers(-99, 99), st.integers(0, 20))
def test_the_plane(cells, x, y, generations):
    height, width = cells.shape
    life = parlife.Simulation.empty()
    life[y : y + height, x : x + width] = cells
    life.advance(generations)

    expected = World(edges="dead").step(np.pad(cells, 20), generations)
    assert_array_equal(life[y - 20 : y + height + 20, x - 20 : x + width + 20], expected)
    assert_array_equal(life.to_numpy((x - 20, y - 20, width + 40, height + 40)), expected)
    places = np.argwhere(expected)[:, ::-1] + [x - 20, y - 20]
    assert_array_equal(life.cells(), places)
    if len(places) == 0:
        assert life.bounds is None
        assert life.to_numpy().shape == (0, 0)
        return
    assert life.bounds == (*places.min(axis=0), *(np.ptp(places, axis=0) + 1))
    assert_array_equal(life, life.to_numpy(life.bounds))

    twin = parlife.Simulation.empty()
    twin.set_cells(places)
    assert twin.difference(life) == 0


def test_attributes():
    life = parlife.Simulation(soup((3, 5)), rule="23/36", edges="dead", count_births=False)
    assert (life.shape, life.rule, life.edges) == ((3, 5), "B36/S23", "dead")
    assert life.births is life.deaths is None
    assert parlife.Simulation(GLIDER, edges="none").shape is None
    assert parlife.loads("x = 1, y = 1, rule = B3/S23:T0,7\no!").shape == (7, None)


def test_one_cell_is_a_bool_and_one_index_a_row():
    life = parlife.Simulation(GLIDER)
    assert life[0, 1] is True
    assert life[np.int8(-3), np.uint64(0)] is False
    assert_array_equal(life[1], [0, 0, 1])
    assert_array_equal(life[..., 1], [1, 0, 1])
    life[::-1] = life
    assert_array_equal(life[...], GLIDER[::-1])


def test_a_vast_grid_is_cleared_without_an_array():
    life = parlife.Simulation.empty((10**15, 10**15))
    life[-3:, -3:] = GLIDER
    life.advance(12)
    assert_array_equal(life[:3, :3], GLIDER)
    life[:, :] = 0
    assert life.population == 0


def test_counts_beyond_64_bits_are_exact():
    life = parlife.Simulation.empty((5, 50))
    life[2] = [0, 1, 1, 1, 0] * 10
    series = life.series(10**18, every=10**18)
    assert life.births == life.deaths == series["births"][1] == 2 * 10**19


@pytest.mark.parametrize("engine", ["auto", "hashlife"])
def test_a_gun_runs_for_a_vast_time(engine):
    """Every 30 generations add a glider, and each glider has two births a generation."""
    gun = parlife.load("examples/gosper-gun.rle", engine=engine)
    gun.advance(3000)
    population, births = gun.population, gun.births
    gun.advance(30)
    first_gain = gun.births - births

    periods = 2**50
    gun.advance(30 * (periods - 1))
    assert "hashlife" in gun.engines
    assert gun.population == population + 5 * periods
    assert gun.births == births + periods * first_gain + 60 * periods * (periods - 1) // 2
    assert gun.births - gun.deaths == gun.population - 36
    assert gun[:9, :36].sum() >= 36
    with pytest.raises(MemoryError):
        gun.cells()

    twin = pickle.loads(pickle.dumps(gun))
    twin[-9, -9] = 1
    assert twin.difference(gun) == 1
    assert (twin.population, twin.births) == (gun.population + 1, gun.births)
    assert parlife.loads(gun.dumps("mc")).population == gun.population


def test_a_pickle_keeps_the_settings():
    life = parlife.Simulation.empty(count_births=False, max_memory="2MB")
    twin = pickle.loads(pickle.dumps(life))
    assert twin.births is None
    with pytest.raises(MemoryError):
        twin[:5000, :5000] = 1


def test_an_ensemble_has_the_fate_of_each_soup():
    seeds = [7, 2**64 - 1, 3]
    runs = parlife.ensemble(
        [(12, 20), (16, 16)], [0.3, 0.5], seeds, 100, rule=["B3/S23", "B36/S23"], edges="dead"
    )
    table = pd.DataFrame(runs)
    assert list(table.seed) == seeds * 8
    assert len(table.drop_duplicates(["rule", "width", "density", "seed"])) == 24
    assert 0 < table.settled.sum() < 24
    for run in table.itertuples():
        shape = (run.height, run.width)
        life = parlife.Simulation.soup(run.density, shape, run.seed, rule=run.rule, edges="dead")
        cycle = life.settle(100)
        assert run.settled == (cycle is not None)
        assert_array_equal([run.transient, run.period], cycle or [np.nan, np.nan])
        assert run.population == life.population


def test_a_list_of_sides_is_not_taken_for_one_shape():
    with pytest.raises(ValueError, match="ambiguous"):
        parlife.ensemble([32, 64], 0.5, 0, 10)


def test_an_ensemble_of_no_runs_is_empty():
    assert pd.DataFrame(parlife.ensemble((8, 8), 0.5, [], 10)).shape == (0, 9)
