//! Ships, which the CPU engine takes out of its tiles, against the reference.

use parlife_core::engine::{self, EngineChoice, Request};
use parlife_core::{Edges, Error, ErrorKind, Grid, Isa, Rect, Rule, Settings, Simulation, Span};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::common::{BLINKER, BLOCK, HALO, check_part, counting, engine_with, settings};
use crate::harness::Action::{Advance, Fill, Set};
use crate::harness::{
    self, BOTH_EDGES, Cell, GLIDER, R_PENTOMINO, check_samples_from, placed, soup,
};

const SIZE: Cell = (330, 250);

const LIGHTWEIGHT: &str = ".o..o/o/o...o/oooo";
const HEAVYWEIGHT: &str = "...oo/.o....o/o/o.....o/oooooo";
/// Under B2/S it moves a cell in every generation.
const PHOTON: &str = ".oo/o..o";
const GOSPER_GUN: &str = "........................o/......................o.o/............oo......oo............oo/\
    ...........o...o....oo............oo/oo........o.....o...oo/oo........o...o.oo....o.o/\
    ..........o.....o.......o/...........o...o/............oo";

fn drawn(picture: &str) -> Vec<Cell> {
    let rows = picture.split('/').zip(0..);
    rows.flat_map(|(row, y)| row.match_indices('o').map(move |(x, _)| (x as u64, y)))
        .collect()
}

/// Some of `patterns`, each turned any way, in a square somewhere on the grid. They may overlap.
fn traffic(patterns: Vec<Vec<Cell>>) -> impl Strategy<Value = Vec<Cell>> {
    let one = (select(patterns), any::<[bool; 3]>(), 0.0..1.0, 0.0..1.0);
    let square = (0..SIZE.0, 0..SIZE.1, 30.0..200.0);
    (prop::collection::vec(one, 2..14), square).prop_map(|(objects, (left, top, side))| {
        let cells =
            objects
                .into_iter()
                .flat_map(|(pattern, [mirror, flip, turn], across, down)| {
                    let flipped = pattern.iter().map(|&(x, y)| {
                        (if mirror { 7 - x } else { x }, if flip { 7 - y } else { y })
                    });
                    let turned: Vec<_> = flipped
                        .map(|(x, y)| if turn { (y, x) } else { (x, y) })
                        .collect();
                    placed(
                        &turned,
                        left + (across * side) as u64,
                        top + (down * side) as u64,
                        SIZE,
                    )
                });
        cells.collect()
    })
}

fn life_traffic() -> impl Strategy<Value = Vec<Cell>> {
    let ships = [
        GLIDER.into(),
        GLIDER.into(),
        drawn(LIGHTWEIGHT),
        drawn(HEAVYWEIGHT),
    ];
    let others = [BLOCK.into(), BLINKER.into(), R_PENTOMINO.into()];
    prop_oneof![
        traffic(ships.to_vec()),
        traffic([&ships[..], &ships, &others].concat())
    ]
}

fn traffic_and_rule() -> impl Strategy<Value = (Vec<Cell>, Rule)> {
    prop_oneof![
        4 => (life_traffic(), Just(Rule::LIFE)),
        1 => (life_traffic(), Just("B36/S23".parse().unwrap())),
        1 => (traffic(vec![drawn(PHOTON)]), Just("B2/S".parse().unwrap())),
    ]
}

/// Every instruction set, some of them counting births and some on several ranks.
fn runs() -> Vec<(Settings, usize)> {
    let sets = Isa::available()
        .into_iter()
        .map(|isa| (settings(isa, 1, true), 1));
    sets.chain([
        (settings(Isa::best(), 2, false), 1),
        (counting(), 2),
        (counting(), 3),
    ])
    .collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(2027),
        failure_persistence: None,
        max_shrink_iters: 16,
        ..ProptestConfig::default()
    })]

    #[test]
    fn ships_meet_each_other_ash_edges_and_new_cells(
        (cells, rule) in traffic_and_rule(),
        later in life_traffic(),
        (edges, large_tiles) in (select(&BOTH_EDGES), any::<bool>()),
        lengths in prop::array::uniform3(1..150u64),
    ) {
        let tiles = Fill(soup(if large_tiles { 1e-9 } else { 0.0 }, 0));
        let [first, second, third] = lengths.map(Advance);
        harness::check(SIZE, edges, rule, &[tiles, Set(cells), first, second, Set(later), third], &runs());
    }

    #[test]
    fn samples_count_ships(
        (cells, rule) in traffic_and_rule(),
        calls in prop::collection::vec((1..60u64, prop_oneof![1..4u64, 1..30u64]), 1..4),
    ) {
        check_samples_from(SIZE, Edges::Wrap, rule, (cells, None), &calls, &[counting()]);
    }

    #[test]
    fn any_part_can_be_read_among_ships(
        cells in life_traffic(),
        (x, y, width, height) in (0..200u64, 0..150u64, 0..300u64, 0..200u64),
    ) {
        let mut run = Simulation::new(Grid::new(SIZE.0, SIZE.1, Edges::Wrap)?, Rule::LIFE, &counting())?;
        run.set_cells(cells)?;
        run.advance(30)?;
        check_part(&run, Rect { x, y, width, height });
    }
}

