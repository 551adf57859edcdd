//! How the suite makes up its cases, and compares their results.

use std::sync::Arc;

use parlife_core::cluster::Cluster;
use parlife_core::{Edges, Grid, Result, Rule, Settings, Simulation};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use super::harness::Action::{self, Advance, Fill, Set};
use super::harness::{self, BOTH_EDGES, Cell, placed, soup, soup_cells};
use super::settings;
use crate::Gpu;

/// Compares with the reference, with and without counting, on each number of ranks.
pub(super) fn check(
    gpu: &Arc<Gpu>,
    size: Cell,
    edges: Edges,
    rule: Rule,
    actions: &[Action],
    ranks: &[usize],
) {
    let modes = [true, false].map(|count_births| Settings {
        count_births,
        ..settings(Some(gpu))
    });
    let runs: Vec<_> = ranks
        .iter()
        .flat_map(|&ranks| modes.clone().map(|mode| (mode, ranks)))
        .collect();
    harness::check(size, edges, rule, actions, &runs);
}

/// Checks that a script has the same results on each number of ranks as on the CPU.
pub(super) fn compare<T: PartialEq + Send + std::fmt::Debug>(
    gpu: &Arc<Gpu>,
    grid: Grid,
    ranks: &[usize],
    script: impl Fn(&mut Simulation) -> Result<T> + Sync,
) {
    let job = |cluster: &Cluster, gpu| -> Result<_> {
        let mut life = Simulation::on(cluster, grid, Rule::LIFE, &settings(gpu))?;
        Ok((
            script(&mut life)?,
            life.population(),
            life.totals(),
            life.bounds(),
            life.hash(),
        ))
    };
    let expected = job(&Cluster::solo(), None).unwrap();
    for &ranks in ranks {
        let outcome = Cluster::on_threads(ranks, |cluster| job(cluster, Some(gpu))).swap_remove(0);
        assert_eq!(outcome.unwrap(), expected, "{ranks} ranks on {grid}");
    }
}

pub(super) fn for_all<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let seeded = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(2027),
        ..ProptestConfig::default()
    };
    let mut runner = TestRunner::new(ProptestConfig {
        failure_persistence: None,
        max_shrink_iters: 32,
        ..seeded
    });
    let test = |value| {
        test(value);
        Ok(())
    };
    runner.run(&strategy, test).unwrap();
}

pub(super) fn edges() -> impl Strategy<Value = Edges> {
    prop::sample::select(&BOTH_EDGES)
}

/// A soup, either all over the grid or as a list of cells in one part of it.
fn start((width, height): Cell) -> impl Strategy<Value = Action> {
    let listed = (0..width, 0..height, 1..=width, 1..=height);
    (0.05..0.9, any::<u64>(), prop::option::of(listed)).prop_map(move |(density, seed, listed)| {
        let soup = soup(density, seed);
        listed.map_or(Fill(soup), |(x, y, across, down)| {
            Set(placed(
                &soup_cells(across, down, soup),
                x,
                y,
                (width, height),
            ))
        })
    })
}

/// A size, and a few rounds of adding cells and advancing.
pub(super) fn history(longest: u64) -> impl Strategy<Value = (Cell, Vec<Action>)> {
    let side = |most: u64| prop_oneof![1..30u64, 30..most];
    (side(700), side(300)).prop_flat_map(move |size| {
        let round = (start(size), 0..longest)
            .prop_map(|(start, generations)| [start, Advance(generations)]);
        (
            Just(size),
            prop::collection::vec(round, 1..3).prop_map(|rounds| rounds.concat()),
        )
    })
}
