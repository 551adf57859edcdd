//! Counting a tile's cells in the middle of a visit.

use parlife_simd::{Line, Task, Word};

use super::counter::{Counter, Pending};
use super::mask::Mask;
use super::shape::HALO;

/// A tile's or a ship's share of a [`Sample`](parlife_model::engine::Sample).
#[derive(Clone, Copy, Default)]
pub(crate) struct TileSample {
    pub(crate) population: u32,
    /// Since the visit began.
    pub(crate) births: u32,
    pub(crate) activity: u32,
}

/// One for each generation of a visit, from the first on.
pub(crate) type TileSamples = [TileSample; HALO];

/// Samples the cells inside a mask.
pub(super) struct TakeSample<'a> {
    pub(super) mask: &'a Mask,
    pub(super) now: &'a [Line],
    /// What activity is measured against.
    pub(super) earlier: &'a [Line],
    pub(super) births: u32,
    pub(super) pending: &'a mut [Pending; 2],
}

impl Task for TakeSample<'_> {
    type Output = TileSample;

    #[inline(always)]
    fn run<W: Word>(self) -> TileSample {
        let mask = self.mask;
        let [for_alive, for_changed] = self.pending;
        let lines = mask.rows.len();
        let planes = self.now.chunks_exact(lines);
        let earlier_planes = self.earlier.chunks_exact(lines);

        let mut population = W::zero();
        let mut activity = W::zero();
        for ((now, earlier), columns) in planes.zip(earlier_planes).zip(&mask.columns) {
            for at in Line::offsets::<W>() {
                let mut alive = Counter::<W>::new(for_alive, lines, columns.load(at));
                let mut changed = Counter::<W>::new(for_changed, lines, columns.load(at));
                let pairs = now.iter().zip(earlier);
                for (line, ((now, earlier), &rows)) in pairs.zip(&mask.rows).enumerate() {
                    let cells: W = now.load(at);
                    let rows = W::splat(rows);
                    // SAFETY: the counters were made for the lines of a plane.
                    unsafe {
                        alive.add(line, cells & rows);
                        changed.add(line, (cells ^ earlier.load(at)) & rows);
                    }
                }
                population = population.add(alive.total());
                activity = activity.add(changed.total());
            }
        }
        TileSample {
            population: population.sum() as u32,
            births: self.births,
            activity: activity.sum() as u32,
        }
    }
}
