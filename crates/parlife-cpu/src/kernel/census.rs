//! Counting a tile's cells in the middle of a visit.

use parlife_simd::{Task, Word};

use super::counter::{Counter, Pending};
use super::shape::{LINE, Line, Mask, RING};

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
        Self(
            generations
                .into_iter()
                .fold(0, |set, generation| set | 1 << generation),
        )
    }
}

/// Counts the cells inside `mask` that are alive, and those that differ from `earlier`.
pub(super) struct Headcount<'a> {
    pub(super) mask: &'a Mask,
    pub(super) tile: &'a [Line],
    pub(super) earlier: &'a [Line],
    pub(super) pending: &'a mut [Pending; 2],
}

impl Task for Headcount<'_> {
    type Output = [u32; 2];

    #[inline(always)]
    fn run<W: Word>(self) -> [u32; 2] {
        let Self {
            mask,
            tile,
            earlier,
            pending: [first, second],
        } = self;
        let (rows, mut population, mut activity) = (mask.rows.len(), W::zero(), W::zero());
        for ((plane, earlier), columns) in tile
            .chunks_exact(rows)
            .zip(earlier.chunks_exact(rows))
            .zip(&mask.planes)
        {
            for at in (0..LINE).step_by(W::BYTES) {
                let columns = W::load(&columns.0, at);
                let (mut alive, mut changed) = (
                    Counter::new(first, rows, columns),
                    Counter::new(second, rows, columns),
                );
                for (row, ((line, earlier), &inside)) in
                    plane.iter().zip(earlier).zip(&mask.rows).enumerate()
                {
                    let (cells, inside) = (W::load(&line.0, at), W::splat(inside));
                    // SAFETY: a plane has `rows` lines.
                    unsafe {
                        alive.add(row, cells & inside);
                        changed.add(row, (cells ^ W::load(&earlier.0, at)) & inside);
                    }
                }
                (population, activity) =
                    (population.add(alive.total()), activity.add(changed.total()));
            }
        }
        [population.sum() as u32, activity.sum() as u32]
    }
}
