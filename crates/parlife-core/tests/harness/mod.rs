//! Holds any engine to the cell-by-cell reference. The tests of the GPU engine include this file too.

pub(crate) mod edits;

use parlife_core::cluster::Cluster;
use parlife_core::engine::{self, Engine, Request, Sample, Tally};
use parlife_core::reference::Reference;
use parlife_core::{
    CellHash, Edges, Grid, Rect, Result, Rule, Settings, Simulation, Soup, Span, U256,
};
use proptest::prelude::*;

pub(crate) type Cell = (u64, u64);

pub(crate) const GLIDER: [Cell; 5] = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
pub(crate) const R_PENTOMINO: [Cell; 5] = [(1, 0), (2, 0), (0, 1), (1, 1), (1, 2)];
pub(crate) const BOTH_EDGES: [Edges; 2] = [Edges::Wrap, Edges::Dead];

#[derive(Clone, Debug)]
pub(crate) enum Action {
    /// Prepares the engine for cells all over the grid.
    Fill(Soup),
    /// Leaves the engine to store what the cells need.
    Set(Vec<Cell>),
    Advance(u64),
}

impl Action {
    pub(crate) fn apply(&self, run: &mut Simulation) -> Result<()> {
        match self {
            Self::Fill(soup) => run.fill(*soup),
            Self::Set(cells) => run.set_cells(cells.iter().copied()),
            Self::Advance(generations) => run.advance(*generations),
        }
    }
}

/// Compares each of `runs`, some settings and a number of ranks, with the reference after each action.
pub(crate) fn check(
    size: Cell,
    edges: Edges,
    rule: Rule,
    actions: &[Action],
    runs: &[(Settings, usize)],
) {
    let grid = Grid::new(size.0, size.1, edges).unwrap();
    let mut reference = Reference::new(size.0, size.1, edges, rule);
    let expect = |action: &Action| {
        match action {
            Action::Fill(soup) => reference.fill(*soup),
            Action::Set(cells) => reference.set_cells(cells.iter().copied()),
            Action::Advance(generations) => reference.advance(*generations),
        }
        let cells = reference.cells();
        let hash: CellHash = cells
            .iter()
            .map(|&(x, y)| CellHash::of(Span::cell(x, y), grid))
            .sum();
        let bounds = cells
            .iter()
            .map(|&(x, y)| Rect {
                x,
                y,
                width: 1,
                height: 1,
            })
            .reduce(Rect::union);
        (
            (cells.len() as u128, hash, bounds),
            reference.totals(),
            cells,
        )
    };
    let expected: Vec<_> = actions.iter().map(expect).collect();
    for (settings, ranks) in runs {
        let context = format!("{size:?} {edges:?} {rule}, {ranks} ranks, {settings:?}");
        let job = |cluster: &Cluster| -> Result<()> {
            let mut run = Simulation::on(cluster, grid, rule, settings)?;
            for (step, (action, (figures, totals, cells))) in
                actions.iter().zip(&expected).enumerate()
            {
                action.apply(&mut run)?;
                assert!(
                    run.cells()? == *cells || !cluster.is_root(),
                    "cells differ after action {step}: {context}"
                );
                assert_eq!(
                    run.totals(),
                    settings.count_births.then_some(*totals),
                    "action {step}: {context}"
                );
                assert_eq!(
                    (run.population(), run.hash(), run.bounds()),
                    *figures,
                    "action {step}: {context}"
                );
            }
            Ok(())
        };
        let outcomes = if *ranks == 1 {
            vec![job(&Cluster::solo())]
        } else {
            Cluster::on_threads(*ranks, job)
        };
        outcomes
            .into_iter()
            .for_each(|outcome| outcome.expect(&context));
    }
}

