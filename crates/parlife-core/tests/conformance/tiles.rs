//! Sizes, rules and limits on every engine, and what is particular to tiles.

use crate::harness::Action::{self, Advance, Fill, Set};
use crate::harness::{
    BOTH_EDGES, Cell, GLIDER, R_PENTOMINO, check_samples, placed, rules, soup, soup_cells,
};
use parlife_core::engine::{BlockEngine, Engine, Request};
use parlife_core::{Edges, ErrorKind, Grid, Isa, Rect, Rule, Settings, Simulation, U256};
use parlife_cpu::tiles::TiledEngine;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::common::{
    BLINKER, BLOCK, HALO, check, check_part, check_soup, counting, engine_with, on_each_engine,
    settings,
};

#[test]
fn tiny_and_thin_grids() {
    for width in 1..=14 {
        for height in 1..=14 {
            check_soup(width, height);
        }
        check_soup(width, 900);
        check_soup(900, width);
    }
}

#[test]
fn sizes_around_every_tile_boundary() {
    // Tiles of 2, 3 and 6 planes hold 104, 168 and 360 columns, and up to 1608, 1064 and 520 rows.
    let around = |limits: &[u64]| {
        limits
            .iter()
            .flat_map(|&limit| limit - 1..=limit + 1)
            .collect::<Vec<_>>()
    };
    for width in around(&[104, 168, 208, 336, 360, 720]) {
        check_soup(width, 30);
    }
    for height in around(&[24, 40, 104, 208, 1608]) {
        check_soup(30, height);
    }
    for (width, limit) in [(355, 520), (165, 1064)] {
        around(&[limit])
            .into_iter()
            .for_each(|height| check_soup(width, height));
    }
}

#[test]
fn large_tiles_of_every_width() {
    let sizes = (4..=32).map(|planes| (64 * planes - 24 - planes % 3, 13));
    // Three tiles side by side, of two widths.
    for (width, height) in sizes.chain([(4051, 45)]) {
        let edges = BOTH_EDGES[width as usize % 2];
        let actions = [Fill(soup(0.4, width)), Advance(HALO + 5)];
        check(width, height, edges, Rule::LIFE, &actions);
    }
}

#[test]
fn a_soup_leaves_its_large_tiles_once_most_of_it_has_settled() {
    let grid = Grid::new(2000, 1000, Edges::Wrap).unwrap();
    let one_thread = settings(Isa::best(), 1, false);
    let mut engine = TiledEngine::new(grid, grid.area(), Rule::LIFE, &one_thread).unwrap();
    engine.fill(soup(0.4, 1)).unwrap();
    engine.advance(Request::new(1200)).unwrap();
    assert!(engine.parts()[0].area.width > 360);
    engine.advance(Request::new(7200)).unwrap();
    assert!(!has_large_tiles(&engine) && !engine.is_settled());
}

#[test]
fn many_tiles_on_many_threads() {
    for edges in BOTH_EDGES {
        check(
            1433,
            1051,
            edges,
            Rule::LIFE,
            &[Fill(soup(0.5, 1)), Advance(29)],
        );
    }
}

#[test]
fn a_lone_glider_and_a_seed_that_explodes_change_tile_size() {
    let (grid, size) = (Grid::new(350, 300, Edges::Wrap).unwrap(), (350, 300));
    let scattered = (
        Rule::LIFE,
        [&GLIDER[..], &placed(&BLINKER, 86, 2, size)].concat(),
        true,
        3600,
    );
    let exploding = (
        Rule::from_masks(1 << 1, 0),
        placed(&R_PENTOMINO, 170, 150, size),
        false,
        1200,
    );
    for (rule, cells, starts_large, generations) in [scattered, exploding] {
        let mut engine = engine_with(grid, rule, cells.iter().copied());
        let mut actions = vec![Set(cells), Advance(generations)];
        if starts_large {
            let next_to_nothing = soup(1e-9, 0);
            engine.fill(next_to_nothing).unwrap();
            actions.insert(0, Fill(next_to_nothing));
        }
        assert_eq!(has_large_tiles(&*engine), starts_large);
        engine.advance(Request::new(generations)).unwrap();
        assert_eq!(has_large_tiles(&*engine), !starts_large);
        check(size.0, size.1, Edges::Wrap, rule, &actions);
    }
}

#[test]
fn memory_does_not_depend_on_the_order_of_the_cells() {
    let (grid, size) = (
        Grid::new(1 << 30, 1 << 30, Edges::Wrap).unwrap(),
        (1 << 30, 1 << 30),
    );
    let crowd = (0..1600).flat_map(|y| (0..1600).step_by(50).map(move |x| (x, y)));
    let strays = (1..2000).flat_map(|index| placed(&BLINKER, index * 5003, index * 7001, size));
    let crowd_first = engine_with(grid, Rule::LIFE, crowd.clone().chain(strays.clone()));
    let strays_first = engine_with(grid, Rule::LIFE, strays.chain(crowd.clone()));
    assert_eq!(crowd_first.usage().memory, strays_first.usage().memory);
    assert!(
        has_large_tiles(&*engine_with(grid, Rule::LIFE, crowd)) && !has_large_tiles(&*crowd_first)
    );
}

