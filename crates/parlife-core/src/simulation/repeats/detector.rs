//! Watching a plain run for a repeat, so that it can jump to its end.

use std::time::Instant;

use parlife_model::{ErrorKind, Result, U256};

use super::candidate::Candidate;
use super::history::History;
use crate::engine::policy;
use crate::simulation::state::State;

/// The most of a run's time that goes into hashing it.
const HASH_TIME_SHARE: f64 = 0.01;
/// The most that a gap between hashes grows from one to the next. A hash that the system held up
/// must not put off the next one by much.
const MOST_GAP_GROWTH: f64 = 8.0;
/// The generations before the first hash, whose cost is not known yet. A run that has fewer left
/// after it has too little to gain.
const FIRST_LOOK: u64 = 2400;

/// A number of generations after which the cells are the same again, as they will be for ever.
#[derive(Clone, Copy)]
pub(in crate::simulation) struct Repeat {
    pub(in crate::simulation) generations: u64,
    pub(in crate::simulation) births: U256,
}

/// Looks for a [`Repeat`] as a run goes by, without holding it up.
///
/// It hashes the cells now and then, as seldom as their cost demands. Only when a hash comes
/// twice does it copy the cells, to see whether they come a third time. The timing differs from
/// run to run, and so does the repeat that is found, but any repeat leads to the same result.
pub(in crate::simulation) struct RepeatDetector {
    history: History,
    candidate: Option<Candidate>,
    /// Its looks are multiples of this apart.
    stride: u64,
    /// The generation at which to look next, or `u64::MAX` for never.
    pub(in crate::simulation) due: u64,
    /// The generation of the last hash, and when that look ended.
    last_generation: u64,
    last_time: Instant,
}

impl RepeatDetector {
    /// A detector that looks at whole strides after `start`, if a run to `end` is long enough.
    pub(in crate::simulation) fn new(start: u64, end: u64, stride: u64) -> Option<Self> {
        if start + 2 * FIRST_LOOK >= end {
            return None;
        }
        Some(Self {
            history: History::default(),
            candidate: None,
            stride,
            due: start + FIRST_LOOK.next_multiple_of(stride),
            last_generation: start,
            last_time: Instant::now(),
        })
    }

    /// Call it at the generation that is due, in a run that goes on to `end`.
    pub(in crate::simulation) fn look(
        &mut self,
        state: &mut State,
        end: u64,
    ) -> Result<Option<Repeat>> {
        match self.candidate.take() {
            Some(candidate) => self.try_candidate(candidate, state),
            None => {
                self.take_hash(state, end)?;
                Ok(None)
            }
        }
    }

    fn try_candidate(
        &mut self,
        mut candidate: Candidate,
        state: &mut State,
    ) -> Result<Option<Repeat>> {
        if let Some(generations) = candidate.compare(state)? {
            let births =
                state.births().unwrap_or_default() - candidate.bookmark.births.unwrap_or_default();
            return Ok(Some(Repeat {
                generations,
                births,
            }));
        }
        match candidate.due() {
            Some(due) => {
                self.due = due;
                self.candidate = Some(candidate);
            }
            None => self.due = state.generation + self.stride,
        }
        Ok(None)
    }

    fn take_hash(&mut self, state: &State, end: u64) -> Result<()> {
        let generation = state.generation;
        let start = Instant::now();
        let hash = state.fingerprint();
        let time_share = start.elapsed().div_duration_f64(start - self.last_time);

        let growth = (time_share / HASH_TIME_SHARE).min(MOST_GAP_GROWTH);
        let affordable_gap = ((generation - self.last_generation) as f64 * growth) as u64;
        let own_gap = affordable_gap.max(policy::least_gap_between_hashes(&state.cells.settings));
        let gap = state
            .cells
            .cluster
            .all_reduce(own_gap, u64::max)
            .min(end / 4);

        let sighting = self.history.sightings(generation, hash).next();
        self.history.push(generation, hash);
        self.due = generation + self.history.next_gap(gap, self.stride);
        if let Some(earlier) = sighting
            && generation - earlier < (end - generation) / 2
        {
            self.nominate(state, hash, generation - earlier)?;
        }
        self.last_generation = generation;
        self.last_time = Instant::now();
        Ok(())
    }

    /// Makes the present state the candidate. With no room for its copy, the detector gives up.
    fn nominate(&mut self, state: &State, hash: u64, lag: u64) -> Result<()> {
        self.candidate = match state.bookmark(1) {
            Ok(bookmark) => Some(Candidate::new(bookmark, hash, lag, self.stride)),
            Err(error) if error.kind() == ErrorKind::Memory => None,
            Err(error) => return Err(error),
        };
        self.due = self
            .candidate
            .as_ref()
            .and_then(Candidate::due)
            .unwrap_or(u64::MAX);
        Ok(())
    }
}
