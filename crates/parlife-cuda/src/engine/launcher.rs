//! Turning generations into launches of the kernel that advances cells.

use std::ops::Range;

use parlife_model::{Rect, Result};

use super::counts::Counts;
use super::store::Store;
use crate::card::Card;
use crate::kernels::advance::{Launch, Operands, Variant};

/// Advances stores, and adds up what it counts in them. Launches are queued and not waited for.
pub(super) struct Launcher {
    pub(super) variant: Variant,
    /// Everything but what lies beyond a dead border.
    habitat: Rect,
    pub(super) counts: Counts,
    /// The cell updates that were counted.
    pub(super) work: u128,
}

impl Launcher {
    pub(super) fn new(card: &Card, variant: Variant, habitat: Rect) -> Result<Self> {
        Ok(Self {
            variant,
            habitat,
            counts: Counts::new(card)?,
            work: 0,
        })
    }

    /// Advances through one pass's generations, and takes the samples that fall among them. Only
    /// the cells in `counted` count.
    ///
    /// The last two generations before a sample get a launch each. Then the second of them
    /// overwrites the cells of two generations earlier, and so can count the activity.
    pub(super) fn advance(
        &mut self,
        store: &mut Store,
        counted: Rect,
        generations: Range<u64>,
        sample_at: &[u64],
    ) -> Result<()> {
        let mut now = generations.start;
        while now < generations.end {
            let taken = sample_at.partition_point(|&sample| sample <= now);
            let left = generations.end - now;
            let launch = match sample_at.get(taken).map(|sample| sample - now) {
                Some(1) => Launch::Sample,
                Some(2) => store.first_launch(self.variant, 1),
                Some(distance) => store.first_launch(self.variant, left.min(distance - 2)),
                None => store.first_launch(self.variant, left),
            };
            self.start(launch, store, counted)?;
            now += launch.depth();
        }
        Ok(())
    }

    pub(super) fn start(&mut self, launch: Launch, store: &mut Store, counted: Rect) -> Result<()> {
        let counters = self.counts.slot(launch == Launch::Sample)?;
        let Some([from, to]) = &store.frames else {
            return Ok(());
        };
        let nothing = Rect {
            width: 0,
            ..from.area
        };
        let in_frame = |part: Rect| part.intersection(from.area).unwrap_or(nothing);
        let operands = Operands {
            from,
            to,
            habitat: in_frame(self.habitat),
            counted: in_frame(counted),
            counters,
        };
        launch.start(self.variant, &operands)?;
        self.work += u128::from(launch.depth()) * operands.counted.cells();
        store.swap();
        Ok(())
    }
}