fn has_large_tiles(engine: &dyn BlockEngine) -> bool {
    engine.parts()[0].area.width > 104
}

/// Under B1 a cell grows into a square at the speed of light, so its corner reaches the tile
/// diagonally beyond in the first pass.
#[test]
fn a_cell_near_a_corner_wakes_the_tile_beyond_it() {
    for cell in [(95, 95), (104, 95), (95, 104), (104, 104)] {
        check(
            300,
            300,
            Edges::Dead,
            Rule::from_masks(1 << 1, 0),
            &[Set(vec![cell]), Advance(HALO)],
        );
    }
}

/// A few small patterns, most of them on or near the seams between tiles of 100×100.
fn scattered(size: Cell) -> impl Strategy<Value = Action> {
    let coordinate = || {
        (0..4u64, prop_oneof![96..102u64, 84..114u64, 0..100u64])
            .prop_map(|(tile, at)| 100 * tile + at)
    };
    let pattern = prop::sample::select(vec![&GLIDER[..], &GLIDER, &BLINKER, &BLOCK, &R_PENTOMINO]);
    let one = (pattern, 0..4u8, coordinate(), coordinate()).prop_map(
        move |(pattern, flips, left, top)| {
            let flip = |value: u64, bit: u8| if flips & bit == 0 { value } else { 2 - value };
            placed(
                &pattern
                    .iter()
                    .map(|&(x, y)| (flip(x, 1), flip(y, 2)))
                    .collect::<Vec<_>>(),
                left,
                top,
                size,
            )
        },
    );
    prop::collection::vec(one, 1..6).prop_map(|patterns| Set(patterns.concat()))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(2027),
        failure_persistence: None,
        max_shrink_iters: 64,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_rule_on_any_size(
        (width, height) in (1..480u64, 1..340u64),
        edges in prop::sample::select(&BOTH_EDGES),
        rule in rules(),
        (density, seed, small_tiles) in (0.0..1.0, any::<u64>(), any::<bool>()),
        (first, second) in (0..30u64, 0..30u64),
    ) {
        let soup = soup(density, seed);
        let start = if small_tiles { Set(soup_cells(width, height, soup)) } else { Fill(soup) };
        check(width, height, edges, rule, &[start, Advance(first), Advance(second)]);
    }

    #[test]
    fn tiles_sleep_and_wake(
        edges in prop::sample::select(&BOTH_EDGES),
        actions in prop::collection::vec((scattered((300, 200)), 0..6u64, prop_oneof![Just(0), 0..HALO]), 1..5),
    ) {
        let actions = actions.into_iter().flat_map(|(set, passes, rest)| [set, Advance(passes * HALO + rest), Advance(3 * HALO)]);
        check(300, 200, edges, Rule::LIFE, &actions.collect::<Vec<_>>());
    }

    #[test]
    fn samples_see_every_generation(
        (width, height) in prop_oneof![(1..15u64, 1..15u64), Just((300, 200)), Just((500, 60)), Just((3, 700)), Just((128, 16))],
        (edges, rule) in (prop::sample::select(&BOTH_EDGES), prop_oneof![Just(Rule::LIFE), rules()]),
        (density, seed) in (prop_oneof![0.0..0.04, 0.0..1.0], any::<u64>()),
        calls in prop::collection::vec((1..100u64, prop_oneof![1..4u64, 1..60u64]), 1..4),
    ) {
        let runs: Vec<_> = Isa::available().into_iter().flat_map(|isa| on_each_engine(settings(isa, 2, true))).collect();
        check_samples((width, height), edges, rule, (soup(density, seed), seed % 2 == 0), &calls, &runs);
    }

    #[test]
    fn any_part_can_be_read(x in 0..900u64, y in 0..700u64, width in 0..500u64, height in 0..400u64) {
        for settings in on_each_engine(counting()) {
            let mut run = Simulation::new(Grid::new(800, 600, Edges::Wrap)?, Rule::LIFE, &settings)?;
            run.fill(soup(0.1, x))?;
            check_part(&run, Rect { x, y, width, height });
        }
    }
}

