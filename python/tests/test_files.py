import io
import pickle

import numpy as np
import pytest
from matplotlib.image import imread
from numpy.testing import assert_array_equal
from oracle import soup

import parlife


@pytest.mark.parametrize(
    "name", ["a.rle", "a.rle.gz", "a.mc", "a.npy", "a.pbm", "a.pgm", "a.ckpt", "a"]
)
def test_a_saved_grid_loads_as_it_was(tmp_path, name):
    cells = soup((30, 70))
    parlife.Simulation(cells).save(tmp_path / name)
    assert_array_equal(parlife.load(tmp_path / name), cells)
    assert_array_equal(parlife.loads((tmp_path / name).read_bytes()), cells)


@pytest.mark.parametrize("format", ["rle", "cells", "life106", "pairs"])
def test_text_loads_as_it_was(format):
    gun = parlife.load("examples/gosper-gun.rle")
    assert_array_equal(parlife.loads(gun.dumps(format)), gun)


def test_numpy_reads_what_is_saved_for_it(tmp_path):
    cells = soup((4, 9))
    parlife.Simulation(cells).save(str(tmp_path / "a.npy"))
    assert_array_equal(np.load(tmp_path / "a.npy"), cells)


def test_a_checkpoint_keeps_the_run(tmp_path):
    life = parlife.Simulation.soup(0.5, (40, 50), rule="B36/S23", edges="dead")
    life.advance(30)
    life.save(tmp_path / "run.ckpt.gz")
    twin = parlife.load(tmp_path / "run.ckpt.gz")
    assert (repr(twin), twin.edges, twin.births) == (repr(life), "dead", life.births)


def test_keywords_override_the_file():
    life = parlife.loads(
        "my own title\nXO\nOO\nOX\n", skip=1, alive="X", transpose=True, rule="B2/S", edges="dead"
    )
    assert_array_equal(life, [[1, 0, 0], [0, 0, 1]])
    assert (life.rule, life.edges) == ("B2/S", "dead")
    assert parlife.loads("1, 2\n", format="pairs", shape=(3, 2))[2, 1]


def test_a_picture_shows_the_crop_at_the_scale(tmp_path):
    cells = soup((30, 70))
    parlife.Simulation(cells).save(tmp_path / "a.png", crop=(10, 5, 20, 8), scale=2)
    brightness = imread(tmp_path / "a.png")[::2, ::2, :3].mean(axis=2)
    assert_array_equal(brightness > brightness.min(), cells[5:13, 10:30])


def test_a_notebook_gets_a_picture_that_fits():
    png, size = parlife.Simulation(soup((100, 200)))._repr_png_()
    height, width, _ = imread(io.BytesIO(png)).shape
    assert width == 2 * height
    assert 300 <= size["width"] <= 600
    assert parlife.Simulation.empty()._repr_png_()[0].startswith(b"\x89PNG")


def test_a_pickle_is_compact():
    assert len(pickle.dumps(parlife.Simulation.soup(0.5, (1000, 1000)))) < 150_000
