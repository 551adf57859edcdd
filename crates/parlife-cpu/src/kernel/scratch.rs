//! One thread's working memory, and running a visit's generations in it.

use parlife_model::circuit::{Circuit, StepTask};
use parlife_simd::{Line, Word};

use super::cells::Cells;
use super::counter::Pending;
use super::dead_edge::clear_around;
use super::mask::Mask;
use super::prefetch::Prefetcher;
use super::sample::TakeSample;
use super::schedule::{Schedule, Visit};
use super::shape::{PAGE, Region, Shape};
use super::step::{Births, Earlier, Step};
use super::tile::Tile;

/// All that a visit needs besides the tile. It serves visit after visit, so it stays in the cache.
pub(crate) struct Scratch {
    pub(super) shape: Shape,
    /// The schedule's buffers A, B and C. They are a whole number of pages apart, or the processor
    /// would mistake loads from one for loads of what was just stored in another, and make them wait.
    between: Box<[Line]>,
    /// The schedule's last buffer. After the visit it trades places with the tile's cells.
    pub(super) end: Cells,
    schedule: Schedule,
    pending: [Pending; 2],
    /// The own cells of the tile that is being visited.
    pub(super) own: Mask,
}

impl Scratch {
    pub(crate) fn new(shape: Shape) -> Self {
        let lines_apart = shape.lines().next_multiple_of(PAGE / Line::BYTES);
        Self {
            shape,
            between: Line::clear_lines(3 * lines_apart),
            end: Cells::new(shape),
            schedule: Schedule::default(),
            pending: [Pending::new(shape), Pending::new(shape)],
            own: Mask::new(shape),
        }
    }
}

/// Advances a tile whose halo is filled, and takes its samples. Leaves the new cells in
/// [`Scratch::end`], and gives the births. [`Scratch::own`] must fit the tile.
pub(super) struct Advance<'a> {
    pub(super) visit: Visit,
    pub(super) counts_births: bool,
    /// The part of the tile and its halo that is in the grid, if a dead edge cuts any off.
    pub(super) in_grid: Option<&'a Region>,
    pub(super) tile: &'a mut Tile,
    pub(super) scratch: &'a mut Scratch,
    pub(super) prefetcher: &'a mut Prefetcher,
}

impl StepTask for Advance<'_> {
    type Output = u32;

    #[inline(always)]
    fn run<W: Word, C: Circuit>(self, circuit: C) -> u32 {
        let scratch = self.scratch;
        let shape = scratch.shape;
        let own = &scratch.own;
        let [a, b, c] = thirds(&mut scratch.between, shape.lines());
        // In the order of `Buffer`.
        let mut buffers = [&mut *self.tile.cells.0, a, b, c, &mut *scratch.end.0];

        let mut births_so_far = 0;
        let mut births_by_end = 0;
        for stage in scratch.schedule.stages(self.visit, self.counts_births) {
            // The target leaves the list while it is written, so that the others can be read.
            let target = std::mem::take(&mut buffers[stage.target as usize]);
            let births = stage.births_since.map(|since| Births {
                mask: own,
                earlier: if since == stage.target {
                    Earlier::InTarget
                } else {
                    Earlier::In(buffers[since as usize])
                },
            });
            let step = Step {
                shape,
                source: buffers[stage.source as usize],
                target,
                keep: stage.drops_halo.then_some(own),
                births,
                pending: &mut scratch.pending[0],
                prefetcher: self.prefetcher,
            };
            births_so_far += step.run::<W, C>(circuit);
            if let Some(in_grid) = self.in_grid {
                clear_around::<W>(shape, target, in_grid);
            }
            buffers[stage.target as usize] = target;

            if stage.generation == self.visit.generations {
                births_by_end = births_so_far;
            }
            if let Some(earlier) = stage.sample_against {
                let sample = W::call(TakeSample {
                    mask: own,
                    now: buffers[stage.target as usize],
                    earlier: buffers[earlier as usize],
                    births: births_so_far,
                    pending: &mut scratch.pending,
                });
                self.tile.samples.get_or_insert_default()[stage.generation - 1] = sample;
            }
        }
        births_by_end
    }
}

/// The first `count` lines of each third.
#[inline(always)]
fn thirds(lines: &mut [Line], count: usize) -> [&mut [Line]; 3] {
    let third = lines.len() / 3;
    let (first, rest) = lines.split_at_mut(third);
    let (second, last) = rest.split_at_mut(third);
    [
        &mut first[..count],
        &mut second[..count],
        &mut last[..count],
    ]
}
