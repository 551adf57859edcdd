//! A quad of cells in registers, and a loop over those of a rectangle.

use std::array;

use parlife_model::{Rect, Result};

use crate::card::Kernel;
use crate::frame::{Frame, QUAD, QUAD_BYTES};
use crate::ptx::{Code, Flag, Long, Word};

/// 128 cells of a row, interleaved: bit `b` of word `j` is column `4b + j`.
///
/// So the cells to the left and right of a word's are, as a rule, the same bits of the words before
/// and after it, and advancing takes almost no shifts.
pub(super) type Quad<'a> = [Word<'a>; 4];

/// The bits that a byte covers as it is spread, in three steps, to every fourth bit of a word.
const SPREADS: [u64; 4] = [0xFF, 0x000F_000F, 0x0303_0303, 0x1111_1111];

/// The quad of 128 cells that are packed in order.
pub(super) fn interleave(cells: [Long<'_>; 2]) -> Quad<'_> {
    let runs = cells.map(Long::halves);
    array::from_fn(|j| {
        let [a, b, c, d] = array::from_fn(|run| {
            let spread = runs.as_flattened()[run] >> j as u64 & SPREADS[3];
            let byte = (0..3).rev().fold(spread, |bits, step| {
                (bits | bits >> (12 >> step)) & SPREADS[step]
            });
            byte << (8 * run as u64)
        });
        a | b | c | d
    })
}

/// The cells of a quad, packed in order.
pub(super) fn deinterleave(quad: Quad<'_>) -> [Long<'_>; 2] {
    let [first, second, third, fourth] = array::from_fn(|run| {
        let [a, b, c, d] = array::from_fn(|j| {
            let byte = quad[j] >> (8 * run as u64) & SPREADS[0];
            (0..3).fold(byte, |bits, step| {
                (bits | bits << (12 >> step)) & SPREADS[step + 1]
            }) << j as u64
        });
        a | b | c | d
    });
    [first.join(second), third.join(fourth)]
}

/// The bits of the quad at column `x` that stand for the columns `left..right`.
pub(super) fn columns<'a>(code: &'a Code, x: Long<'a>, [left, right]: [Long<'a>; 2]) -> Quad<'a> {
    let [left, right] = [left, right].map(|column| column.saturating_sub(x).min(QUAD).low());
    let from =
        |column: Word<'a>, j: u64| code.constant::<32>(u64::MAX) << ((column + (3 - j)) >> 2);
    array::from_fn(|j| from(left, j as u64) & !from(right, j as u64))
}

/// A frame that is read from a corner on, which need not be that of a quad.
pub(super) struct Source<'a> {
    first_row: Long<'a>,
    pitch: Long<'a>,
    first_column: Long<'a>,
}

impl<'a> Source<'a> {
    /// Reads what [`Frame::source`] gave from the next parameters.
    pub(super) fn new(code: &'a Code) -> Self {
        let [first_row, pitch, first_column] = code.parameters();
        Self {
            first_row,
            pitch,
            first_column,
        }
    }

    /// The 128 cells from so far right of the corner and so far below it. Those beside the frame are dead.
    pub(super) fn quad_at(&self, x: Long<'a>, y: Long<'a>, guard: Flag<'a>) -> Quad<'a> {
        let row = self.first_row + y * self.pitch;
        // A word's cells are every fourth column, so at any offset they are in one word of two neighbouring quads.
        array::from_fn(|j| {
            let column = self.first_column + x + j as u64;
            let [low, high] = [column, column + QUAD].map(|column| {
                // A column before the frame's first has wrapped round, and fails the same test.
                let offset = column / QUAD * QUAD_BYTES;
                (row + offset + (column & 3) * 4).load_word(guard.and(offset.below(self.pitch)))
            });
            low.funnel(high, column.low() >> 2)
        })
    }
}

/// One of the quads that a rectangle of a frame touches.
pub(super) struct Visit<'a> {
    /// Its first column, counted from that of the first quad.
    pub(super) x: Long<'a>,
    /// Its row, counted from the rectangle's first.
    pub(super) y: Long<'a>,
    /// False in a thread that has run out of quads.
    pub(super) guard: Flag<'a>,
    address: Long<'a>,
    /// The bits that lie in the rectangle.
    inside: Quad<'a>,
}

impl<'a> Visit<'a> {
    /// The live cells in the rectangle, packed in order.
    pub(super) fn cells(&self) -> [Long<'a>; 2] {
        let quad = self.address.load(self.guard);
        deinterleave(array::from_fn(|j| quad[j] & self.inside[j]))
    }

    /// Replaces each word by `new(old word, its place in the quad)`, inside the rectangle only.
    pub(super) fn update(&self, new: impl Fn(Word<'a>, usize) -> Word<'a>) {
        let old = self.address.load(self.guard);
        let inside = self.inside;
        let merged = array::from_fn(|j| (new(old[j], j) & inside[j]) | (old[j] & !inside[j]));
        self.address.store(self.guard, merged);
    }
}

/// Visits the rectangle that [`Frame::launch_on`] was given. It is the last of a kernel's parameters.
pub(super) fn for_each_quad<'a>(code: &'a Code, body: impl FnOnce(Visit<'a>)) {
    let [first, pitch, across, count, left, right] = code.parameters();
    code.for_each(count, |index, guard| {
        let y = index / across;
        let column = index - y * across;
        let x = column * QUAD;
        let address = first + y * pitch + column * QUAD_BYTES;
        body(Visit {
            x,
            y,
            guard,
            address,
            inside: columns(code, x, [left, right]),
        });
    });
}

impl Frame {
    /// The arguments for a [`Source`]. The corner may lie left of the frame.
    pub(super) fn source(&self, x: u64, y: u64) -> [u64; 3] {
        [
            self.address(self.area.x, y),
            self.pitch(),
            x.wrapping_sub(self.area.x),
        ]
    }

    /// Launches a kernel that calls [`for_each_quad`], on a rectangle that lies in the frame.
    pub(super) fn launch_on(
        &self,
        kernel: impl Kernel,
        part: Rect,
        arguments: &[u64],
    ) -> Result<()> {
        let quads = Self::around(part);
        let across = quads.width / QUAD;
        let left = part.x - quads.x;
        let count = across * part.height;
        let rectangle = [
            self.address(part.x, part.y),
            self.pitch(),
            across,
            count,
            left,
            left + part.width,
        ];
        self.card
            .launch_over(kernel, count, &[arguments, &rectangle].concat())
    }
}
