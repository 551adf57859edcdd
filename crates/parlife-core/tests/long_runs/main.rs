//! Series, settling, jumps and checkpoints, held to the reference on several threads and ranks.

mod checkpoints;
mod jumping_engine;
mod out_of_memory;
mod series;
mod settling;
mod trees;

use std::collections::HashMap;
use std::num::NonZeroUsize;

use parlife_core::cluster::Cluster;
use parlife_core::engine::EngineChoice;
use parlife_core::reference::Reference;
use parlife_core::{Cycle, Edges, Grid, Result, Row, Rule, Settings, Simulation, Soup, Totals};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

type Cells = Vec<(u64, u64)>;

const GLIDER: [(u64, u64); 5] = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn settings() -> Settings {
    Settings {
        threads: NonZeroUsize::new(2).unwrap(),
        count_births: true,
        ..Settings::default()
    }
}

/// Runs a job on some ranks, and gives rank 0's result.
fn on_ranks<T: Send>(ranks: usize, job: impl Fn(&Cluster) -> Result<T> + Sync) -> T {
    if ranks == 1 {
        job(&Cluster::solo())
    } else {
        Cluster::on_threads(ranks, job).remove(0)
    }
    .unwrap()
}

/// How a run begins.
#[derive(Clone, Debug)]
struct Start {
    size: (u64, u64),
    edges: Edges,
    rule: Rule,
    cells: Cells,
    /// The engine of a single process.
    engine: EngineChoice,
}

impl Start {
    fn soup(size: (u64, u64), edges: Edges, rule: Rule, seed: u64) -> Self {
        let mut reference = Reference::new(size.0, size.1, edges, rule);
        reference.fill(Soup::new(0.4, seed).unwrap());
        let engine = [
            EngineChoice::Auto,
            EngineChoice::TilesOnly,
            EngineChoice::OnePiece,
            EngineChoice::HashLife,
        ][seed as usize % 4];
        Self {
            size,
            edges,
            rule,
            cells: reference.cells(),
            engine,
        }
    }

    fn torus(size: (u64, u64), cells: &[(u64, u64)]) -> Self {
        Self {
            size,
            edges: Edges::Wrap,
            rule: Rule::LIFE,
            cells: cells.to_vec(),
            engine: EngineChoice::Auto,
        }
    }

    fn simulation(&self, cluster: &Cluster, settings: &Settings) -> Result<Simulation> {
        let engine = if cluster.ranks() == 1 {
            self.engine
        } else {
            EngineChoice::Auto
        };
        let settings = &Settings {
            engine,
            ..settings.clone()
        };
        let mut life = Simulation::on(
            cluster,
            Grid::new(self.size.0, self.size.1, self.edges)?,
            self.rule,
            settings,
        )?;
        life.set_cells(self.cells.iter().copied())?;
        Ok(life)
    }

    /// Every generation up to `limit` or the first repeat, by the reference.
    fn story(&self, limit: u64) -> Story {
        let mut reference = Reference::new(self.size.0, self.size.1, self.edges, self.rule);
        reference.set_cells(self.cells.iter().copied());
        let (mut states, mut seen) = (Vec::new(), HashMap::new());
        for generation in 0..=limit {
            states.push((reference.cells(), reference.totals()));
            if let Some(transient) = seen.insert(reference.cells(), generation) {
                return Story {
                    states,
                    cycle: Some(Cycle {
                        transient,
                        period: generation - transient,
                    }),
                };
            }
            reference.advance(1);
        }
        Story {
            states,
            cycle: None,
        }
    }
}

/// Small soups under rules that die out, leave ash, cycle slowly or never settle.
fn starts() -> impl Strategy<Value = Start> {
    let rules = select(
        &[
            "B3/S23",
            "B3/S23",
            "B36/S23",
            "B2/S",
            "B1357/S1357",
            "B0123478/S01234678",
            "B36/S125",
        ][..],
    );
    let side = || prop_oneof![1..8u64, 8..30u64];
    (
        (side(), side()),
        select(&[Edges::Wrap, Edges::Dead][..]),
        rules,
        0..1000u64,
    )
        .prop_map(|(size, edges, rule, seed)| Start::soup(size, edges, rule.parse().unwrap(), seed))
}

fn rank_counts() -> impl Strategy<Value = usize> {
    select(&[1, 1, 1, 2, 3][..])
}

struct Story {
    states: Vec<(Cells, Totals)>,
    cycle: Option<Cycle>,
}

impl Story {
    /// The cells and totals at any generation that the story covers or its cycle implies.
    fn at(&self, generation: u64) -> (Cells, Totals) {
        match self.cycle {
            Some(Cycle { transient, period }) if generation > transient => {
                let (cells, Totals { births, deaths }) =
                    self.states[(transient + (generation - transient) % period) as usize].clone();
                let lap =
                    self.states.last().unwrap().1.births - self.states[transient as usize].1.births;
                let skipped = lap * u128::from((generation - transient) / period);
                (
                    cells,
                    Totals {
                        births: births + skipped,
                        deaths: deaths + skipped,
                    },
                )
            }
            _ => self.states[generation as usize].clone(),
        }
    }

    fn rows(&self, every: u64, end: u64) -> Vec<Row> {
        let mut before = Totals::default();
        let row = |generation: u64| {
            let (cells, totals) = self.at(generation);
            let earlier = self.at(generation.checked_sub(2).unwrap_or(generation)).0;
            let shared = cells.iter().filter(|&&(x, y)| {
                earlier
                    .binary_search_by_key(&(y, x), |&(x, y)| (y, x))
                    .is_ok()
            });
            let activity = Some((cells.len() + earlier.len() - 2 * shared.count()) as u128);
            let Totals { births, deaths } = std::mem::replace(&mut before, totals);
            let (births, deaths) = (totals.births - births, totals.deaths - deaths);
            Row {
                generation,
                population: cells.len() as u128,
                births,
                deaths,
                activity,
            }
        };
        (0..end)
            .step_by(every as usize)
            .chain([end])
            .map(row)
            .collect()
    }
}

fn state(life: &Simulation) -> Result<(Cells, Totals)> {
    Ok((life.cells()?, life.totals().unwrap()))
}

/// Advances to `end`, and gives the rows on the way.
fn rows_to(life: &mut Simulation, end: u64) -> Result<Vec<Row>> {
    let mut all = Vec::new();
    life.advance_observed(end - life.generation(), |_, rows| -> Result<()> {
        all.extend(rows);
        Ok(())
    })?;
    Ok(all)
}
