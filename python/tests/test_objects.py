from collections import Counter

import pandas as pd

import parlife

R_PENTOMINO = "b2o$2o$bo!"


def counts(table, key="apgcode"):
    return dict(zip(table[key], table["count"], strict=True))


def test_a_spaceship_has_all_its_fields_in_their_places():
    identity = parlife.loads("bo$o$3o!").identify()
    assert identity._asdict() == {
        "kind": "spaceship",
        "period": 4,
        "displacement": (-1, 1),
        "speed": "c/4 diagonal",
        "apgcode": "xq4_153",
        "name": "glider",
        "population": 5,
        "lifespan": None,
        "final_population": None,
    }


def test_the_r_pentomino():
    life = parlife.loads(R_PENTOMINO)
    identity = life.identify()
    assert (identity.kind, identity.lifespan, identity.final_population) == ("evolving", 1103, 116)
    ash = {"block": 8, "glider": 6, "beehive": 4, "blinker": 4, "boat": 1, "loaf": 1, "ship": 1}
    assert counts(life.census(), "name") == ash
    assert life.generation == 0


def test_a_cap_leaves_the_rest_unknown():
    life = parlife.loads(R_PENTOMINO)
    assert life.identify(100).lifespan is None
    assert "zz_UNSTABILISED" in counts(life.census(100))


def test_nothing_has_an_empty_census():
    assert pd.DataFrame(parlife.Simulation.empty().census()).shape == (0, 3)


def test_a_haul_is_the_sum_of_its_soups():
    seeds = range(500, 520)
    total, first_seeds = Counter(), {}
    for seed in seeds:
        census = counts(parlife.Simulation.haul_soup("root", seed).census())
        total.update(census)
        first_seeds = dict.fromkeys(census, seed) | first_seeds
    haul = parlife.haul("root", seeds)
    assert counts(haul) == total
    assert dict(zip(haul["apgcode"], haul["first_seed"], strict=True)) == first_seeds