#[test]
fn settled_tiles_are_not_recomputed() {
    let (grid, size) = (Grid::new(5000, 5000, Edges::Wrap).unwrap(), (5000, 5000));
    let blinkers = (0..400)
        .flat_map(|index| placed(&BLINKER, index % 20 * 200, 1000 + index / 20 * 200, size));
    let mut engine = engine_with(grid, Rule::LIFE, blinkers.chain(GLIDER));
    engine.advance(Request::new(2 * HALO)).unwrap();
    let before = engine.usage().work;
    assert_eq!(
        engine.advance(Request::new(100 * HALO)).unwrap().births,
        u128::from(100 * HALO) * (400 * 2 + 2)
    );
    assert!(
        engine.usage().work - before <= u128::from(100 * HALO) * 4 * 104 * 104,
        "more than the glider's tiles ran"
    );
}

#[test]
fn a_settled_grid_jumps_to_the_end_with_exact_totals() {
    for settings in on_each_engine(counting()) {
        let mut run = Simulation::new(
            Grid::new(16, 12, Edges::Wrap).unwrap(),
            Rule::LIFE,
            &settings,
        )
        .unwrap();
        run.set_cells(BLINKER).unwrap();
        run.advance(parlife_core::MAX_GENERATIONS).unwrap();
        assert_eq!(run.cells().unwrap(), [(1, 0), (1, 1), (1, 2)]);
        assert_eq!(
            run.totals().unwrap().births,
            2 * u128::from(parlife_core::MAX_GENERATIONS)
        );
        assert!(run.advance(1).is_err());
    }
}

#[test]
fn a_glider_crosses_the_corner_of_a_vast_torus_in_little_memory() {
    for side in [1_000_000_000_000, 1 << 60] {
        let grid = Grid::new(side, side, Edges::Wrap).unwrap();
        let mut run = Simulation::new(
            grid,
            Rule::LIFE,
            &Settings {
                max_memory: 64 << 10,
                ..counting()
            },
        )
        .unwrap();
        run.set_cells(placed(&GLIDER, side - 400, side - 400, (side, side)))
            .unwrap();
        run.advance(4000).unwrap();
        assert_eq!(
            run.cells().unwrap(),
            placed(&GLIDER, 600, 600, (side, side))
        );
        assert_eq!(
            run.totals().map(|totals| (totals.births, totals.deaths)),
            Some((U256::new(8000), U256::new(8000)))
        );
    }
}

#[test]
fn what_fits_on_one_thread_fits_on_many() {
    const SIDE: u64 = 4096;

    let grid = Grid::new(SIDE, SIDE, Edges::Wrap).unwrap();
    let hash_on = |threads: usize| {
        let settings = Settings {
            threads: threads.try_into().unwrap(),
            // A bit and a quarter for each cell.
            max_memory: SIDE * SIDE / 8 * 5 / 4,
            ..counting()
        };
        let mut run = Simulation::new(grid, Rule::LIFE, &settings).unwrap();
        run.fill(soup(0.5, 0)).unwrap();
        run.advance(24).unwrap();
        run.hash()
    };
    assert_eq!(hash_on(16), hash_on(1));
}

#[test]
fn what_cannot_fit_is_refused() {
    let small = Settings {
        max_memory: 1 << 20,
        ..counting()
    };
    let vast = Grid::new(1 << 60, 1 << 60, Edges::Wrap).unwrap();
    let refusal = Simulation::new(vast, Rule::LIFE, &small)
        .unwrap()
        .fill(soup(0.5, 0));
    assert!(
        matches!(refusal.unwrap_err().shortfall(), Some(parlife_core::Shortfall { needed, available: 0x10_0000 }) if needed > 1 << 117)
    );
    assert!(matches!(
        Simulation::new(vast, Rule::from_masks(1, 0), &small),
        Err(error) if error.kind() == ErrorKind::Memory
    ));

    let mut explosion = Simulation::new(vast, Rule::from_masks(1 << 1, 0x1FF), &small).unwrap();
    explosion.set_cells([(0, 0)]).unwrap();
    assert!(matches!(
        explosion.advance(1_000_000),
        Err(error) if error.kind() == ErrorKind::Memory
    ));
    assert!(matches!(explosion.advance(1), Err(error) if error.kind() == ErrorKind::Memory));
}

#[test]
fn a_cell_out_of_bounds_is_refused_and_those_before_it_are_kept() {
    let mut run = Simulation::new(
        Grid::new(9, 9, Edges::Wrap).unwrap(),
        Rule::LIFE,
        &counting(),
    )
    .unwrap();
    assert!(run.set_cells(BLOCK.into_iter().chain([(9, 0)])).is_err());
    run.advance(1).unwrap();
    assert_eq!(
        (run.cells().unwrap(), run.totals()),
        (BLOCK.into(), Some(Default::default()))
    );

    // These are 2^61 from the origin, where the plane's own coordinates end.
    assert!(
        Simulation::new(Grid::PLANE, Rule::LIFE, &counting())
            .unwrap()
            .set_cells(BLINKER)
            .is_err()
    );
}
