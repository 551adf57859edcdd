//! Arrays of bytes, advanced without a simulation of the caller's.

use parlife_core::reference::Reference;
use parlife_core::{Batch, Edges, EngineChoice, Error, ErrorKind, Grid, Isa, Rule, Settings};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::common::settings;
use crate::harness::{BOTH_EDGES, Cell, rules, soup};

fn free(isa: Isa, threads: usize) -> Settings {
    Settings {
        engine: EngineChoice::Auto,
        ..settings(isa, threads, false)
    }
}

fn bytes_of(reference: &Reference, (width, height): Cell) -> Vec<u8> {
    let mut bytes = vec![0; (width * height) as usize];
    for (x, y) in reference.cells() {
        bytes[(y * width + x) as usize] = 1;
    }
    bytes
}

/// Makes a batch of `grids` out of up to nine soups, so that no two grids of a stack are alike.
fn check(size: Cell, edges: Edges, rule: Rule, grids: usize, generations: u64) {
    let run = |seed| {
        let mut reference = Reference::new(size.0, size.1, edges, rule);
        reference.fill(soup(0.4, seed));
        let before = bytes_of(&reference, size);
        reference.advance(generations);
        (before, bytes_of(&reference, size))
    };
    let runs: Vec<_> = (0..9).take(grids).map(run).collect();
    let (mut cells, mut expected) = (Vec::new(), Vec::new());
    for (before, after) in runs.iter().cycle().take(grids) {
        cells.extend_from_slice(before);
        expected.extend_from_slice(after);
    }
    let grid = Grid::new(size.0, size.1, edges).unwrap();
    let batch = Batch {
        cells: &cells,
        grid,
        rule,
    };
    for (isa, threads) in Isa::available().into_iter().zip([3, 1, 2, 1]) {
        let mut after = vec![7; cells.len()];
        batch
            .step(generations, &mut after, &free(isa, threads), |_| Ok(()))
            .unwrap();
        assert!(
            after == expected,
            "{grids} of {grid}, {edges:?}, {rule}, {generations}, {isa:?}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(15), ..Default::default() })]

    #[test]
    fn any_batch_matches_the_reference(
        size in (prop_oneof![1..5u64, 1..140u64], prop_oneof![1..5u64, 1..90u64]),
        edges in prop::sample::select(BOTH_EDGES.to_vec()),
        rule in rules(),
        grids in prop_oneof![Just(1), 0..20usize],
        generations in prop_oneof![0..4u64, 0..40u64],
    ) {
        check(size, edges, rule, grids, generations);
    }
}

#[test]
fn large_grids_and_large_batches_match_the_reference() {
    for edges in BOTH_EDGES {
        check((2100, 301), edges, Rule::LIFE, 1, 1);
        check((1500, 101), edges, Rule::LIFE, 3, 2);
        // These two are shared among threads: the first in stacks, and the second in simulations.
        check((32, 32), edges, Rule::LIFE, 1501, 100);
        check((64, 50), edges, Rule::LIFE, 90, 500);
    }
}

#[test]
fn the_first_bad_element_is_named() {
    let mut cells = vec![0; 3 * 20 * 70];
    cells[(2 * 20 + 5) * 70 + 69] = 2;
    cells[(2 * 20 + 19) * 70] = 255;
    let grid = Grid::new(70, 20, Edges::Wrap).unwrap();
    let batch = Batch {
        cells: &cells,
        grid,
        rule: Rule::LIFE,
    };
    for generations in [0, 1, 100_000] {
        let outcome = batch.step(
            generations,
            &mut cells.clone(),
            &free(Isa::best(), 2),
            |_| Ok(()),
        );
        assert_eq!(
            outcome.unwrap_err().cause(),
            "the element in grid 2, row 5, column 69 is 2, not 0 or 1"
        );
    }
}

#[test]
fn an_observer_stops_runs_that_would_not_end() {
    let mut reference = Reference::new(100, 100, Edges::Wrap, Rule::LIFE);
    reference.fill(soup(0.4, 1));
    let batch = Batch {
        cells: &bytes_of(&reference, (100, 100)).repeat(2),
        grid: Grid::new(100, 100, Edges::Wrap).unwrap(),
        rule: "B2/S".parse().unwrap(),
    };
    for threads in [1, 2] {
        let stop = |_| Err(Error::stopped());
        let outcome = batch.step(
            1 << 60,
            &mut vec![0; 20_000],
            &free(Isa::best(), threads),
            stop,
        );
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Stopped);
    }
}
