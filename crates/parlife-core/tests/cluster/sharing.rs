//! A grid that ranks share gives what one process does.

use parlife_cluster::{ClusterEngine, Distribution};
use parlife_core::cluster::{Cluster, Workload};
use parlife_core::engine::{self, Engine, EngineChoice, Request};
use parlife_core::{
    CellHash, Edges, Error, ErrorKind, Grid, Rect, Result, Rule, Settings, Simulation, Soup, Totals,
};
use parlife_cpu::tiles::TiledEngine;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::common::{GLIDER, load_soup, settings, soup, torus};

const RANK_COUNTS: [usize; 11] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 16];

/// Everything that can be seen of a simulation.
#[derive(Debug, PartialEq)]
struct State {
    population: u128,
    totals: Option<Totals>,
    bounds: Option<Rect>,
    hash: CellHash,
}

/// Checks that `script` gives the same state on each number of ranks as on one process, and the
/// same cells in the same order on rank 0. Returns what the ranks did in each run.
fn compare(
    grid: Grid,
    rule: Rule,
    rank_counts: &[usize],
    script: impl Fn(&mut Simulation) -> Result<()> + Sync,
) -> Vec<Vec<Workload>> {
    let settings = settings();
    let job = |cluster: &Cluster| -> Result<_> {
        let mut life = Simulation::on(cluster, grid, rule, &settings)?;
        script(&mut life)?;
        let state = State {
            population: life.population(),
            totals: life.totals(),
            bounds: life.bounds(),
            hash: life.hash(),
        };
        Ok((state, life.cells()?, life.workload()))
    };
    let (expected, expected_cells, _) = job(&Cluster::solo()).unwrap();
    let run = |&ranks| {
        let check = |(rank, result): (usize, Result<_>)| {
            let (state, cells, workload): (_, Vec<_>, _) = result.unwrap();
            assert_eq!(state, expected, "rank {rank} of {ranks} on {grid:?}");
            assert!(
                if rank == 0 {
                    cells == expected_cells
                } else {
                    cells.is_empty()
                },
                "{ranks} ranks on {grid:?}"
            );
            workload
        };
        Cluster::on_threads(ranks, job)
            .into_iter()
            .enumerate()
            .map(check)
            .collect()
    };
    rank_counts.iter().map(run).collect()
}

/// How far the largest of the ranks' amounts is above their mean.
fn imbalance(workloads: &[Workload], amount: fn(&Workload) -> f64) -> f64 {
    let amounts = workloads.iter().map(amount);
    amounts.clone().fold(0.0, f64::max) * workloads.len() as f64 / amounts.sum::<f64>()
}

#[test]
fn soups_on_awkward_grids() {
    let sizes = [
        (1, 1),
        (2, 3),
        (1, 41),
        (67, 1),
        (5, 5),
        (13, 11),
        (25, 24),
        (3, 200),
        (131, 77),
        (1301, 1019),
    ];
    for ((width, height), edges) in sizes
        .into_iter()
        .flat_map(|size| [(size, Edges::Wrap), (size, Edges::Dead)])
    {
        compare(
            Grid::new(width, height, edges).unwrap(),
            Rule::LIFE,
            &RANK_COUNTS,
            |life| {
                life.fill(soup())?;
                [1, 36, 17]
                    .into_iter()
                    .try_for_each(|generations| life.advance(generations))
            },
        );
    }
}

/// Life soon dies out on the thinnest grids, where these rules go on.
#[test]
fn other_rules_on_blocks_thinner_than_the_halo() {
    for rule in ["B1357/S1357", "B2/S", "B0123478/S01234678"] {
        for (width, height) in [(1, 9), (30, 2), (17, 19), (45, 13)] {
            for edges in [Edges::Wrap, Edges::Dead] {
                compare(
                    Grid::new(width, height, edges).unwrap(),
                    rule.parse().unwrap(),
                    &[2, 5, 9, 16],
                    |life| {
                        load_soup(life, life.grid().area())?;
                        life.advance(41)
                    },
                );
            }
        }
    }
}

#[test]
fn cuts_moved_in_the_middle_of_a_run() {
    for edges in [Edges::Wrap, Edges::Dead] {
        let runs = compare(
            Grid::new(6007, 5003, edges).unwrap(),
            Rule::LIFE,
            &RANK_COUNTS[1..],
            |life| {
                load_soup(
                    life,
                    Rect {
                        x: 0,
                        y: 0,
                        width: 500,
                        height: 400,
                    },
                )?;
                life.advance(29)?;
                load_soup(
                    life,
                    Rect {
                        x: 5207,
                        y: 4303,
                        width: 800,
                        height: 700,
                    },
                )?;
                life.advance(24)?;
                life.rebalance()?;
                life.advance(31)
            },
        );
        assert!(runs.iter().flatten().all(|rank| rank.moves > 0));
    }
}

