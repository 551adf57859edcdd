//! All that a checkpoint holds besides cells. Its JSON is part of the format, field for field.

use parlife_model::{Axis, Edges, Grid, MAX_GENERATIONS, Result, Totals};
use serde::{Deserialize, Serialize};

use super::blocks::damaged;
use super::header::{Header, Job, JobRecord, Settling};
use super::origin::Origin;
use crate::simulation::{SavedSearch, SavedState, Series, Simulation};

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    x: Option<Side>,
    y: Option<Side>,
    rule: String,
    generation: u64,
    population: u128,
    totals: Option<Totals>,
    job: Job,
    series: Option<Series>,
    search: Option<SavedSearch>,
    /// The first release did not write this field.
    #[serde(default)]
    origin: Option<Origin>,
    /// It is left out if it is false. Version 1 has the other name.
    #[serde(
        default,
        alias = "rle_if_huge",
        skip_serializing_if = "std::ops::Not::not"
    )]
    format_may_change: bool,
}

/// A bounded axis.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Side {
    cells: u64,
    edges: Edges,
}

impl Record {
    /// Collective.
    pub(super) fn new(simulation: &Simulation, job: JobRecord) -> Result<Self> {
        let state = simulation.saved_state()?;
        let side = |axis: Axis| {
            Some(Side {
                cells: axis.size()?,
                edges: axis.edges()?,
            })
        };
        Ok(Self {
            x: side(simulation.grid().x),
            y: side(simulation.grid().y),
            rule: simulation.rule().to_string(),
            generation: state.generation,
            population: state.population,
            totals: state.totals,
            job: job.job,
            series: state.series,
            search: state.search,
            origin: job.origin,
            format_may_change: job.format_may_change,
        })
    }

    /// Reads a record, and checks that a run could have written it. Checksums do not stop another
    /// program's mistakes.
    pub(super) fn parse(json: &[u8], version: u32) -> Result<(Header, SavedState)> {
        let record: Self = serde_json::from_slice(json).map_err(damaged)?;
        let mut state = SavedState {
            generation: record.generation,
            population: record.population,
            totals: record.totals,
            series: record.series,
            search: record.search,
        };
        if !state.is_possible() || !can_reach(record.job, state.generation) {
            return Err(damaged("its figures contradict each other"));
        }
        if let (Some(search), 1) = (&mut state.search, version) {
            // Its hashes were made by another function.
            search.forget_progress();
        }
        let axis = |name, side| match side {
            Some(Side { cells, edges }) => Axis::bounded(name, cells, edges),
            None => Ok(Axis::UNBOUNDED),
        };
        let header = Header {
            grid: Grid {
                x: axis("width", record.x)?,
                y: axis("height", record.y)?,
            },
            rule: record.rule.parse()?,
            generation: state.generation,
            job: record.job,
            every: state.series.map(|series| series.every),
            last_row: state.series.and_then(|series| series.last_row),
            origin: record.origin,
            format_may_change: record.format_may_change,
        };
        Ok((header, state))
    }
}

/// Whether a run of `job` could be at `generation`. Only a search looks past the end.
fn can_reach(job: Job, generation: u64) -> bool {
    let furthest = job.generations.max(generation);
    job.first_generation.saturating_add(furthest) <= MAX_GENERATIONS
        && job.end() <= job.generations
        && (job.settling == Settling::Sought || generation <= job.end())
}