/// Makes `calls`, each of so many generations with a sample every so many, on an engine for each of
/// `runs`. The soup is inserted cell by cell, after filling the grid with it if `fill`.
pub(crate) fn check_samples(
    size: Cell,
    edges: Edges,
    rule: Rule,
    (soup, fill): (Soup, bool),
    calls: &[(u64, u64)],
    runs: &[Settings],
) {
    let start = (soup_cells(size.0, size.1, soup), fill.then_some(soup));
    check_samples_from(size, edges, rule, start, calls, runs);
}

/// The same from any cells, after filling the grid with a soup that has no others.
pub(crate) fn check_samples_from(
    size: Cell,
    edges: Edges,
    rule: Rule,
    (cells, fill): (Vec<Cell>, Option<Soup>),
    calls: &[(u64, u64)],
    runs: &[Settings],
) {
    let grid = Grid::new(size.0, size.1, edges).unwrap();
    let mut reference = Reference::new(size.0, size.1, edges, rule);
    reference.set_cells(cells);
    let mut history = vec![(reference.cells(), U256::ZERO)];
    for _ in 0..=calls.iter().map(|call| call.0).sum() {
        reference.advance(1);
        history.push((reference.cells(), reference.totals().births));
    }
    let expected = |start: u64, generation: u64| {
        let (start, now) = (start as usize, (start + generation) as usize);
        let (cells, earlier) = (
            &history[now].0,
            &history[if generation == 1 { now } else { now - 2 }].0,
        );
        let kept = cells.iter().filter(|(x, y)| {
            earlier
                .binary_search_by_key(&(y, x), |(x, y)| (y, x))
                .is_ok()
        });
        let activity = (cells.len() + earlier.len() - 2 * kept.count()) as u128;
        Sample {
            population: cells.len() as u128,
            births: history[now].1 - history[start].1,
            activity,
        }
    };
    for settings in runs {
        let mut engine = engine::create(grid, rule, settings).unwrap();
        if let Some(soup) = fill {
            engine.fill(soup).unwrap();
        }
        load(&mut *engine, history[0].0.iter().copied());
        let mut start = 0;
        for &(generations, every) in calls {
            let at: Vec<u64> = (every..=generations + 1).step_by(every as usize).collect();
            let samples = at
                .iter()
                .map(|&generation| expected(start, generation))
                .collect();
            let births = expected(start, generations).births;
            assert_eq!(
                engine
                    .advance(Request {
                        sample_at: &at,
                        ..Request::new(generations)
                    })
                    .unwrap(),
                Tally {
                    births,
                    samples,
                    generations,
                    out_of_memory: false
                },
                "{settings:?}"
            );
            start += generations;
        }
    }
}

pub(crate) fn load(engine: &mut dyn Engine, cells: impl IntoIterator<Item = Cell>) {
    let mut spans = cells.into_iter().map(|(x, y)| Span::cell(x, y));
    engine
        .load(Box::new(|sink| spans.try_for_each(sink)))
        .unwrap();
}

pub(crate) fn soup(density: f64, seed: u64) -> Soup {
    Soup::new(density, seed).unwrap()
}

pub(crate) fn soup_cells(width: u64, height: u64, soup: Soup) -> Vec<Cell> {
    (0..height)
        .flat_map(|y| (0..width).map(move |x| (x, y)))
        .filter(|&(x, y)| soup.is_alive(x, y))
        .collect()
}

pub(crate) fn placed(pattern: &[Cell], left: u64, top: u64, (width, height): Cell) -> Vec<Cell> {
    pattern
        .iter()
        .map(|(x, y)| ((left + x) % width, (top + y) % height))
        .collect()
}

pub(crate) fn rules() -> impl Strategy<Value = Rule> {
    prop_oneof![
        Just(Rule::LIFE),
        (0..512u16, 0..512u16).prop_map(|(birth, survival)| Rule::from_masks(birth, survival)),
        any::<u64>().prop_map(random_table)
    ]
}

/// A rule with no symmetry at all.
pub(crate) fn random_table(seed: u64) -> Rule {
    let coins = soup(0.5, seed);
    Rule::from_fn(|cells| coins.is_alive(cells.into(), 0))
}
