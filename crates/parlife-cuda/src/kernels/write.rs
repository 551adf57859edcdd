//! The kernels that put cells into a frame.

use std::array;

use parlife_model::engine::Patch;
use parlife_model::{Rect, Result, Soup, Span};

use super::quad::{Source, for_each_quad, interleave};
use super::splitmix::splitmix;
use crate::card::Kernel;
use crate::frame::{Frame, PAD, QUAD, QUAD_BYTES};
use crate::ptx::{Code, Long};

impl Frame {
    /// Kills the cells of a rectangle of the frame.
    pub(crate) fn clear(&self, part: Rect) -> Result<()> {
        self.launch_on(ClearKernel, part, &[])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ClearKernel;

impl Kernel for ClearKernel {
    fn write(self, code: &Code) {
        for_each_quad(code, |quad| quad.update(|_, _| code.constant(0)));
    }
}

impl Frame {
    /// Overwrites a rectangle of the frame with the cells of `source` from `(x, y)` on. Within one
    /// frame the two rectangles may share words but not cells: whether a thread reads such a word
    /// before or after another writes it, it finds the same in the bits that it wants.
    pub(crate) fn copy(&self, part: Rect, source: &Self, (x, y): (u64, u64)) -> Result<()> {
        // The kernel counts columns from the start of the first quad.
        let arguments = source.source(x.wrapping_sub(part.x % QUAD), y);
        self.launch_on(CopyKernel, part, &arguments)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CopyKernel;

impl Kernel for CopyKernel {
    fn write(self, code: &Code) {
        let source = Source::new(code);
        for_each_quad(code, |quad| {
            let cells = source.quad_at(quad.x, quad.y, quad.guard);
            quad.update(|_, j| cells[j]);
        });
    }
}

/// A rectangle of a frame, and where a patch's corner is put so as to cover it.
pub(crate) struct Placement {
    pub(crate) part: Rect,
    /// It has wrapped round if it is negative.
    pub(crate) corner: (u64, u64),
}

impl Frame {
    /// Overwrites with a patch, which [`Frame::read`] gave, what the frame has of some rectangles.
    pub(crate) fn paste(&self, patch: &Patch, placements: &[Placement]) -> Result<()> {
        let is_outside = |placement: &Placement| placement.part.intersection(self.area).is_none();
        if placements.iter().all(is_outside) {
            return Ok(());
        }
        let staging = self.card.staging();
        staging.upload(&patch.bits)?;
        let pitch = patch.area.width.div_ceil(64) * 8;
        for placement in placements {
            let Some(part) = placement.part.intersection(self.area) else {
                continue;
            };
            let (x, y) = placement.corner;
            let first_row = staging.address + part.y.wrapping_sub(y) * pitch;
            let first_column = Self::around(part).x.wrapping_sub(x);
            self.launch_on(PasteKernel, part, &[first_row, pitch, first_column])?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PasteKernel;

impl Kernel for PasteKernel {
    fn write(self, code: &Code) {
        let [first_row, pitch, first_column] = code.parameters();
        for_each_quad(code, |quad| {
            let row = first_row + quad.y * pitch;
            let column = first_column + quad.x;
            let words: [_; 5] = array::from_fn(|index| {
                let offset = (column + 32 * index as u64) / 32 * 4;
                (row + offset).load_word(quad.guard.and(offset.below(pitch)))
            });
            let run = |index: usize| words[index].funnel(words[index + 1], column.low());
            let cells = interleave([run(0).join(run(1)), run(2).join(run(3))]);
            quad.update(|_, j| cells[j]);
        });
    }
}

impl Frame {
    /// Brings to life a soup's cells in a rectangle of the frame.
    pub(crate) fn fill(&self, part: Rect, soup: Soup) -> Result<()> {
        let (key, threshold) = soup.key_and_threshold();
        // A density of 1 does not fit the threshold.
        let certain = if threshold >> 64 == 0 { 0 } else { u64::MAX };
        let x = Self::around(part).x - PAD;
        let y = part.y - PAD;
        self.launch_on(FillKernel, part, &[key, threshold as u64, certain, x, y])
    }
}

/// Compares each cell's fraction with the density a digit at a time, as [`Soup`] defines them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FillKernel;

impl Kernel for FillKernel {
    fn write(self, code: &Code) {
        let [key, threshold, certain, x, y] = code.parameters();
        for_each_quad(code, |quad| {
            let row = splitmix(key, y + quad.y);
            let cells = interleave([0, 1].map(|half| {
                let key = splitmix(row, (x + quad.x) / 64 + half);
                let less = certain.snapshot();
                let rest = threshold.snapshot();
                let tied = code.constant::<64>(u64::MAX);
                let digit = code.constant::<64>(0);
                code.repeat(|| {
                    let bound = (rest >> 63) * u64::MAX;
                    let drawn = splitmix(key, digit);
                    less.set(less | (tied & bound & !drawn));
                    tied.set(tied & !(bound ^ drawn));
                    rest.set(rest << 1);
                    digit.set(digit + 1);
                    rest.differs(0)
                });
                less
            }));
            quad.update(|old, j| old | cells[j]);
        });
    }
}

/// Live cells that wait on the host, to go to a frame in one batch.
#[derive(Default)]
pub(crate) struct PendingCells {
    /// A column that is a multiple of 64, a row, and the cells from there on.
    words: Vec<(u64, u64, u64)>,
    bounds: Option<Rect>,
}

impl PendingCells {
    /// Adds the live cells of `span` that lie in `part`, in a time that follows the part's width.
    pub(crate) fn add(&mut self, span: Span<'_>, part: Rect) {
        if !part.contains(part.x, span.y) {
            return;
        }
        for x in (part.x & !63..part.right()).step_by(64) {
            let before = part.x.saturating_sub(x);
            let after = (x + 64).saturating_sub(part.right());
            let bits = span.word_at(x) & (u64::MAX << before) & (u64::MAX >> after);
            let word = Span {
                x,
                y: span.y,
                bits: &[bits],
            };
            if let Some(live) = word.live_part() {
                self.words.push((x, span.y, bits));
                self.bounds = Some(self.bounds.map_or(live, |bounds| bounds.union(live)));
            }
        }
    }

    pub(crate) fn bounds(&self) -> Option<Rect> {
        self.bounds
    }

    /// Whether they are enough for a batch.
    pub(crate) fn is_full(&self) -> bool {
        self.words.len() >= 1 << 19
    }
}

impl Frame {
    /// Brings to life cells that lie in the frame.
    pub(crate) fn scatter(&self, cells: &PendingCells) -> Result<()> {
        let staging = self.card.staging();
        for batch in cells.words.chunks((staging.bytes / QUAD_BYTES) as usize) {
            let entry = |&(x, y, bits): &_| [self.address(x, y) | (x % QUAD / 64), bits];
            staging.upload(&batch.iter().flat_map(entry).collect::<Vec<_>>())?;
            let count = batch.len() as u64;
            self.card
                .launch_over(ScatterKernel, count, &[staging.address, count])?;
        }
        Ok(())
    }
}

/// An entry is a quad's address, whose lowest bit picks its left or right half, and that half's cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ScatterKernel;

impl Kernel for ScatterKernel {
    fn write(self, code: &Code) {
        let [entries, count] = code.parameters();
        code.for_each(count, |index, guard| {
            let entry = (entries + index * QUAD_BYTES).load(guard);
            let [place, cells]: [Long<'_>; 2] =
                array::from_fn(|n| entry[2 * n].join(entry[2 * n + 1]));
            let address = place & !1;
            let shift = (place.low() & 1) * 16;
            let quad = interleave([cells, code.constant(0)]);
            for (word, offset) in quad.into_iter().zip([0, 4, 8, 12]) {
                (address + offset).set_bits(guard, word << shift);
            }
        });
    }
}
