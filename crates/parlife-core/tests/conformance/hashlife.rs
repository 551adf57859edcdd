//! HashLife, and the moves to it and back. Short runs are held to the reference. Long ones are held
//! to tiles, or to what is known of the pattern.

use std::time::Instant;

use parlife_core::engine::{self, Request};
use parlife_core::{
    Axis, Edges, EngineChoice, ErrorKind, Grid, Isa, Result, Rule, Settings, Simulation, Span, U256,
};
use parlife_model::quadtree::{Point, Quadtree};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::common::{BLINKER, counting, settings};
use crate::harness::Action::{Advance, Fill, Set};
use crate::harness::{self, BOTH_EDGES, Cell, GLIDER, placed, rules, soup, soup_cells};

/// The lightweight one, on its way left.
const SPACESHIP: [Cell; 9] = [
    (1, 0),
    (4, 0),
    (0, 1),
    (0, 2),
    (4, 2),
    (0, 3),
    (1, 3),
    (2, 3),
    (3, 3),
];

fn on(engine: EngineChoice, settings: Settings) -> Settings {
    Settings { engine, ..settings }
}

fn hashlife() -> Settings {
    on(EngineChoice::HashLife, counting())
}

fn gun() -> Vec<Cell> {
    let rows = [
        &[24][..],
        &[22, 24],
        &[12, 13, 20, 21, 34, 35],
        &[11, 15, 20, 21, 34, 35],
        &[0, 1, 10, 16, 20, 21],
        &[0, 1, 10, 14, 16, 17, 22, 24],
        &[10, 16, 24],
        &[11, 15],
        &[12, 13],
    ];
    let cells = |(row, y): (&'static [u64], u64)| row.iter().map(move |&x| (x, y));
    rows.into_iter().zip(0..).flat_map(cells).collect()
}

/// A simulation with these cells, counted from the grid's origin.
fn start(grid: Grid, cells: &[Cell], settings: &Settings) -> Result<Simulation> {
    let mut life = Simulation::new(grid, Rule::LIFE, settings)?;
    life.set_centred(cells.iter().map(|&(x, y)| (x as i64, y as i64)))?;
    Ok(life)
}

/// Gives the simulation, after checking that tiles alone end in the same state.
fn check_against_tiles(
    grid: Grid,
    cells: &[Cell],
    generations: u64,
    settings: &Settings,
) -> Result<Simulation> {
    let mut life = start(grid, cells, settings)?;
    let mut tiles = start(grid, cells, &counting())?;
    life.advance(generations)?;
    tiles.advance(generations)?;
    assert!(life.cells()? == tiles.cells()?, "{grid} {settings:?}");
    assert_eq!(life.totals(), tiles.totals(), "{grid} {settings:?}");
    Ok(life)
}

/// Cells that grow chaotically for ever under Seeds.
fn patch() -> Vec<Cell> {
    soup_cells(20, 20, soup(0.3, 1))
}

fn tree_of(grid: Grid, cells: Vec<Cell>) -> Result<Quadtree> {
    let mut spans = cells.into_iter().map(|(x, y)| Span::cell(x, y));
    Quadtree::from_spans(
        |sink| spans.try_for_each(sink),
        Point::centre_of(grid),
        u64::MAX,
    )
}

fn without_b0(rule: Rule) -> Rule {
    Rule::from_fn(|cells| cells != 0 && rule.next_state(cells))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(14),
        failure_persistence: None,
        max_shrink_iters: 64,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_torus_for_any_count(
        size in (1..90u64, prop_oneof![1..90u64, Just(32), Just(48)]),
        rule in rules().prop_map(without_b0),
        counts in prop::collection::vec(prop_oneof![1..10u64, 1..70u64], 1..3),
        seed: u64,
    ) {
        let mut actions = vec![Fill(soup(0.4, seed))];
        actions.extend(counts.into_iter().map(Advance));
        let isas = Isa::available().into_iter().zip([true, false].into_iter().cycle().skip(seed as usize % 2));
        let runs: Vec<_> = isas.map(|(isa, count)| (on(EngineChoice::HashLife, settings(isa, 1, count)), 1)).collect();
        harness::check(size, Edges::Wrap, rule, &actions, &runs);
    }

    #[test]
    fn a_patch_spreads_to_a_seam_or_a_dead_border(
        corner in (0..130u64, 0..100u64),
        edges in prop::sample::select(&BOTH_EDGES),
        rule in rules().prop_map(without_b0),
        calls in prop::collection::vec((1..40u64, 1..20u64), 1..4),
        seed: u64,
    ) {
        let cells = placed(&soup_cells(9, 9, soup(0.5, seed)), corner.0, corner.1, (130, 100));
        let generations = calls.iter().map(|call| call.0).sum();
        let actions = [Set(cells.clone()), Advance(generations)];
        harness::check((130, 100), edges, rule, &actions, &[(hashlife(), 1)]);
        harness::check_samples_from((130, 100), edges, rule, (cells, None), &calls, &[hashlife()]);
    }
}

#[test]
fn a_stream_crosses_the_seams_of_tori_and_tubes() -> Result<()> {
    for (width, height) in [(1001, 333), (256, 512), (0, 101), (96, 0)] {
        let grid = Grid::open_where_zero(width, height, Edges::Wrap)?;
        check_against_tiles(grid, &gun(), 5003, &hashlife())?;
    }
    Ok(())
}

#[test]
fn tiles_take_over_at_a_dead_border_and_hand_back() -> Result<()> {
    let grid = Grid::new(3000, 3000, Edges::Dead)?;
    let life = check_against_tiles(grid, &gun(), 7001, &hashlife())?;
    assert_eq!(life.engines(), ["hashlife", "tiles"]);

    let side = 1 << 50;
    let mut life = Simulation::new(Grid::new(side, side, Edges::Dead)?, Rule::LIFE, &hashlife())?;
    life.set_cells(GLIDER)?;
    life.advance(4 * (side - 9))?;
    assert_eq!(
        life.cells()?,
        placed(&GLIDER, side - 9, side - 9, (side, side))
    );
    assert_eq!(life.engines(), ["tiles", "hashlife"]);
    Ok(())
}

#[test]
fn threads_share_wide_batches() -> Result<()> {
    // Many different patches, far enough apart that each is a node of a high level.
    let island = |index: u64| {
        let cells = soup_cells(6, 6, soup(0.5, index));
        placed(
            &cells,
            index % 32 * 300,
            index / 32 * 300,
            (u64::MAX, u64::MAX),
        )
    };
    let cells: Vec<Cell> = (0..1024).flat_map(island).collect();
    for (threads, max_memory) in [(2, 1 << 30), (5, 1 << 30), (3, 3 << 20)] {
        let settings = Settings {
            max_memory,
            ..on(EngineChoice::HashLife, settings(Isa::best(), threads, true))
        };
        check_against_tiles(Grid::PLANE, &cells, 200, &settings)?;
    }
    Ok(())
}

#[test]
fn garbage_is_collected_in_mid_jump() -> Result<()> {
    let cells = soup_cells(100, 100, soup(0.4, 3));
    for grid in [Grid::PLANE, Grid::new(201, 256, Edges::Wrap)?] {
        let ample = check_against_tiles(grid, &cells, 3000, &hashlife())?;
        let tight = Settings {
            max_memory: 400 << 10,
            ..hashlife()
        };
        let life = check_against_tiles(grid, &cells, 3000, &tight)?;
        assert_eq!(life.engines(), ["hashlife"]);
        assert!(
            life.workload().work > ample.workload().work,
            "nothing was forgotten"
        );
    }
    Ok(())
}

#[test]
fn a_pattern_that_outgrows_the_memory_stops_at_a_whole_generation() -> Result<()> {
    let tight = Settings {
        max_memory: 100 << 10,
        ..hashlife()
    };
    let seeds = |settings: &Settings| -> Result<Simulation> {
        let mut life = Simulation::new(Grid::PLANE, "B2/S".parse()?, settings)?;
        life.set_centred(patch().into_iter().map(|(x, y)| (x as i64, y as i64)))?;
        Ok(life)
    };
    let (mut life, mut tiles) = (seeds(&tight)?, seeds(&counting())?);
    assert_eq!(life.advance(1 << 20).unwrap_err().kind(), ErrorKind::Memory);
    assert!(life.generation() > 30);
    tiles.advance(life.generation())?;
    assert_eq!((life.hash(), life.totals()), (tiles.hash(), tiles.totals()));
    Ok(())
}

#[test]
fn the_usual_choice_goes_on_with_tiles_where_hashlife_lacks_memory() -> Result<()> {
    let grid = Grid::new(512, 512, Edges::Wrap)?;
    let tight = Settings {
        max_memory: 200 << 10,
        ..on(EngineChoice::Auto, counting())
    };
    let [auto, tiles] = [tight, counting()].map(|settings| -> Result<_> {
        let mut engine = engine::create(grid, "B2/S".parse()?, &settings)?;
        engine.load_tree(&tree_of(grid, patch())?)?;
        let tally = engine.advance(Request::new(400))?;
        Ok(((tally, engine.hash()), engine.advanced_by()))
    });
    let (outcome, engines) = auto?;
    assert_eq!(outcome, tiles?.0);
    assert_eq!(engines[..2], ["hashlife", "tiles"]);
    Ok(())
}

#[test]
fn a_jump_goes_on_through_deadlines() -> Result<()> {
    let mut engines = [hashlife(), counting()].map(|settings| {
        let mut engine = engine::create(Grid::PLANE, Rule::LIFE, &settings).unwrap();
        let cells = soup_cells(300, 300, soup(0.4, 1)).into_iter();
        harness::load(
            &mut *engine,
            cells.map(|(x, y)| (x + (1 << 61), y + (1 << 61))),
        );
        engine
    });
    let (mut left, mut births, mut interruptions) = (500, U256::ZERO, 0);
    while left > 0 {
        let tally = engines[0].advance(Request {
            deadline: Some(Instant::now()),
            ..Request::new(left)
        })?;
        left -= tally.generations;
        births += tally.births;
        interruptions += u32::from(tally.generations == 0);
    }
    assert!(interruptions > 2);
    assert_eq!(births, engines[1].advance(Request::new(500))?.births);
    assert_eq!(engines[0].hash(), engines[1].hash());
    Ok(())
}

#[test]
fn a_gun_is_exact_after_a_quintillion_generations() -> Result<()> {
    const END: u64 = 1_000_000_000_000_000_000;

    // Each period adds a glider, which has a birth more in each generation than the one before.
    let mut tiles = start(Grid::PLANE, &gun(), &counting())?;
    tiles.advance(END % 60)?;
    let [first, second, third] = [0; 3].map(|_| {
        tiles.advance(60).unwrap();
        (tiles.population(), tiles.totals().unwrap().births)
    });
    let periods = u128::from(END / 60 - 1);
    let (step, growth) = (second.1 - first.1, third.1 + first.1 - 2 * second.1);
    let births = first.1 + step * periods + growth * periods * (periods - 1) / 2;

    for engine in [EngineChoice::HashLife, EngineChoice::Auto] {
        let mut life = start(Grid::PLANE, &gun(), &on(engine, counting()))?;
        life.advance(END)?;
        assert_eq!(life.population(), first.0 + (second.0 - first.0) * periods);
        assert_eq!(life.totals().unwrap().births, births);
        assert_eq!(life.engines().last(), Some(&"hashlife"));
    }
    Ok(())
}

#[test]
fn a_glider_circles_a_vast_odd_torus() -> Result<()> {
    const SIDE: u64 = 1_000_000_000_001;
    const END: u64 = 1_000_000_000_000_000;

    let grid = Grid::new(SIDE, SIDE, Edges::Wrap)?;
    let mut life = Simulation::new(grid, Rule::LIFE, &on(EngineChoice::Auto, counting()))?;
    life.set_cells(GLIDER)?;
    life.advance(END)?;
    let place = END / 4 % SIDE;
    assert_eq!(life.cells()?, placed(&GLIDER, place, place, (SIDE, SIDE)));
    assert_eq!(life.totals().unwrap().births, U256::from(2 * END));
    Ok(())
}

#[test]
fn the_plane_ends() -> Result<()> {
    let mut life = start(Grid::PLANE, &SPACESHIP, &hashlife())?;
    life.advance(4 * Axis::LIMIT - 8)?;
    assert_eq!(life.bounds().map(|bounds| bounds.x), Some(4));
    assert_eq!(life.advance(20).unwrap_err().kind(), ErrorKind::Limit);
    Ok(())
}

#[test]
fn a_series_jumps_from_row_to_row() -> Result<()> {
    const EVERY: u64 = 1_000_000_000_001;

    let mut life = start(
        Grid::PLANE,
        &[&BLINKER[..], &placed(&GLIDER, 9, 9, (99, 99))].concat(),
        &hashlife(),
    )?;
    life.set_series(EVERY.try_into().ok())?;
    let mut rows = Vec::new();
    life.advance_observed(3 * EVERY, |_, new| {
        rows.extend(
            new.iter()
                .map(|row| (row.generation, row.population, row.births.as_u64())),
        );
        Ok::<_, parlife_core::Error>(())
    })?;
    let later = (1..=3).map(|index| (index * EVERY, 8, 4 * EVERY));
    assert_eq!(
        rows,
        [(0, 8, 0)].into_iter().chain(later).collect::<Vec<_>>()
    );
    Ok(())
}

#[test]
fn the_usual_choice_leaves_hashlife_when_chaos_breaks_out() -> Result<()> {
    let (grid, seeds) = (Grid::new(255, 255, Edges::Wrap)?, "B2/S".parse()?);
    let mut tiles = Simulation::new(grid, seeds, &counting())?;
    tiles.set_cells(patch())?;
    let mut auto = engine::create(grid, seeds, &on(EngineChoice::Auto, counting()))?;
    auto.load_tree(&tree_of(grid, patch())?)?;
    let (mut generations, mut births) = (0, U256::ZERO);
    while auto.advanced_by().len() < 2 {
        assert!(generations < 1_000_000, "it stays on HashLife");
        births += auto.advance(Request::new(100))?.births;
        generations += 100;
    }
    assert_eq!(auto.advanced_by(), ["hashlife", "tiles"]);
    tiles.advance(generations)?;
    assert_eq!(
        (auto.hash(), births),
        (tiles.hash(), tiles.totals().unwrap().births)
    );
    Ok(())
}

#[test]
fn a_ship_flies_down_a_corridor_and_into_its_end() -> Result<()> {
    const END: u64 = 100_000_000_000;

    let short = Grid::new(20_001, 40, Edges::Dead)?;
    for generations in [19_001, 19_990, 21_000] {
        check_against_tiles(short, &SPACESHIP, generations, &hashlife())?;
    }
    for (length, engine) in [(0, EngineChoice::Auto), (10 * END, EngineChoice::HashLife)] {
        let grid = Grid::open_where_zero(length, 40, Edges::Dead)?;
        let mut life = start(grid, &SPACESHIP, &on(engine, counting()))?;
        let first = life.cells()?;
        life.advance(END)?;
        let moved: Vec<Cell> = first.iter().map(|&(x, y)| (x - END / 2, y)).collect();
        assert_eq!(life.cells()?, moved);
    }
    Ok(())
}

#[test]
fn the_usual_choice_goes_on_with_hashlife_where_tiles_lack_memory() -> Result<()> {
    // Requests this short never get a trial.
    let run = |engine, max_memory| -> Result<_> {
        let settings = Settings {
            max_memory,
            ..on(engine, counting())
        };
        let mut life = Simulation::new(Grid::PLANE, "B12/S012345678".parse()?, &settings)?;
        life.set_centred([(0, 0)])?;
        (0..30).try_for_each(|_| life.advance(40))?;
        Ok((life.hash(), life.totals()))
    };
    let error = run(EngineChoice::Tiles, 1 << 20).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Memory);
    assert_eq!(
        run(EngineChoice::Auto, 1 << 20)?,
        run(EngineChoice::Tiles, 1 << 30)?
    );
    Ok(())
}

#[test]
fn a_long_search_moves_to_hashlife() -> Result<()> {
    let mut life = start(Grid::PLANE, &gun(), &on(EngineChoice::Auto, counting()))?;
    let mut has_moved = false;
    let _ = life.find_cycle(2_000_000, false, |life| {
        has_moved = life.engines().contains(&"hashlife");
        if has_moved {
            Err(parlife_core::Error::stopped())
        } else {
            Ok(())
        }
    });
    assert!(has_moved);
    Ok(())
}
