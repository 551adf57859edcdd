//! Soups on a grid that stays in one core's cache, from the first generation to the last.
//!
//! On such a grid the tile engine would spend most of its time on rings and bookkeeping. Here the
//! grid is a few vector words (`packing`), a generation is one loop over them (`step`), and
//! copies are cheap enough to find the cycle in a single pass (`orbit`).

mod orbit;
mod packing;
mod step;
mod stepper;

use self::orbit::{MOST_STATES, Search, Trail};
use self::packing::most_bytes;
use self::stepper::Stepper;
use super::Fate;
use crate::cluster::Stop;
use crate::{Edges, Isa, Result, Rule, Soup};

/// The bytes of the largest state. Beyond it the tile engine is faster, because it skips the parts
/// of a grid that have settled.
const LARGEST_STATE: u64 = 300 << 10;

/// Runs soups of one rule on one grid.
pub(super) struct SmallGrid {
    stepper: Stepper,
    trail: Trail,
}

impl SmallGrid {
    /// The most bytes that runs on a grid of this size take, or `None` if it is not small.
    pub(super) fn memory((width, height): (u64, u64)) -> Option<u64> {
        let state = most_bytes(width, height);
        (state <= LARGEST_STATE).then(|| MOST_STATES * state)
    }

    pub(super) fn new((width, height): (u64, u64), edges: Edges, rule: Rule, isa: Isa) -> Self {
        let stepper = Stepper::new(width as usize, height as usize, edges, rule, isa);
        Self { stepper, trail: Trail::default() }
    }

    /// What becomes of a soup within `cap` generations.
    pub(super) fn fate(&mut self, soup: Soup, cap: u64, stop: &Stop) -> Result<Fate> {
        let start = self.stepper.pack(soup);
        Search { stepper: &mut self.stepper, trail: &mut self.trail, stop }.fate(start, cap)
    }
}
