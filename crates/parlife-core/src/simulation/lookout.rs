//! Watching a plain run for a repeat, so that it can jump to its end.

use std::time::Instant;

use parlife_model::{ErrorKind, Result, U256};

use super::HALO;
use super::Simulation;
use super::repeat::{History, Suspect};

/// The run takes at least this many times as long as the hashes of it.
const THRIFT: f64 = 100.0;
/// The generations before the first hash, whose cost is not known yet. A run that has fewer left
/// has too little to gain.
const PATIENCE: u64 = 200 * HALO;

/// A stretch of generations after which the cells are the same again, as they will be for ever.
#[derive(Clone, Copy)]
pub(super) struct Lap {
    pub(super) generations: u64,
    pub(super) births: U256,
}

/// Looks for a [`Lap`] as a run goes by, without holding it up.
///
/// It hashes the cells now and then, as seldom as their cost demands. Only when a hash comes
/// twice does it copy the cells, to see whether they come a third time. The timing differs from
/// run to run, and so does the lap that is found, but any lap leads to the same result.
pub(super) struct Lookout {
    history: History,
    suspect: Option<Suspect>,
    /// The generation at which to look next, or `u64::MAX` for never.
    pub(super) due: u64,
    /// When the last look ended.
    last_look: (u64, Instant),
}

impl Lookout {
    /// It looks at whole passes after `start`.
    pub(super) fn new(start: u64, end: u64) -> Self {
        let due = if start + 2 * PATIENCE < end {
            start + PATIENCE
        } else {
            u64::MAX
        };
        Self {
            history: History::default(),
            suspect: None,
            due,
            last_look: (start, Instant::now()),
        }
    }

    /// Call it at the generation that is due, in a run that goes on to `end`.
    pub(super) fn look(&mut self, simulation: &mut Simulation, end: u64) -> Result<Option<Lap>> {
        let generation = simulation.generation;
        if let Some(suspect) = &mut self.suspect {
            if let Some(generations) = suspect.compare(simulation)? {
                let births = simulation
                    .births
                    .zip(suspect.state.births)
                    .map_or(U256::ZERO, |(now, then)| now - then);
                (self.suspect, self.due) = (None, u64::MAX);
                return Ok(Some(Lap {
                    generations,
                    births,
                }));
            }
            self.due = suspect.due().unwrap_or(generation + HALO);
            self.suspect.take_if(|suspect| suspect.due().is_none());
            return Ok(None);
        }

        let start = Instant::now();
        let hash = simulation.fingerprint();
        let cost = start.elapsed().div_duration_f64(start - self.last_look.1);
        let since = generation - self.last_look.0;
        // A hash that the system held up must not put off the next one by much.
        let thrifty = (since as f64 * (THRIFT * cost).min(8.0)) as u64;
        // A device hashes whenever it stops, which takes about a pass and does not show in `cost`.
        let least = if simulation.share.is_on_device() {
            THRIFT as u64 * HALO
        } else {
            0
        };
        let gap = simulation.share.greatest(thrifty.max(least)).min(end / 4);
        let lag = self
            .history
            .sightings(generation, hash)
            .next()
            .map(|earlier| generation - earlier);
        self.history.0.push((generation, hash));
        self.due = generation + self.history.next_gap(gap);
        if let Some(lag) = lag.filter(|&lag| lag < (end - generation) / 2) {
            self.suspect = match simulation.bookmark(1) {
                Err(error) if error.kind() == ErrorKind::Memory => None,
                state => Some(Suspect::new(state?, hash, lag, HALO)),
            };
            self.due = self
                .suspect
                .as_ref()
                .and_then(Suspect::due)
                .unwrap_or(u64::MAX);
        }
        self.last_look = (generation, Instant::now());
        Ok(None)
    }
}
