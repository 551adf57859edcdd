//! Holds a GPU to the reference, and to the CPU on grids that the reference cannot hold.

use std::sync::Arc;

use parlife_core::cluster::Cluster;
use parlife_core::{Edges, Grid, Rect, Result, Row, Rule, Simulation, engine};
use proptest::prelude::*;

use super::harness::Action::{Advance, Fill, Set};
use super::harness::{self, BOTH_EDGES, GLIDER, R_PENTOMINO, placed, rules, soup, soup_cells};
use super::settings;
use super::trials::{check, compare, edges, for_all, history};
use crate::card::lock;
use crate::kernels::advance::{KernelChoice, TileShape, Variant};
use crate::{Gpu, self_test};

/// Life soon dies out on the thinnest grids, where this rule goes on.
const REPLICATOR: Rule = Rule::from_masks(0xAA, 0xAA);

pub(super) fn tiny_and_thin_grids(gpu: &Arc<Gpu>) {
    for size in [
        (1, 1),
        (2, 1),
        (1, 2),
        (3, 3),
        (5, 2),
        (13, 11),
        (1, 300),
        (300, 1),
        (63, 64),
        (65, 63),
    ] {
        for edges in BOTH_EDGES {
            check(
                gpu,
                size,
                edges,
                REPLICATOR,
                &[Fill(soup(0.6, size.0)), Advance(13), Advance(11)],
                &[1],
            );
        }
    }
}

pub(super) fn widths_around_quads_and_warps(gpu: &Arc<Gpu>) {
    for width in [
        64,
        127,
        128,
        129,
        192,
        256,
        29 * 128,
        30 * 128 - 63,
        31 * 128,
        32 * 128 + 1,
        125 * 128,
    ] {
        for edges in BOTH_EDGES {
            check(
                gpu,
                (width, 9),
                edges,
                Rule::LIFE,
                &[Fill(soup(0.4, width)), Advance(13)],
                &[1],
            );
        }
    }
}

/// On grids of two or more tiles each way. The second rule moves at the speed of light, and so uses the whole halo.
pub(super) fn every_shape_of_tile(gpu: &Arc<Gpu>) {
    for (deepest, case) in TileShape::deepest().zip(0..) {
        let TileShape { rows, lanes, depth } = deepest;
        let shape = TileShape {
            depth: depth.min(256 / lanes),
            ..deepest
        };
        let edges = BOTH_EDGES[case as usize % 2];
        let grid = Grid::new(128 * lanes + 37 * case, 128 / lanes * rows + 21, edges).unwrap();
        for (rule, counts_births) in [(Rule::LIFE, case % 4 < 2), (REPLICATOR, case % 4 >= 2)] {
            let variant = Variant {
                rule,
                dead_border: edges == Edges::Dead,
                counts_births,
            };
            let agrees = self_test::agrees(
                &gpu.card,
                variant,
                KernelChoice::Fixed(shape),
                grid,
                2 * shape.depth + 2,
            );
            assert!(agrees.unwrap(), "{shape:?} for {variant:?}");
        }
    }
}

/// The kernel changes in the middle of a run.
pub(super) fn tiles_grow_into_strips(gpu: &Arc<Gpu>) {
    let gpu = Arc::new(Gpu {
        checked: Arc::default(),
        strips_from: 300_000,
        ..Gpu::clone(gpu)
    });
    compare(&gpu, Grid::PLANE, &[1, 2], |life| {
        life.set_cells(placed(
            &soup_cells(200, 60, soup(0.4, 1)),
            1 << 61,
            1 << 61,
            (u64::MAX, u64::MAX),
        ))?;
        life.advance(30)?;
        life.set_cells(placed(
            &R_PENTOMINO,
            (1 << 61) + 900,
            (1 << 61) + 500,
            (u64::MAX, u64::MAX),
        ))?;
        life.advance(150)?;
        life.cells()
    });
    assert!(
        lock(&gpu.checked)
            .iter()
            .any(|&(_, kernel)| kernel == KernelChoice::Tiles),
        "it began in tiles"
    );
}

pub(super) fn any_rule_on_any_size(gpu: &Arc<Gpu>) {
    for (edges, seed) in BOTH_EDGES.into_iter().zip(0..) {
        let actions = [Fill(soup(0.5, seed)), Advance(7)];
        check(
            gpu,
            (150, 40),
            edges,
            harness::random_table(seed),
            &actions,
            &[1],
        );
    }
    for_all(
        24,
        (history(40), edges(), rules()),
        |((size, actions), edges, rule)| {
            check(gpu, size, edges, rule, &actions, &[1]);
        },
    );
}

