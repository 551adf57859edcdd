//! Edits, copies, differences and dense arrays, on every engine of the processor and on clusters.

use parlife_core::cluster::Cluster;
use parlife_core::{
    Edges, EngineChoice, ErrorKind, Grid, Rect, Result, Rule, Settings, Simulation, Totals,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::common::{BLINKER, BLOCK, counting, on_each_engine};
use crate::harness::edits::{self, Edit, scripts};
use crate::harness::{BOTH_EDGES, GLIDER, placed, rules, soup};

fn runs(ranks: usize) -> Vec<(Settings, usize)> {
    let on_root = Settings {
        engine: EngineChoice::OnePiece,
        ..counting()
    };
    let mut runs = on_each_engine(counting())
        .map(|settings| (settings, 1))
        .to_vec();
    let hashlife = Settings {
        engine: EngineChoice::HashLife,
        ..counting()
    };
    runs.extend([(counting(), ranks), (on_root, 2), (hashlife, 1)]);
    runs
}

fn torus(side: u64) -> Result<Simulation> {
    Simulation::new(Grid::new(side, side, Edges::Wrap)?, Rule::LIFE, &counting())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(2027),
        failure_persistence: None,
        max_shrink_iters: 64,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_edits(
        (size, script) in (prop_oneof![1..70u64, 100..330u64], prop_oneof![1..20u64, 100..240u64])
            .prop_flat_map(|size| (Just(size), scripts(size))),
        edges in prop::sample::select(&BOTH_EDGES),
        rule in prop_oneof![Just(Rule::LIFE), rules()],
        ranks in 2..6usize,
    ) {
        edits::check(size, edges, rule, &script, &runs(ranks));
    }
}

#[test]
fn a_ship_in_flight_and_a_sleeping_block_on_a_cut_can_be_cut_in_two() {
    let whole = Rect {
        x: 0,
        y: 0,
        width: 400,
        height: 300,
    };
    let script = [
        Edit::Glider((40, 40)),
        Edit::Flip((199, 250)),
        Edit::Flip((199, 251)),
        Edit::Flip((200, 250)),
        Edit::Advance(120),
        Edit::Copy,
        Edit::Clear(Rect { width: 71, ..whole }),
        Edit::Advance(24),
        Edit::Clear(Rect {
            width: 200,
            ..whole
        }),
        Edit::Advance(24),
    ];
    let script = script.map(|edit| (edit, whole)).to_vec();
    edits::check((400, 300), Edges::Wrap, Rule::LIFE, &script, &runs(2));
}

#[test]
fn cells_removed_by_hand_are_not_deaths() -> Result<()> {
    let mut life = torus(20)?;
    life.set_cells(BLINKER)?;
    life.advance(3)?;
    life.clear(Grid::PLANE.area())?;
    life.advance(5)?;
    let six = 6u8.into();
    assert_eq!(
        life.totals(),
        Some(Totals {
            births: six,
            deaths: six
        })
    );
    assert_eq!(life.population(), 0);
    Ok(())
}

#[test]
fn simulations_with_different_cuts_can_be_compared() {
    let size = (1 << 40, 1 << 40);
    let differences = Cluster::on_threads(3, |cluster| -> Result<_> {
        let with_blocks = |places: std::ops::Range<u64>| -> Result<_> {
            let grid = Grid::new(size.0, size.1, Edges::Wrap)?;
            let mut life = Simulation::on(cluster, grid, Rule::LIFE, &counting())?;
            let block = |place| placed(&BLOCK, place % 70 * 1001, place / 70 * 999, size);
            life.set_cells(places.flat_map(block))?;
            Ok(life)
        };
        let (one, other) = (with_blocks(0..7000)?, with_blocks(2000..10_000)?);
        assert_ne!(one.workload().block, other.workload().block);
        one.difference(&other)
    });
    for difference in differences {
        assert_eq!(difference.unwrap(), 4 * (2000 + 3000));
    }
}

#[test]
fn large_soups_differ_by_the_cells_that_only_the_denser_has() -> Result<()> {
    let (mut sparse, mut dense) = (torus(1500)?, torus(1500)?);
    sparse.fill(soup(0.3, 1))?;
    dense.fill(soup(0.5, 1))?;
    assert_eq!(
        sparse.difference(&dense)?,
        dense.population() - sparse.population()
    );
    Ok(())
}

#[test]
fn a_rectangle_of_the_plane_goes_in_and_out() -> Result<()> {
    let mut life = Simulation::new(Grid::PLANE, Rule::LIFE, &counting())?;
    let (x, y) = (Grid::PLANE.x.origin() - 1, Grid::PLANE.y.origin() - 1);
    let area = Rect {
        x,
        y,
        width: 3,
        height: 3,
    };
    let mut cells = [0, 0, 0, 1, 1, 1, 0, 0, 0];
    life.write_bytes(area, &cells)?;
    life.advance(1)?;
    life.read_bytes(area, &mut cells)?;
    assert_eq!(cells, [0, 1, 0, 0, 1, 0, 0, 1, 0]);
    assert_eq!(life.centred_cells()?, [(0, -1), (0, 0), (0, 1)]);
    Ok(())
}

#[test]
fn bad_arguments_are_refused_and_change_nothing() -> Result<()> {
    let mut life = torus(70)?;
    life.set_cells(GLIDER)?;
    let whole = life.grid().area();
    let mut cells = vec![0; 70 * 70];
    cells[70 * 3 + 66] = 2;
    let error = life.write_bytes(whole, &cells).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the element in row 3, column 66 is 2, not 0 or 1"
    );

    let overhanging = Rect { x: 1, ..whole };
    let far = Rect {
        x: u64::MAX,
        ..whole
    };
    for (outcome, kind) in [
        (life.write_bytes(whole, &cells[1..]), ErrorKind::Invalid),
        (life.write_bits(whole, &[0; 70]), ErrorKind::Invalid),
        (life.read_bits(whole, &mut []), ErrorKind::Invalid),
        (life.difference(&torus(71)?).map(drop), ErrorKind::Invalid),
        (
            life.write_bytes(overhanging, &cells),
            ErrorKind::OutsideGrid,
        ),
        (life.read_bytes(far, &mut cells), ErrorKind::OutsideGrid),
        (life.set_cell(70, 0, false), ErrorKind::OutsideGrid),
        (life.is_alive(0, 70).map(drop), ErrorKind::OutsideGrid),
    ] {
        assert_eq!(outcome.unwrap_err().kind(), kind);
    }
    assert_eq!(life.cells()?, GLIDER);
    Ok(())
}

#[test]
fn the_engines_that_advanced_a_run_are_named() -> Result<()> {
    for settings in on_each_engine(counting()) {
        let mut life = Simulation::new(Grid::new(30, 30, Edges::Wrap)?, Rule::LIFE, &settings)?;
        life.fill(soup(0.4, 1))?;
        assert!(life.engines().is_empty());
        life.advance_until_settled(50)?;
        assert_eq!(life.engines(), ["tiles"]);
    }
    Ok(())
}