/// The obstacle is in neither the ship's tile nor the one that it heads for, so the ship is launched.
#[test]
fn a_ship_meets_or_misses_an_obstacle_at_every_offset() {
    let (size, upwards) = ((100, 200), GLIDER.map(|(x, y)| (x, 2 - y)));
    let obstacles = [
        BLOCK.into(),
        BLINKER.into(),
        GLIDER.map(|(x, y)| (2 - x, y)).into(),
        R_PENTOMINO.into(),
    ];
    let in_life = obstacles.map(|obstacle: Vec<Cell>| (Rule::LIFE, upwards.into(), obstacle));
    // A photon on its way left, and an obstacle that explodes at the speed of light.
    let in_seeds = (
        "B2/S".parse().unwrap(),
        placed(&drawn(".o/o/o/.o"), 15, 0, size),
        drawn("oo"),
    );
    for (rule, ship, obstacle) in in_life.into_iter().chain([in_seeds]) {
        for (x, y) in (36..60).flat_map(|x| (88..97).map(move |y| (x, y))) {
            let cells = [placed(&ship, 40, 103, size), placed(&obstacle, x, y, size)].concat();
            harness::check(
                size,
                Edges::Dead,
                rule,
                &[Set(cells), Advance(3 * HALO)],
                &[(counting(), 1)],
            );
        }
    }
}

/// The block is too far from the second glider to touch it, but the first one's crash is not.
#[test]
fn a_crash_reaches_a_ship_close_by_in_the_same_pass() {
    let (size, upwards) = ((100, 200), GLIDER.map(|(x, y)| (x, 2 - y)));
    for block_x in 38..46 {
        for (x, y) in (33..48).flat_map(|x| (101..109).map(move |y| (x, y))) {
            let objects = [
                (&BLOCK[..], block_x, 96),
                (&upwards, 40, 101),
                (&upwards, x, y),
            ];
            let cells = objects
                .into_iter()
                .flat_map(|(object, x, y)| placed(object, x, y, size))
                .collect();
            harness::check(
                size,
                Edges::Dead,
                Rule::LIFE,
                &[Set(cells), Advance(HALO)],
                &[(counting(), 1)],
            );
        }
    }
}

/// Ships are checked seldom while they are tiles away from anything, which the reference is too slow
/// for. A grid held in one piece has no ships, and is itself held to the reference.
#[test]
fn ships_cruise_in_from_afar() {
    let size = (1100, 1000);
    let grid = Grid::new(size.0, size.1, Edges::Wrap).unwrap();
    let backwards = |pattern: &[Cell]| {
        pattern
            .iter()
            .map(|&(x, y)| (7 - x, 7 - y))
            .collect::<Vec<_>>()
    };
    let (lightweight, photon, seeds) = (drawn(LIGHTWEIGHT), drawn(PHOTON), "B2/S".parse().unwrap());
    for shift in (0..200).step_by(37) {
        let scenes = [
            (
                Rule::LIFE,
                vec![(GLIDER.into(), 150, 150), (BLOCK.into(), 600, 601)],
            ),
            (
                Rule::LIFE,
                vec![(GLIDER.into(), 150, 150), (backwards(&GLIDER), 700, 701)],
            ),
            (
                Rule::LIFE,
                vec![(GLIDER.into(), 500, 600), (lightweight.clone(), 300, 300)],
            ),
            (
                Rule::LIFE,
                vec![
                    (lightweight.clone(), 800, 400),
                    (lightweight.clone(), 830, 400),
                    (backwards(&lightweight), 100, 398),
                ],
            ),
            (
                seeds,
                vec![
                    (photon.clone(), 400, 800),
                    (photon.clone(), 380, 815),
                    (backwards(&photon), 396, 100),
                ],
            ),
            (
                seeds,
                vec![(photon.clone(), 500, 900), (drawn("o/o"), 300, 300)],
            ),
        ];
        for (rule, objects) in scenes {
            let cells = objects
                .iter()
                .flat_map(|(object, x, y)| placed(object, x + shift / 2, y + shift / 3, size));
            let [tiled, whole] = [EngineChoice::TilesOnly, EngineChoice::OnePiece].map(|engine| {
                let settings = Settings {
                    engine,
                    ..counting()
                };
                let mut engine = engine::create(grid, rule, &settings).unwrap();
                harness::load(&mut *engine, cells.clone());
                let calls = [shift, if rule == seeds { 500 } else { 2000 }];
                (
                    calls.map(|generations| engine.advance(Request::new(generations)).unwrap()),
                    engine.hash(),
                )
            });
            assert_eq!(tiled, whole, "{rule} {objects:?} {shift}");
        }
    }
}