pub(super) fn soups_of_any_density(gpu: &Arc<Gpu>) {
    for density in [0.0, 1e-12, 0.004, 0.37, 0.5, 0.999, 1.0] {
        check(
            gpu,
            (333, 41),
            Edges::Wrap,
            Rule::LIFE,
            &[Fill(soup(density, 5)), Advance(1)],
            &[1],
        );
    }
}

pub(super) fn samples_see_every_generation(gpu: &Arc<Gpu>) {
    let size = prop_oneof![(1..15u64, 1..15u64), Just((300, 70))];
    let start = (
        prop_oneof![0.0..0.02, 0.0..1.0],
        any::<u64>(),
        any::<bool>(),
    );
    let calls = prop::collection::vec((1..70u64, prop_oneof![1..4u64, 1..40u64]), 1..4);
    let runs = [settings(Some(gpu))];
    for_all(
        24,
        (size, edges(), rules(), start, calls),
        |(size, edges, rule, (density, seed, fill), calls)| {
            harness::check_samples(
                size,
                edges,
                rule,
                (soup(density, seed), fill),
                &calls,
                &runs,
            );
        },
    );
    // More than the card has slots for.
    harness::check_samples(
        (40, 30),
        Edges::Wrap,
        REPLICATOR,
        (soup(0.5, 1), true),
        &[(600, 1)],
        &runs,
    );
}

pub(super) fn any_part_can_be_read(gpu: &Arc<Gpu>) {
    // A row is longer than the interpreted card's staging buffer.
    let grid = Grid::new(40_000, 9, Edges::Dead).unwrap();
    for_all(
        8,
        (
            0..2000u64,
            0..5u64,
            prop_oneof![0..300u64, 33_000..41_000u64],
            0..9u64,
        ),
        |(x, y, width, height)| {
            compare(gpu, grid, &[1], |life| {
                let mut cells = Vec::new();
                life.fill(soup(0.125, x))?;
                life.for_each_span(
                    Rect {
                        x,
                        y,
                        width,
                        height,
                    },
                    &mut |span| {
                        assert!(span.extent().is_some());
                        cells.extend(span.columns().map(|x| (x, span.y)));
                        Ok(())
                    },
                )?;
                Ok(cells)
            });
        },
    );
}

pub(super) fn any_edits(gpu: &Arc<Gpu>) {
    let size = (1..200u64, 1..60u64);
    let cases = size.prop_flat_map(|size| (Just(size), harness::edits::scripts(size), edges()));
    let runs = [1, 3].map(|ranks| (settings(Some(gpu)), ranks));
    for_all(8, cases, |(size, script, edges)| {
        harness::edits::check(size, edges, Rule::LIFE, &script, &runs);
    });
}

pub(super) fn ranks_share_one_card(gpu: &Arc<Gpu>) {
    for edges in BOTH_EDGES {
        check(
            gpu,
            (700, 150),
            edges,
            Rule::LIFE,
            &[Fill(soup(0.4, 1)), Advance(37)],
            &[2, 4],
        );
        check(
            gpu,
            (17, 19),
            edges,
            REPLICATOR,
            &[Fill(soup(0.4, 1)), Advance(25)],
            &[2, 9],
        );
        for size in [(5, 3), (2, 7)] {
            check(
                gpu,
                size,
                edges,
                REPLICATOR,
                &[Set(vec![(1, 1)]), Advance(11), Advance(23)],
                &[2, 4],
            );
        }
    }
    for_all(
        16,
        (history(30), edges(), rules(), 2..7usize),
        |((size, actions), edges, rule, ranks)| {
            check(gpu, size, edges, rule, &actions, &[ranks]);
        },
    );
}

/// The blocks are large enough for their borders to be advanced apart: with one cut and a deep
/// halo, and with cuts both ways and a shallow one. The second rule uses the whole of a halo.
pub(super) fn deep_halos_travel_while_the_interior_advances(gpu: &Arc<Gpu>) {
    for (size, ranks, generations) in [((481, 1001), 2, 127), ((301, 290), 4, 40)] {
        for edges in BOTH_EDGES {
            let grid = Grid::new(size.0, size.1, edges).unwrap();
            let job = |cluster: &Cluster, gpu| -> Result<_> {
                let mut life = Simulation::on(cluster, grid, REPLICATOR, &settings(gpu))?;
                let mut rows: Vec<Row> = Vec::new();
                life.fill(soup(0.5, 7))?;
                life.set_series((generations - 2).try_into().ok())?;
                life.advance_observed(generations, |_, more| -> Result<()> {
                    rows.extend(more);
                    Ok(())
                })?;
                Ok((rows, life.totals(), life.hash()))
            };
            let expected = job(&Cluster::solo(), None).unwrap();
            let found = Cluster::on_threads(ranks, |cluster| job(cluster, Some(gpu)));
            assert_eq!(found[0].as_ref().unwrap(), &expected, "{grid}");
        }
    }
}

