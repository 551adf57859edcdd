//! A run of tiles that one thread may change, and the queues from which threads take such runs.

use std::mem::take;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::record::{Contents, Slot};

/// Some tiles, and the part of the map's contents that holds them.
#[derive(Default)]
pub(super) struct Portion<'a> {
    /// In ascending order.
    pub(super) slots: &'a [Slot],
    contents: &'a mut [Contents],
    /// The slot of `contents[0]`.
    first: Slot,
}

impl<'a> Portion<'a> {
    pub(super) fn new(slots: &'a [Slot], contents: &'a mut [Contents]) -> Self {
        Self {
            slots,
            contents,
            first: 0,
        }
    }

    #[inline]
    pub(super) fn contents(&mut self, slot: Slot) -> &mut Contents {
        &mut self.contents[(slot - self.first) as usize]
    }

    /// Takes away the first `count` tiles, or all if there are no more.
    pub(super) fn take_first(&mut self, count: usize) -> Self {
        let Some(&boundary) = self.slots.get(count) else {
            return take(self);
        };
        let (early_slots, late_slots) = self.slots.split_at(count);
        let (low, high) = take(&mut self.contents).split_at_mut((boundary - self.first) as usize);
        let early = Self {
            slots: early_slots,
            contents: low,
            first: self.first,
        };
        *self = Self {
            slots: late_slots,
            contents: high,
            first: boundary,
        };
        early
    }
}

/// The length of one of so many runs of tiles, which are as nearly equal as can be.
pub(super) fn run_length(tiles: usize, runs: usize, index: usize) -> usize {
    tiles / runs + usize::from(index < tiles % runs)
}

/// The tiles that are left for one thread. It works from the front, and others steal from the back.
///
/// The alignment keeps each queue in cache lines of its own.
#[repr(align(128))]
pub(super) struct Queue<'a> {
    tiles: Mutex<Portion<'a>>,
    /// Lets thieves pass by without taking the lock.
    seems_empty: AtomicBool,
}

impl<'a> Queue<'a> {
    /// Deals the tiles out in runs.
    pub(super) fn deal(mut all: Portion<'a>, queues: usize) -> Vec<Self> {
        let count = all.slots.len();
        let mut dealt = Vec::with_capacity(queues);
        for index in 0..queues {
            let tiles = all.take_first(run_length(count, queues, index));
            dealt.push(Self {
                seems_empty: AtomicBool::new(tiles.slots.is_empty()),
                tiles: Mutex::new(tiles),
            });
        }
        dealt
    }

    /// Calls `change` with the tiles.
    pub(super) fn with<T>(&self, change: impl FnOnce(&mut Portion<'a>) -> T) -> T {
        let mut tiles = self.tiles.lock().unwrap_or_else(PoisonError::into_inner);
        let result = change(&mut tiles);
        self.seems_empty.store(tiles.slots.is_empty(), Relaxed);
        result
    }

    /// Takes away the later half of the tiles, if there are any.
    pub(super) fn steal(&self) -> Option<Portion<'a>> {
        if self.seems_empty.load(Relaxed) {
            return None;
        }
        let stolen = self.with(|tiles| {
            let kept = tiles.take_first(tiles.slots.len() / 2);
            std::mem::replace(tiles, kept)
        });
        (!stolen.slots.is_empty()).then_some(stolen)
    }
}
