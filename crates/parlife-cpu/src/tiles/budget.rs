//! Keeping the tiles, and all that shares their memory, within the limit.

use parlife_model::{Error, Rect, Result};

use super::board::{Board, Body, Face, MISSING, Slot};
use super::tiling::{Position, Tiling};
use crate::kernel::{Cells, Counts, Rim};

/// An engine's limit, and the parts of it that are not for tiles. All are in bytes.
#[derive(Clone, Copy, Default)]
pub(super) struct Budget {
    pub(super) limit: u64,
    /// For the ships, and for cells that wait to be stored.
    pub(super) beside_tiles: u64,
    /// For what the engine does not own, such as copies of its cells.
    pub(super) outside: u64,
}

/// What a tile has on the heap.
fn buffer_bytes(tiling: &Tiling) -> usize {
    const ALIGNMENT: usize = 64;
    Cells::bytes(tiling.shape) + 2 * Rim::bytes(tiling.shape) + 3 * ALIGNMENT + size_of::<Counts>()
}

impl Board {
    /// The memory that `tiles` tiles take, with what the allocator and the map spend on them.
    pub(super) fn bytes(tiling: &Tiling, tiles: u128) -> u128 {
        let records = size_of::<(Face, Body)>() + 3 * size_of::<(Position, Slot)>();
        tiles.saturating_mul((buffer_bytes(tiling) + records) as u128)
    }

    /// Refuses a tiling whose tiles would not all fit in `limit`.
    pub(super) fn check_room_for_all(tiling: &Tiling, limit: u64) -> Result<()> {
        let needed = Self::bytes(tiling, tiling.count());
        let available = u128::from(limit).min(Self::bytes(tiling, MISSING.into()));
        if needed > available {
            return Err(Error::memory(needed, available as u64));
        }
        Ok(())
    }

    pub(super) fn bytes_a_tile(&self) -> u64 {
        Self::bytes(&self.tiling, 1) as u64
    }

    /// The bytes of the lanes and the tiles, with the dropped ones that wait to be used again.
    pub(super) fn memory(&self) -> u64 {
        let freed = (self.drained * buffer_bytes(&self.tiling)) as u64;
        self.bytes_a_tile() * self.faces.len() as u64 - freed + self.lanes.bytes()
    }

    fn used(&self) -> u64 {
        self.memory() + self.budget.beside_tiles + self.budget.outside
    }

    /// What is left of the limit.
    pub(super) fn spare(&self) -> u64 {
        self.budget.limit.saturating_sub(self.used())
    }

    /// Keeps `bytes` of the limit for what is beside the tiles, or refuses if these have taken them.
    pub(super) fn reserve(&mut self, bytes: u64) -> Result<()> {
        self.budget.beside_tiles = bytes;
        self.make_room(0)
    }

    /// Refuses unless all tiles that overlap `area` can be stored.
    pub(super) fn make_room_for(&mut self, area: Rect) -> Result<()> {
        let missing = self
            .tiling
            .positions(area)
            .filter(|position| !self.slots.contains_key(position))
            .count();
        self.make_room(missing.saturating_sub(self.free.len()))
    }

    /// Refuses unless so many more slots fit. Lanes only save time, so they make way.
    pub(super) fn make_room(&mut self, slots: usize) -> Result<()> {
        let wanted = self.bytes_a_tile() * slots as u64;
        if self.used() + wanted > self.budget.limit {
            self.lanes = Default::default();
        }
        let has_slots = self.faces.len() + slots <= MISSING as usize;
        if self.used() + wanted > self.budget.limit || !has_slots {
            return Err(Error::past_limit(self.budget.limit));
        }
        Ok(())
    }
}