fn side() -> impl Strategy<Value = u64> {
    prop_oneof![1..40u64, 40..400u64, 1000..4000u64]
}

/// A rule with no symmetry at all.
fn random_table(seed: u64) -> Rule {
    let coins = Soup::new(0.5, seed).unwrap();
    Rule::from_fn(|cells| coins.is_alive(cells.into(), 0))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// Each step adds a patch of soup, may move the cuts, and advances.
    #[test]
    fn any_history(
        (width, height) in (side(), side()),
        edges in prop_oneof![Just(Edges::Wrap), Just(Edges::Dead)],
        rule in prop_oneof![Just(Rule::LIFE), any::<(u16, u16)>().prop_map(|(b, s)| Rule::from_masks(b, s)), any::<u64>().prop_map(random_table)],
        ranks in 2..18usize,
        steps in vec((any::<(u64, u64, bool)>(), 1..300u64, 0..60u64), 1..5),
    ) {
        compare(Grid::new(width, height, edges).unwrap(), rule, &[ranks], |life| {
            steps.iter().try_for_each(|&((x, y, rebalance), side, generations)| {
                let patch = Rect { x: x % width, y: y % height, width: side, height: side };
                load_soup(life, patch.intersection(life.grid().area()).unwrap())?;
                if rebalance {
                    life.rebalance()?;
                }
                life.advance(generations)
            })
        });
    }
}

#[test]
fn gliders_cross_corners_and_seams() {
    compare(torus(64, 64), Rule::LIFE, &[4, 9, 16], |life| {
        life.set_cells(GLIDER)?;
        life.advance(64 * 4 + 5)
    });
}

#[test]
fn the_plane_and_a_tube() {
    for grid in [
        Grid::PLANE,
        Grid::open_where_zero(0, 300, Edges::Wrap).unwrap(),
    ] {
        compare(grid, Rule::LIFE, &[2, 7], |life| {
            load_soup(
                life,
                Rect {
                    x: grid.x.origin() - 900,
                    y: grid.y.origin() - 150,
                    width: 700,
                    height: 300,
                },
            )?;
            life.advance(100)
        });
    }
}

#[test]
fn an_empty_grid() {
    compare(torus(1 << 40, 1 << 40), Rule::LIFE, &[3], |life| {
        life.set_cells([])?;
        life.advance(50)?;
        life.rebalance()
    });
}

#[test]
fn a_settled_cluster_jumps_to_the_end() {
    compare(torus(16, 12), Rule::LIFE, &[2, 5], |life| {
        life.set_cells([
            (0, 0),
            (15, 11),
            (3, 2),
            (3, 3),
            (3, 4),
            (7, 5),
            (8, 5),
            (9, 5),
        ])?;
        life.advance(1_000_000_000_000_000_001)?;
        life.set_cells([(8, 6)])?;
        life.advance(30)
    });
}

#[test]
fn rank_0_sees_only_the_area_that_it_asks_for() {
    let area = Rect {
        x: 70,
        y: 31,
        width: 133,
        height: 90,
    };
    let results = Cluster::on_threads(6, |cluster| -> Result<_> {
        let mut life = Simulation::on(cluster, torus(300, 200), Rule::LIFE, &settings())?;
        life.fill(soup())?;
        let mut cells = Vec::new();
        life.for_each_span(area, &mut |span| {
            cells.extend(span.columns().map(|x| (x, span.y)));
            Ok(())
        })?;
        Ok(cells)
    });
    let inside = (area.y..area.bottom()).flat_map(|y| (area.x..area.right()).map(move |x| (x, y)));
    assert!(
        inside.filter(|&(x, y)| soup().is_alive(x, y)).eq(results[0]
            .as_ref()
            .unwrap()
            .iter()
            .copied())
    );
}

#[test]
fn a_sink_may_stop_early() {
    compare(torus(4000, 3000), Rule::LIFE, &[2, 3], |life| {
        life.fill(Soup::new(0.001, 1)?)?;
        let _ = life.for_each_span(life.grid().area(), &mut |_| {
            Err(Error::new(ErrorKind::Invalid, "enough"))
        });
        Ok(())
    });
}

#[test]
fn a_full_grid_given_as_a_list_is_cut_evenly() {
    let grid = torus(3001, 2003);
    let runs = compare(grid, Rule::LIFE, &[7], |life| load_soup(life, grid.area()));
    assert!(imbalance(&runs[0], |rank| rank.block.unwrap().cells() as f64) < 1.003);
}

