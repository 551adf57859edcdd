//! Counting a tile's cells in the middle of a visit.

use super::counter::{Counter, Pending};
use super::shape::{Line, Mask, RING};
use super::word::{Task, Word};

/// A tile's population, births so far in the visit, and activity, in each generation of a visit.
pub(crate) type Counts = [[u32; 3]; RING];

/// A set of generations within a visit, counted from 1.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Moments(u16);

impl Moments {
    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(super) fn contains(self, generation: usize) -> bool {
        self.0 >> generation & 1 == 1
    }

    /// All that a visit of this length can see: its own, and the next if the ring is deep enough.
    pub(crate) fn all(generations: usize) -> Self {
        (1..=RING.min(generations + 1)).collect()
    }
}

impl FromIterator<usize> for Moments {
    fn from_iter<I: IntoIterator<Item = usize>>(generations: I) -> Self {
        Self(generations.into_iter().fold(0, |set, generation| set | 1 << generation))
    }
}

/// Counts the cells inside `mask` that differ from `other`, or that are alive if there is none.
pub(super) struct Differences<'a> {
    pub(super) mask: &'a Mask,
    pub(super) tile: &'a [Line],
    pub(super) other: Option<&'a [Line]>,
    pub(super) pending: &'a mut Pending,
}

impl Task for Differences<'_> {
    type Output = u32;

    #[inline(always)]
    fn run<W: Word>(self) -> u32 {
        let Self { mask, tile, other, pending } = self;
        let (rows, mut total) = (mask.rows.len(), W::zero());
        let compared = W::splat(if other.is_some() { u64::MAX } else { 0 });
        let planes = tile.chunks_exact(rows).zip(other.unwrap_or(tile).chunks_exact(rows));
        for ((plane, other), columns) in planes.zip(&mask.planes) {
            for at in (0..columns.0.len()).step_by(W::BYTES) {
                let mut counter = Counter::new(pending, rows, W::load(&columns.0, at));
                for (row, ((line, other), &inside)) in plane.iter().zip(other).zip(&mask.rows).enumerate() {
                    let different = W::load(&line.0, at) ^ W::load(&other.0, at) & compared;
                    // SAFETY: a plane has `rows` lines.
                    unsafe { counter.add(row, different & W::splat(inside)) };
                }
                total = total.add(counter.total());
            }
        }
        total.sum() as u32
    }
}
