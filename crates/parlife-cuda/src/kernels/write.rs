//! The kernels that put cells into a frame.

use std::array;

use parlife_model::engine::Patch;
use parlife_model::{Rect, Result, Soup, Span};

use super::quad::{Source, for_each_quad, interleave};
use super::{Kernel, splitmix};
use crate::frame::{Frame, PAD, QUAD, QUAD_BYTES};
use crate::ptx::{Code, Long};

impl Frame {
    /// Kills the cells of a rectangle of the frame.
    pub(crate) fn clear(&self, part: Rect) -> Result<()> {
        self.launch_on(Kernel::Clear, part, &[])
    }
}

pub(super) fn clear(code: &Code) {
    for_each_quad(code, |quad| quad.update(|_, _| code.constant(0)));
}

impl Frame {
    /// Overwrites a rectangle of the frame with the cells of `source` from `(x, y)` on. Within one
    /// frame the two rectangles may share words but not cells: whether a thread reads such a word
    /// before or after another writes it, it finds the same in the bits that it wants.
    pub(crate) fn copy(&self, part: Rect, source: &Self, (x, y): (u64, u64)) -> Result<()> {
        self.launch_on(
            Kernel::Copy,
            part,
            &source.source(x.wrapping_sub(part.x % QUAD), y),
        )
    }
}

pub(super) fn copy(code: &Code) {
    let source = Source::new(code);
    for_each_quad(code, |quad| {
        let cells = source.quad_at(quad.x, quad.y, quad.guard);
        quad.update(|_, j| cells[j]);
    });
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
        let (staging, pitch) = (self.card.staging(), patch.area.width.div_ceil(64) * 8);
        staging.upload(&patch.bits)?;
        for Placement {
            part,
            corner: (x, y),
        } in placements
        {
            let Some(part) = part.intersection(self.area) else {
                continue;
            };
            let first_row = staging.address + part.y.wrapping_sub(*y) * pitch;
            self.launch_on(
                Kernel::Paste,
                part,
                &[first_row, pitch, Self::around(part).x.wrapping_sub(*x)],
            )?;
        }
        Ok(())
    }
}

pub(super) fn paste(code: &Code) {
    let [first_row, pitch, first_column] = code.parameters();
    for_each_quad(code, |quad| {
        let (row, column) = (first_row + quad.y * pitch, first_column + quad.x);
        let words: [_; 5] = array::from_fn(|index| {
            let offset = (column + 32 * index as u64) / 32 * 4;
            (row + offset).load_word(quad.guard.and(offset.below(pitch)))
        });
        let run = |index: usize| words[index].funnel(words[index + 1], column.low());
        let cells = interleave([run(0).join(run(1)), run(2).join(run(3))]);
        quad.update(|_, j| cells[j]);
    });
}

impl Frame {
    /// Brings to life a soup's cells in a rectangle of the frame.
    pub(crate) fn fill(&self, part: Rect, soup: Soup) -> Result<()> {
        let (key, threshold) = soup.key_and_threshold();
        let certain = if threshold >> 64 == 0 { 0 } else { u64::MAX };
        let (x, y) = (Self::around(part).x - PAD, part.y - PAD);
        self.launch_on(Kernel::Fill, part, &[key, threshold as u64, certain, x, y])
    }
}

/// Compares each cell's fraction with the density a digit at a time, as [`Soup`] defines them.
pub(super) fn fill(code: &Code) {
    let [key, threshold, certain, x, y] = code.parameters();
    for_each_quad(code, |quad| {
        let row = splitmix(key, y + quad.y);
        let cells = interleave([0, 1].map(|half| {
            let key = splitmix(row, (x + quad.x) / 64 + half);
            let (less, rest) = (certain.snapshot(), threshold.snapshot());
            let (tied, digit) = (code.constant::<64>(u64::MAX), code.constant::<64>(0));
            code.repeat(|| {
                let (wanted, drawn) = ((rest >> 63) * u64::MAX, splitmix(key, digit));
                less.set(less | tied & wanted & !drawn);
                tied.set(tied & !(wanted ^ drawn));
                rest.set(rest << 1);
                digit.set(digit + 1);
                rest.differs(0)
            });
            less
        }));
        quad.update(|old, j| old | cells[j]);
    });
}

/// Live cells on their way to a frame.
#[derive(Default)]
pub(crate) struct Cells {
    /// A column that is a multiple of 64, a row, and the cells from there on.
    words: Vec<(u64, u64, u64)>,
    bounds: Option<Rect>,
}

impl Cells {
    /// Adds the live cells of `span` that lie in `part`, in a time that follows the part's width.
    pub(crate) fn add(&mut self, span: Span<'_>, part: Rect) {
        if !part.contains(part.x, span.y) {
            return;
        }
        for x in (part.x & !63..part.right()).step_by(64) {
            let (before, after) = (
                part.x.saturating_sub(x),
                (x + 64).saturating_sub(part.right()),
            );
            let bits = span.word_at(x) & u64::MAX << before & u64::MAX >> after;
            if let Some(live) = (Span {
                x,
                y: span.y,
                bits: &[bits],
            })
            .live_part()
            {
                self.words.push((x, span.y, bits));
                self.bounds = Some(self.bounds.map_or(live, |bounds| bounds.union(live)));
            }
        }
    }

    pub(crate) fn bounds(&self) -> Option<Rect> {
        self.bounds
    }

    /// Whether they are enough to be worth a journey of their own.
    pub(crate) fn are_many(&self) -> bool {
        self.words.len() >= 1 << 19
    }
}

impl Frame {
    /// Brings to life cells that lie in the frame.
    pub(crate) fn scatter(&self, cells: &Cells) -> Result<()> {
        let staging = self.card.staging();
        for batch in cells.words.chunks((staging.bytes / QUAD_BYTES) as usize) {
            let entry = |&(x, y, bits): &_| [self.address(x, y) | (x % QUAD / 64), bits];
            staging.upload(&batch.iter().flat_map(entry).collect::<Vec<_>>())?;
            let count = batch.len() as u64;
            self.card
                .launch_over(Kernel::Scatter, count, &[staging.address, count])?;
        }
        Ok(())
    }
}

/// An entry is a quad's address, whose lowest bit picks its left or right half, and that half's cells.
pub(super) fn scatter(code: &Code) {
    let [entries, count] = code.parameters();
    code.for_each(count, |index, guard| {
        let entry = (entries + index * QUAD_BYTES).load(guard);
        let [place, cells]: [Long<'_>; 2] = array::from_fn(|n| entry[2 * n].join(entry[2 * n + 1]));
        let (address, shift) = (place & !1, (place.low() & 1) * 16);
        for (word, offset) in interleave([cells, code.constant(0)])
            .into_iter()
            .zip([0, 4, 8, 12])
        {
            (address + offset).set_bits(guard, word << shift);
        }
    });
}