#[test]
fn a_soup_in_the_corner_of_a_vast_torus_is_shared() {
    let settings = Settings {
        max_memory: 5 << 19,
        ..settings()
    };
    let job = |cluster: &Cluster, generations| -> Result<_> {
        let mut life = Simulation::on(
            cluster,
            torus(1_000_000_000, 1_000_000_000),
            Rule::LIFE,
            &settings,
        )?;
        load_soup(
            &mut life,
            Rect {
                x: 0,
                y: 0,
                width: 4096,
                height: 4096,
            },
        )?;
        life.advance(generations)?;
        Ok(life.workload())
    };
    // The limit is too small for a rank that ever held all the cells.
    assert!(matches!(
        job(&Cluster::solo(), 0),
        Err(error) if error.kind() == ErrorKind::Memory
    ));
    let ranks = Cluster::on_threads(4, |cluster| job(cluster, 120));
    let ranks: Vec<_> = ranks.into_iter().map(Result::unwrap).collect();
    assert!(
        imbalance(&ranks, |rank| rank.population as f64) < 1.3,
        "{ranks:#?}"
    );
    assert!(
        imbalance(&ranks, |rank| rank.work as f64) < 1.3,
        "{ranks:#?}"
    );
}

#[test]
fn the_cuts_follow_the_work_by_themselves() {
    let runs = compare(torus(1 << 30, 1 << 30), Rule::LIFE, &[3], |life| {
        life.set_cells(GLIDER)?;
        load_soup(
            life,
            Rect {
                x: 1 << 20,
                y: 1 << 20,
                width: 2000,
                height: 2000,
            },
        )?;
        life.advance(600)
    });
    assert!(
        runs[0][0].moves > 0 && imbalance(&runs[0], |rank| rank.population as f64) < 1.5,
        "{runs:#?}"
    );
}

#[test]
fn tiles_change_size_while_cells_lie_in_the_halo() {
    for grid in [
        torus(1500, 1100),
        Grid::new(900, 1700, Edges::Dead).unwrap(),
    ] {
        compare(grid, Rule::LIFE, &[2, 5], |life| {
            life.fill(Soup::new(0.04, 3)?)?;
            life.advance(2400)
        });
    }
}

#[test]
fn cells_that_repeat_over_a_short_pass_have_not_settled() {
    // The octagon has period 5, and lies across the cut.
    let quarter = [(3, 0), (2, 1), (1, 2), (0, 3)].into_iter();
    let octagon = quarter.flat_map(|(x, y)| [(x, y), (7 - x, y), (x, 7 - y), (7 - x, 7 - y)]);
    compare(torus(200, 60), Rule::LIFE, &[2], |life| {
        life.set_cells(octagon.clone().map(|(x, y)| (x + 96, y + 20)))?;
        [5, 5, 5, 121]
            .into_iter()
            .try_for_each(|generations| life.advance(generations))
    });
}

#[test]
fn halo_traffic_follows_activity() {
    let runs = compare(torus(1 << 40, 1 << 40), Rule::LIFE, &[4], |life| {
        life.set_cells(GLIDER)?;
        life.advance(12_000)
    });
    assert!(
        runs[0].iter().all(|rank| rank.halo_bytes < 200_000),
        "{runs:#?}"
    );
}

#[test]
fn a_grid_too_thin_to_share_stays_on_one_rank_in_a_few_bits_a_cell() {
    for grid in [torus(2, 600_000), torus(600_000, 2)] {
        let run = |cluster: &Cluster, settings: &Settings| -> Result<_> {
            let mut life = Simulation::on(cluster, grid, Rule::LIFE, settings)?;
            load_soup(&mut life, grid.area())?;
            life.advance(13)?;
            life.rebalance()?;
            life.advance(13)?;
            Ok((life.hash(), life.totals(), life.bounds(), life.cells()?))
        };
        let byte_a_cell = Settings {
            engine: EngineChoice::Auto,
            max_memory: 1_200_000,
            ..settings()
        };
        let shared = Cluster::on_threads(5, |cluster| run(cluster, &byte_a_cell)).remove(0);
        assert!(shared.unwrap() == run(&Cluster::solo(), &settings()).unwrap());
    }
}

/// The ranks compare their memory every 720 generations, whatever they are asked for.
#[test]
fn samples_do_not_show_where_the_rounds_of_an_advance_end() {
    let grid = torus(90, 40);
    let rule = "B2/S".parse().unwrap();
    let tally_of = |engine: &mut dyn Engine| -> Result<_> {
        engine.fill(soup())?;
        let sample_at = [1, 2, 719, 720, 721, 722, 1441, 2160, 2200, 2201];
        engine.advance(Request {
            sample_at: &sample_at,
            ..Request::new(2200)
        })
    };
    let expected = tally_of(&mut *engine::create(grid, rule, &settings()).unwrap()).unwrap();
    let distribution = Distribution::Blocks {
        create: |grid, block, rule, settings| {
            Ok(Box::new(TiledEngine::new(grid, block, rule, settings)?))
        },
        in_host_memory: true,
    };
    for tally in Cluster::on_threads(3, |cluster| {
        let engine = ClusterEngine::new(cluster, grid, rule, &settings(), distribution)?;
        tally_of(&mut *engine.copy()?)
    }) {
        assert_eq!(tally.unwrap(), expected);
    }
}
