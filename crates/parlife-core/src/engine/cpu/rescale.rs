//! Choosing between small and large tiles, and changing from one to the other.
//!
//! Large tiles advance crowded activity about twice as fast, in little more than half the memory.
//! Small ones advance scattered activity several times faster. A file does not say which it
//! holds, and a run may turn one into the other, so the engine looks now and then.

use rustc_hash::FxHashSet;

use super::CpuEngine;
use super::board::{Board, Slot};
use super::tiling::{Scale, Tiling};
use crate::engine::HALO;
use crate::kernel::Direction;
use crate::{Rect, Result};

/// Up to this many bytes, a change of scale may cost memory to save time.
const SPARE_MEMORY: u128 = 64 << 20;

/// The passes over all stored tiles between reviews. A change of scale costs about six.
const PASSES_BETWEEN_REVIEWS: u64 = 32;

/// When the scale is next reviewed.
pub(super) struct Reviews {
    /// While loading: once this many tiles are stored.
    at_tiles: usize,
    /// While advancing: the visits since the last one.
    visits: u64,
}

impl Reviews {
    pub(super) fn new() -> Self {
        Self { at_tiles: 64, visits: 0 }
    }
}

impl CpuEngine {
    /// Changes to large tiles if the cells loaded so far take less memory in them.
    #[inline]
    pub(super) fn review_while_loading(&mut self) -> Result<()> {
        let stored = self.board.slots.len();
        if self.scale == Scale::Coarse || stored < self.reviews.at_tiles {
            return Ok(());
        }
        self.reviews.at_tiles = stored + stored / 4;
        let coarse = self.tiling(Scale::Coarse);
        if Board::bytes(&coarse, self.covering(&coarse, self.board.own_slots())) < self.bytes() {
            self.rescale(Scale::Coarse)?;
        }
        Ok(())
    }

    /// Changes scale if the awake tiles would be advanced clearly faster at the other.
    pub(super) fn review_while_advancing(&mut self) -> Result<()> {
        let (awake, stored) = (self.board.awake.len() as u64, self.board.slots.len() as u64);
        self.reviews.visits += awake;
        if self.reviews.visits < PASSES_BETWEEN_REVIEWS * (stored + 8) || self.board.keeps_empty_tiles {
            return Ok(());
        }
        self.reviews.visits = 0;
        let other = if self.scale == Scale::Fine { Scale::Coarse } else { Scale::Fine };
        let tiling = self.tiling(other);
        let (awake_after, stored_after) = match other {
            Scale::Coarse => (
                self.covering(&tiling, self.board.awake.iter().copied()),
                self.covering(&tiling, self.board.own_slots()),
            ),
            Scale::Fine => {
                let pieces = tiling.count().div_ceil(self.board.tiling.count());
                (self.active_pieces(pieces), (u128::from(stored) * pieces).min(tiling.count()))
            }
        };
        let (cost, cost_after) = (awake * self.board.tiling.cost(), awake_after * u128::from(tiling.cost()));
        let room = self.bytes().max(SPARE_MEMORY).min(u128::from(self.board.max_memory / 2));
        if 5 * cost_after < 4 * u128::from(cost) && Board::bytes(&tiling, stored_after) <= room {
            self.rescale(other)?;
        }
        Ok(())
    }

    fn bytes(&self) -> u128 {
        Board::bytes(&self.board.tiling, self.board.faces.len() as u128)
    }

    /// About how many tiles of `coarse` it takes to cover some small tiles.
    fn covering(&self, coarse: &Tiling, slots: impl Iterator<Item = Slot>) -> u128 {
        let areas = slots.map(|slot| self.board.area(slot));
        let centres = areas.map(|area| coarse.position(area.x + area.width / 2, area.y + area.height / 2));
        centres.collect::<FxHashSet<_>>().len() as u128
    }

    /// About how many small tiles would be awake, if each large tile made `pieces` of them. The
    /// sides that the last pass disturbed are a free sample of how widely cells are changing.
    fn active_pieces(&self, pieces: u128) -> u128 {
        use Direction::{East, North, South, West};
        let outcomes = self.board.awake.iter().map(|&slot| self.board.bodies[slot as usize].outcome);
        let estimates = outcomes.filter(|outcome| outcome.changed).map(|outcome| {
            let sides = outcome.disturbed.filter(|side| matches!(side, North | South | West | East)).count();
            (2 + pieces * sides.pow(2) as u128 / 16).min(pieces)
        });
        estimates.sum()
    }

    /// Moves all cells, the halo's too, to tiles of another scale.
    pub(super) fn rescale(&mut self, scale: Scale) -> Result<()> {
        let (threads, old) = (self.crew.workers.threads(), &self.board);
        let new = Board::new(self.tiling(scale), threads, old.max_memory, old.keeps_empty_tiles);
        let mut old = std::mem::replace(&mut self.board, new);
        let board = &mut self.board;
        board.unsent = std::mem::take(&mut old.unsent);
        let everything =
            Rect { x: 0, y: 0, width: self.block.width + 2 * HALO, height: self.block.height + 2 * HALO };
        old.drain(everything, &mut |span| span.live_part().map_or(Ok(()), |part| board.write(span, part)))?;
        let ghosts = board.slots.iter().filter(|(position, _)| board.tiling.is_ghost(**position));
        board.publish_ghosts(&self.crew, ghosts.map(|(_, &slot)| slot).collect())?;
        (self.scale, self.edited) = (scale, true);
        Ok(())
    }
}
