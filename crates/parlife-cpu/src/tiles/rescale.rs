//! Choosing between small and large tiles, and changing from one to the other.
//!
//! Large tiles advance crowded activity about twice as fast, in little more than half the memory.
//! Small ones advance scattered activity several times faster. A file does not say which it
//! holds, and a run may turn one into the other, so the engine looks now and then.

use parlife_model::{Rect, Result};
use rustc_hash::FxHashSet;

use super::TiledEngine;
use super::board::{Board, Slot};
use super::budget::Budget;
use super::tiling::{Scale, Tiling};
use crate::kernel::{Direction, HALO};

/// Up to this many bytes, a change of scale may cost memory to save time.
const SPARE_MEMORY: u128 = 64 << 20;

/// The passes over all stored tiles between reviews. A change of scale costs about six.
const PASSES_BETWEEN_REVIEWS: u64 = 32;

/// The large tiles that are looked at to tell how full they all are.
const SAMPLES: usize = 32;

/// When the scale is next reviewed.
pub(super) struct Reviews {
    /// While loading: once the tiles take this many bytes.
    at_bytes: u128,
    /// While advancing: the visits since the last one.
    visits: u64,
}

impl Reviews {
    pub(super) fn new() -> Self {
        Self {
            at_bytes: 256 << 10,
            visits: 0,
        }
    }

    /// For a block that is known to be full, though the tiles loaded so far may not look it.
    pub(super) fn skip_loading(&mut self) {
        self.at_bytes = u128::MAX;
    }
}

impl TiledEngine {
    /// Changes scale if the cells loaded so far take less memory at the other.
    #[inline]
    pub(super) fn review_while_loading(&mut self) {
        let bytes = Board::bytes(&self.board.tiling, self.board.slots.len() as u128);
        if bytes < self.reviews.at_bytes {
            return;
        }
        self.reviews.at_bytes = bytes + bytes / 4;
        // Large tiles get the benefit of the doubt: the last row of them is still being filled.
        let (other, margin) = if self.scale == Scale::Small {
            (Scale::Large, 1)
        } else {
            (Scale::Small, 2)
        };
        if margin * self.bytes_at(other) < bytes {
            // A change only saves memory or time, so the engine can go on without it.
            let _ = self.rescale(other);
        }
    }

    /// Changes scale if the awake tiles would be advanced clearly faster at the other.
    pub(super) fn review_while_advancing(&mut self) {
        let (awake, stored) = (self.board.awake.len() as u64, self.board.slots.len() as u64);
        self.reviews.visits += awake;
        if self.reviews.visits < PASSES_BETWEEN_REVIEWS * (stored + 8)
            || self.board.keeps_empty_tiles
        {
            return;
        }
        self.reviews.visits = 0;
        let other = if self.scale == Scale::Small {
            Scale::Large
        } else {
            Scale::Small
        };
        let tiling = self.tiling(other);
        let awake_after = match other {
            Scale::Large => self.covering(&tiling, self.board.awake.iter().copied()),
            Scale::Small => self.active_pieces(tiling.count().div_ceil(self.board.tiling.count())),
        };
        let (cost, cost_after) = (
            awake * self.board.tiling.cost(),
            awake_after * u128::from(tiling.cost()),
        );
        let room = self
            .bytes()
            .max(SPARE_MEMORY)
            .min(u128::from(self.board.budget.limit / 2));
        if 5 * cost_after < 4 * u128::from(cost) && self.bytes_at(other) <= room {
            let _ = self.rescale(other);
        }
    }

    fn bytes(&self) -> u128 {
        Board::bytes(&self.board.tiling, self.board.faces.len() as u128)
    }

    /// About how much memory the cells would take at the other scale.
    fn bytes_at(&self, other: Scale) -> u128 {
        let tiling = self.tiling(other);
        let tiles = match other {
            Scale::Large => self.covering(&tiling, self.board.own_slots()),
            Scale::Small => self.occupied_pieces(&tiling),
        };
        Board::bytes(&tiling, tiles)
    }

    /// About how many tiles of `large` it takes to cover some small tiles.
    fn covering(&self, large: &Tiling, slots: impl Iterator<Item = Slot>) -> u128 {
        let areas = slots.map(|slot| self.board.area(slot));
        let centres =
            areas.map(|area| large.position(area.x + area.width / 2, area.y + area.height / 2));
        centres.collect::<FxHashSet<_>>().len() as u128
    }

    /// About how many tiles of `small` the live cells take, going by a sample of the large tiles.
    fn occupied_pieces(&self, small: &Tiling) -> u128 {
        let stored = self.board.own_slots().count();
        let sample: Vec<Slot> = self
            .board
            .own_slots()
            .step_by(stored.div_ceil(SAMPLES).max(1))
            .collect();
        let mut pieces = FxHashSet::default();
        for &slot in &sample {
            self.board.inspect_tile(slot, |span| {
                pieces.extend(
                    span.live_part()
                        .into_iter()
                        .flat_map(|part| small.positions(part)),
                );
            });
        }
        ((pieces.len() * stored / sample.len().max(1)) as u128).min(small.count())
    }

    /// About how many small tiles would be awake, if each large tile made `pieces` of them. The
    /// sides that the last pass disturbed are a free sample of how widely cells are changing.
    fn active_pieces(&self, pieces: u128) -> u128 {
        use Direction::{East, North, South, West};
        let outcomes = self
            .board
            .awake
            .iter()
            .map(|&slot| self.board.bodies[slot as usize].outcome);
        let estimates = outcomes.filter(|outcome| outcome.changed).map(|outcome| {
            let sides = outcome
                .disturbed
                .filter(|side| matches!(side, North | South | West | East))
                .count();
            (2 + pieces * sides.pow(2) as u128 / 16).min(pieces)
        });
        estimates.sum()
    }

    /// Moves all cells, the halo's too, to tiles of another scale. If the memory does not hold both
    /// sets of tiles, the cells stay where they are.
    pub(super) fn rescale(&mut self, scale: Scale) -> Result<()> {
        let old = &self.board;
        let budget = Budget {
            outside: old.budget.outside + old.memory(),
            ..old.budget
        };
        let mut new = Board::new(
            self.tiling(scale),
            &self.crew,
            budget,
            old.keeps_empty_tiles,
        );
        let everything = Rect {
            x: 0,
            y: 0,
            width: self.block.width + 2 * HALO,
            height: self.block.height + 2 * HALO,
        };
        for slot in old.slots_in(everything) {
            old.read_tile(slot, &mut |span| match span.live_part() {
                Some(part) => new.write(span, part),
                None => Ok(()),
            })?;
        }
        let ghosts = new
            .slots
            .iter()
            .filter(|(position, _)| new.tiling.is_ghost(**position));
        new.publish_ghosts(&self.crew, ghosts.map(|(_, &slot)| slot).collect())?;
        new.budget = old.budget;
        new.unsent = std::mem::take(&mut self.board.unsent);
        self.board = new;
        self.scale = scale;
        self.edited = true;
        self.restart_batch();
        Ok(())
    }
}
