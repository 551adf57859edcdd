//! All that a checkpoint holds besides cells. Its JSON is part of the format, field for field.

use std::collections::BTreeSet;

use parlife_model::{Axis, Edges, Grid, MAX_GENERATIONS, Result, Totals, U256, wide_integer};
use serde::{Deserialize, Serialize};

use super::blocks::damaged;
use super::{Header, Job, JobRecord, Origin, Settling};
use crate::simulation::handle::Simulation;
use crate::simulation::repeats::History;
use crate::simulation::series::Series;
use crate::simulation::state::Bookmark;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Record {
    x: Option<Side>,
    y: Option<Side>,
    rule: String,
    pub(super) generation: u64,
    pub(super) population: u128,
    pub(super) totals: Option<Totals>,
    pub(super) job: Job,
    pub(super) series: Option<Series>,
    pub(super) search: Option<SearchRecord>,
    /// The first release did not write this field.
    #[serde(default)]
    origin: Option<Origin>,
    /// It is left out if it is false.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    rle_if_huge: bool,
}

/// A bounded axis.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Side {
    cells: u64,
    edges: Edges,
}

/// Where a search for the cycle began, and what it has seen since.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SearchRecord {
    pub(super) generation: u64,
    #[serde(default, with = "wide_integer::optional")]
    pub(super) births: Option<U256>,
    pub(super) hashes: History,
    pub(super) populations: BTreeSet<u128>,
}

impl Record {
    /// The record of the present generation, or else of `copy`.
    pub(super) fn new(simulation: &Simulation, copy: Option<&Bookmark>, job: JobRecord) -> Self {
        let (generation, population, births) = match copy {
            Some(copy) => (copy.generation, copy.population, copy.births),
            None => (
                simulation.generation(),
                simulation.population(),
                simulation.state.births(),
            ),
        };
        let side = |axis: Axis| {
            axis.size()
                .zip(axis.edges())
                .map(|(cells, edges)| Side { cells, edges })
        };
        Self {
            x: side(simulation.grid().x),
            y: side(simulation.grid().y),
            rule: simulation.rule().to_string(),
            generation,
            population,
            totals: simulation
                .state
                .ledger
                .zip(births)
                .map(|(ledger, births)| ledger.totals_at(births, population)),
            job: job.job,
            series: simulation.series,
            search: simulation.search.as_ref().map(|search| SearchRecord {
                generation: search.start.generation,
                births: search.start.births,
                hashes: search.history.clone(),
                populations: search.populations.clone(),
            }),
            origin: job.origin,
            rle_if_huge: job.rle_if_huge,
        }
    }

    pub(super) fn header(&self) -> Result<Header> {
        if !self.is_possible() {
            return Err(damaged("its figures contradict each other"));
        }
        let axis = |name, side: Option<Side>| {
            side.map_or(Ok(Axis::UNBOUNDED), |side| {
                Axis::bounded(name, side.cells, side.edges)
            })
        };
        Ok(Header {
            grid: Grid {
                x: axis("width", self.x)?,
                y: axis("height", self.y)?,
            },
            rule: self.rule.parse()?,
            generation: self.generation,
            job: self.job,
            every: self.series.map(|series| series.every),
            last_row: self.series.and_then(|series| series.last_row),
            origin: self.origin,
            rle_if_huge: self.rle_if_huge,
        })
    }

    /// Whether a run could have written it. Checksums do not stop another program's mistakes.
    fn is_possible(&self) -> bool {
        let Totals { births, deaths } = self.totals.unwrap_or_default();
        let Job {
            first_generation,
            generations,
            settling,
            ..
        } = self.job;
        let series_fits = |series: Series| {
            let is_past = series
                .last_row
                .is_none_or(|row| row.generation <= self.generation);
            self.totals.is_some()
                && is_past
                && series.totals.births <= births
                && series.totals.deaths <= deaths
        };
        let search_fits = |search: &SearchRecord| {
            search.generation <= self.generation
                && search.births.is_some() == self.totals.is_some()
                && search.births <= Some(births)
                && search
                    .hashes
                    .generations()
                    .next()
                    .is_none_or(|first| first == search.generation)
                && search.hashes.generations().is_sorted_by(|a, b| a < b)
        };
        first_generation.saturating_add(generations.max(self.generation)) <= MAX_GENERATIONS
            && deaths < U256::MAX / 2
            && births <= deaths + self.population
            && self.job.end() <= generations
            && (settling == Settling::Sought || self.generation <= self.job.end())
            && self.series.is_none_or(series_fits)
            && self.search.as_ref().is_none_or(search_fits)
    }
}
