//! The cells of a run, with the generation and the totals that they belong to.

use std::time::Duration;

use parlife_model::engine::{Request, Tally};
use parlife_model::{MAX_GENERATIONS, Result, Totals, U256, refuse};

use super::cells::Cells;
use super::ledger::Ledger;
use super::snapshot::Snapshot;

#[cfg(test)]
thread_local! {
    /// Whether fingerprints on this thread have only two bits.
    pub(super) static HASHES_COLLIDE: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// Where a run is.
pub(super) struct State {
    pub(super) cells: Cells,
    pub(super) generation: u64,
    /// `None` when births are not counted.
    pub(super) ledger: Option<Ledger>,
}

/// A generation that a run can be compared with, or put back to.
pub(super) struct Bookmark {
    pub(super) generation: u64,
    pub(super) population: u128,
    pub(super) births: Option<U256>,
    pub(super) cells: Snapshot,
}

impl State {
    pub(super) fn population(&self) -> u128 {
        self.cells.engine().population()
    }

    pub(super) fn births(&self) -> Option<U256> {
        self.ledger.map(|ledger| ledger.births)
    }

    pub(super) fn totals(&self) -> Option<Totals> {
        let ledger = self.ledger?;
        Some(ledger.totals_at(ledger.births, self.population()))
    }

    pub(super) fn prepare_to_edit(&mut self) {
        if let Some(ledger) = &mut self.ledger {
            ledger.pause(|| self.cells.engine().population());
        }
    }

    /// Prepares to advance by `generations`, and gives the generation after them.
    pub(super) fn prepare_to_advance(&mut self, generations: u64) -> Result<u64> {
        if generations > MAX_GENERATIONS.saturating_sub(self.generation) {
            refuse!(Limit, "the generation count is above the limit of 2^63 - 1");
        }
        if let Some(ledger) = &mut self.ledger {
            ledger.unpause(|| self.cells.engine().population());
        }
        Ok(self.generation + generations)
    }

    /// Advances in one go, as [`Cells::advance`] does.
    pub(super) fn advance(&mut self, request: Request<'_>) -> Result<(Tally, Duration)> {
        let (tally, time) = self.cells.advance(request)?;
        self.count(tally.generations, tally.births);
        Ok((tally, time))
    }

    /// Takes note of generations that have gone by, and of their births.
    pub(super) fn count(&mut self, generations: u64, births: U256) {
        self.generation += generations;
        if let Some(ledger) = &mut self.ledger {
            ledger.births += births;
        }
    }

    /// Fails as [`Cells::snapshot`] does.
    pub(super) fn bookmark(&self, copies: u64) -> Result<Bookmark> {
        Ok(Bookmark {
            cells: self.cells.snapshot(copies)?,
            generation: self.generation,
            population: self.population(),
            births: self.births(),
        })
    }

    pub(super) fn go_back_to(&mut self, bookmark: &Bookmark) -> Result<()> {
        self.generation = bookmark.generation;
        if let (Some(ledger), Some(births)) = (&mut self.ledger, bookmark.births) {
            ledger.births = births;
        }
        self.cells.restore(&bookmark.cells)
    }

    /// What suggests that two states are equal.
    pub(super) fn fingerprint(&self) -> u64 {
        #[cfg(test)]
        if HASHES_COLLIDE.get() {
            return (self.population() % 4) as u64;
        }
        self.cells.engine().hash().digest()
    }

    /// Looks at the cells should be multiples of this apart. It is the engine's stride, unless that
    /// is so long that a search could not go through it generation by generation.
    pub(super) fn stride_for_looks(&self) -> u64 {
        const LONGEST: u64 = 1024;

        self.cells.engine().stride().min(LONGEST)
    }
}
