//! Comparing a tile's cells before and after a visit.

use parlife_simd::{Line, Task, Word};

use super::mask::Mask;
use super::shape::Shape;

/// The side of a small tile with its halo. A change anywhere in that keeps it awake.
const WINDOW: usize = Shape::FEWEST_PLANES * Line::BYTES;

/// Tells whether two tiles differ in any cell inside a mask.
#[derive(Clone, Copy)]
pub(super) struct Differ<'a> {
    pub(super) mask: &'a Mask,
    pub(super) tiles: [&'a [Line]; 2],
}

impl Task for Differ<'_> {
    type Output = bool;

    #[inline(always)]
    fn run<W: Word>(self) -> bool {
        for plane in 0..self.mask.columns.len() {
            let mut changes = W::zero();
            for at in Line::offsets::<W>() {
                changes = changes | self.changes(plane, at);
            }
            if changes.any() {
                return true;
            }
        }
        false
    }
}

impl Differ<'_> {
    /// The bits that differ in any line of a plane, in the word at `at`.
    #[inline(always)]
    fn changes<W: Word>(&self, plane: usize, at: usize) -> W {
        let lines = self.mask.rows.len();
        let [one, other] = self.tiles.map(|tile| &tile[plane * lines..][..lines]);
        let mut changes = W::zero();
        for ((one, other), &rows) in one.iter().zip(other).zip(&self.mask.rows) {
            let differing = one.load::<W>(at) ^ other.load(at);
            changes = changes | (differing & W::splat(rows));
        }
        changes & self.mask.columns[plane].load(at)
    }
}

/// Gives about the percentage of the squares of side [`WINDOW`] in which two tiles differ.
pub(super) struct BusyPercent<'a> {
    pub(super) shape: Shape,
    pub(super) differ: Differ<'a>,
}

impl Task for BusyPercent<'_> {
    type Output = u8;

    #[inline(always)]
    fn run<W: Word>(self) -> u8 {
        let shape = self.shape;
        // All lines laid over each other are a coarse map: bytes go across, and bits go down.
        let mut map = Line::CLEAR;
        for plane in 0..shape.planes() {
            for at in Line::offsets::<W>() {
                map.store(at, map.load::<W>(at) | self.differ.changes(plane, at));
            }
        }

        let columns = &self.differ.mask.region.columns;
        let own_bytes = columns.start / shape.planes()..columns.end.div_ceil(shape.planes());
        let window_bytes = (WINDOW / shape.planes()).min(own_bytes.len());
        let window_bits = ((WINDOW + shape.plane_lines() / 2) / shape.plane_lines()).clamp(1, 8);
        let mut windows = 0;
        let mut busy = 0;
        for bytes in map.0[own_bytes].windows(window_bytes) {
            let across = bytes.iter().fold(0, |any, byte| any | byte);
            let down = (0..window_bits as u32).fold(0, |any, by| any | across.rotate_left(by));
            windows += u8::BITS;
            busy += down.count_ones();
        }
        (100 * busy).div_ceil(windows) as u8
    }
}