/// It starts in a frame that is far from the seams, and leaves ranks empty as it goes.
pub(super) fn a_glider_goes_round_a_torus(gpu: &Arc<Gpu>) {
    compare(
        gpu,
        Grid::new(700, 500, Edges::Wrap).unwrap(),
        &[1, 4],
        |life| {
            life.set_cells(placed(&GLIDER, 520, 330, (700, 500)))?;
            life.advance(800)?;
            life.cells()
        },
    );
}

pub(super) fn the_plane_and_tubes_grow(gpu: &Arc<Gpu>) {
    let tubes = [(0, 50, Edges::Wrap), (150, 0, Edges::Dead)];
    let tubes =
        tubes.map(|(width, height, edges)| Grid::open_where_zero(width, height, edges).unwrap());
    for grid in [Grid::PLANE].into_iter().chain(tubes) {
        let (x, y, size) = (
            grid.x.origin(),
            grid.y.origin(),
            (grid.area().width, grid.area().height),
        );
        compare(gpu, grid, &[1, 2], |life| {
            life.set_cells(placed(&R_PENTOMINO, x - 1, y - 1, size))?;
            life.advance(500)?;
            life.set_cells(placed(&GLIDER, x + 600, y + 400, size))?;
            life.advance(100)?;
            life.cells()
        });
    }
}

/// One cell grows in all directions at a cell a generation: across each seam from a frame that
/// holds no other, and out of a frame just before a sample.
pub(super) fn growth_at_the_speed_of_light(gpu: &Arc<Gpu>) {
    let torus = Grid::new(1000, 1000, Edges::Wrap).unwrap();
    let near_seams = [(20, 500), (979, 500), (500, 20), (500, 979)].map(|cell| (torus, cell, 22));
    for (grid, (x, y), generations) in
        near_seams
            .into_iter()
            .chain([(Grid::PLANE, (1 << 61, 1 << 61), 129)])
    {
        let [found, expected] = [Some(gpu), None].map(|gpu| {
            let mut engine = engine::create(grid, REPLICATOR, &settings(gpu)).unwrap();
            harness::load(&mut *engine, [(x, y)]);
            (
                engine
                    .advance(engine::Request {
                        sample_at: &[generations],
                        ..engine::Request::new(generations)
                    })
                    .unwrap(),
                engine.hash(),
            )
        });
        assert_eq!(found, expected, "from {x}, {y}");
    }
}

pub(super) fn the_cuts_move(gpu: &Arc<Gpu>) {
    let size = (1 << 40, 1 << 40);
    compare(
        gpu,
        Grid::new(size.0, size.1, Edges::Wrap).unwrap(),
        &[2, 3],
        |life| {
            for (left, top) in [(5000, 5000), (5400, 5300)] {
                life.set_cells(placed(
                    &soup_cells(200, 150, soup(0.4, top)),
                    left,
                    top,
                    size,
                ))?;
                life.rebalance()?;
                life.advance(29)?;
            }
            let workload = life.workload();
            assert!(workload.moves > 0 || workload.block == Some(life.grid().area()));
            life.cells()
        },
    );
}

pub(super) fn series_on_ranks(gpu: &Arc<Gpu>) {
    for (grid, every) in [
        (Grid::new(90, 70, Edges::Wrap).unwrap(), 1),
        (Grid::PLANE, 1),
        (Grid::PLANE, 13),
    ] {
        compare(gpu, grid, &[1, 3], |life| {
            let mut rows: Vec<Row> = Vec::new();
            life.set_cells(placed(
                &soup_cells(40, 30, soup(0.4, 3)),
                grid.x.origin(),
                grid.y.origin(),
                (u64::MAX, u64::MAX),
            ))?;
            life.set_series(every.try_into().ok())?;
            life.advance_observed(80, |_, more| -> Result<()> {
                rows.extend(more);
                Ok(())
            })?;
            Ok(rows)
        });
    }
}

pub(super) fn settling_and_jumping(gpu: &Arc<Gpu>) {
    let grid = Grid::new(16, 12, Edges::Dead).unwrap();
    compare(gpu, grid, &[1, 2], |life| {
        life.fill(soup(0.4, 2))?;
        Ok(life.advance_until_settled(2000)?.expect("it settles"))
    });
    compare(gpu, grid, &[1], |life| {
        life.set_cells([(3, 2), (3, 3), (3, 4)])?;
        life.advance(1_000_000_000_000_000_001)
    });
}

pub(super) fn more_than_2_to_the_32_cells(gpu: &Arc<Gpu>) {
    for edges in BOTH_EDGES {
        compare(
            gpu,
            Grid::new(66_001, 65_539, edges).unwrap(),
            &[1, 2],
            |life| {
                life.fill(soup(0.5, 1))?;
                life.advance(77)
            },
        );
    }
}