#[test]
fn a_stream_leaves_its_gun_and_comes_round_to_destroy_it() {
    let (size, gun) = ((420, 420), drawn(GOSPER_GUN));
    let actions = [Set(placed(&gun, 40, 40, size)), Advance(1001), Advance(900)];
    harness::check(
        size,
        Edges::Wrap,
        Rule::LIFE,
        &actions,
        &[(counting(), 1), (counting(), 2)],
    );
}

#[test]
fn a_stream_takes_no_tiles_but_counts_towards_the_memory_limit() {
    let (grid, size) = (
        Grid::new(1 << 30, 1 << 30, Edges::Dead).unwrap(),
        (1 << 30, 1 << 30),
    );
    let gun = placed(&drawn(GOSPER_GUN), 500, 500, size);
    let mut engine = engine_with(grid, Rule::LIFE, gun.iter().copied());
    engine.advance(Request::new(12_000)).unwrap();
    assert!(engine.usage().work < 12_000 * 8 * 104 * 104 && !engine.is_settled());

    let mut run = Simulation::new(
        grid,
        Rule::LIFE,
        &Settings {
            max_memory: 80 << 10,
            ..counting()
        },
    )
    .unwrap();
    run.set_cells(gun).unwrap();
    run.advance(3000).unwrap();
    assert!(matches!(run.advance(100_000), Err(error) if error.kind() == ErrorKind::Memory));
}

fn far_apart(count: u64, shift: u64) -> impl Iterator<Item = Cell> + Clone {
    let corner = move |index: u64| {
        (
            index * 7919 % 10_007 * 5003 + 99 + shift,
            index * 701 + 99 + shift,
        )
    };
    (0..count)
        .map(corner)
        .flat_map(|(left, top)| GLIDER.map(|(x, y)| (left + x, top + y)))
}

#[test]
fn scattered_ships_are_launched_while_loading_even_if_given_twice() {
    let grid = Grid::new(1 << 30, 1 << 30, Edges::Wrap).unwrap();
    let mut engine = engine_with(
        grid,
        Rule::LIFE,
        far_apart(10_000, 0).chain(far_apart(500, 0)),
    );
    assert!(engine.usage().memory < 15 << 20);
    assert_eq!(engine.population(), 50_000);
    assert_eq!(
        engine.advance(Request::new(40)).unwrap().births,
        40 * 2 * 10_000
    );
    let mut cells = Vec::new();
    let mut collect = |span: Span<'_>| {
        cells.extend(span.columns().map(|x| (x, span.y)));
        Ok(())
    };
    engine.for_each_span(grid.area(), &mut collect).unwrap();
    assert!(cells.into_iter().eq(far_apart(10_000, 10)));
}

#[test]
fn ships_move_between_ranks_with_the_cuts() {
    let grid = Grid::new(1 << 30, 1 << 30, Edges::Wrap).unwrap();
    let outcomes = parlife_core::cluster::Cluster::on_threads(3, |cluster| -> Result<_, Error> {
        let mut run = Simulation::on(cluster, grid, Rule::LIFE, &counting())?;
        run.set_cells(far_apart(9000, 0))?;
        run.advance(20)?;
        run.set_cells(far_apart(9000, 1 << 28))?;
        run.advance(20)?;
        run.rebalance()?;
        run.advance(20)?;
        let expected = far_apart(9000, 15).chain(far_apart(9000, (1 << 28) + 10));
        assert!(run.cells()?.into_iter().eq(expected) || !cluster.is_root());
        Ok(run.workload().moves)
    });
    assert!(outcomes.into_iter().all(|moves| moves.unwrap() > 0));
}
