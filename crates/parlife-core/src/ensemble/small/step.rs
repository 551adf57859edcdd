//! Generations of a packed grid: the loop in which an ensemble spends its time.

use super::packing::{Columns, Packing, State, words, words_mut};
use crate::circuit::{Circuit, Sum, Window};
use crate::kernel::{Task, Word};

/// Advances `state`.
pub(super) struct Advance<'a, C> {
    pub(super) circuit: C,
    pub(super) packing: &'a Packing,
    pub(super) generations: u64,
    pub(super) state: &'a mut State,
    /// Any other state, which is overwritten.
    pub(super) spare: &'a mut State,
    /// A state with no live cell, which is what lies beyond a dead border.
    pub(super) empty: &'a State,
}

impl<C: Circuit> Task for Advance<'_, C> {
    type Output = ();

    /// Each arm says again what it has matched, so that it is compiled with those values as
    /// constants. Seams then become rotations, and masks and loops vanish.
    #[inline(always)]
    fn run<W: Word>(self) {
        match self.packing.columns {
            Columns { planes: 1, full: true, wrap: true, .. } => self.steps::<W>(Columns::full_torus(1)),
            Columns { planes, full: true, wrap: true, .. } => self.steps::<W>(Columns::full_torus(planes)),
            any @ Columns { planes: 1, .. } => {
                self.steps::<W>(Columns { planes: 1, last_plane: 0, full: false, ..any })
            }
            any => self.steps::<W>(Columns { full: false, ..any }),
        }
    }
}

impl<C: Circuit> Advance<'_, C> {
    #[inline(always)]
    fn steps<W: Word>(self, columns: Columns) {
        let Self { circuit, packing, generations, state, spare, empty } = self;
        let Columns { planes, last_plane, last_bit, full, wrap } = columns;
        let bands = if full { packing.bands::<W>().of_full_torus() } else { packing.bands() };
        let length = bands.plane_words() / 2;
        let mut source = &mut words_mut::<W>(state).as_chunks_mut().0[..planes * length];
        let mut target = &mut words_mut::<W>(spare).as_chunks_mut().0[..planes * length];
        let empty = &words::<W>(empty).as_chunks().0[..planes * length];
        for _ in 0..generations {
            let beyond = if wrap { &*source } else { empty };
            for plane in 0..planes {
                let (is_first, is_last) = (plane == 0, plane + 1 == planes);
                let sweep = Sweep {
                    left: &source[if is_first { planes - 1 } else { plane - 1 } * length..][..length],
                    own: &source[plane * length..][..length],
                    right: &source[if is_last { 0 } else { plane + 1 } * length..][..length],
                    before_first: &beyond[last_plane * length..][..length],
                    after_last: &beyond[..length],
                    last_bit: last_bit % 64,
                    right_shift: is_last.into(),
                    cells: if full { W::splat(u64::MAX) } else { packing.cells(plane) },
                };
                let target = &mut target[plane * length..][..length];
                match (is_first, plane >= last_plane) {
                    (false, false) => sweep.run::<false, false>(circuit, target),
                    (false, true) => sweep.run::<false, true>(circuit, target),
                    (true, false) => sweep.run::<true, false>(circuit, target),
                    (true, true) => sweep.run::<true, true>(circuit, target),
                }
                bands.join(target.as_flattened_mut());
            }
            (source, target) = (target, source);
        }
        if generations % 2 == 1 {
            std::mem::swap(state, spare);
        }
    }
}

/// The planes that one plane's next generation depends on, as pairs of words.
struct Sweep<'a, W> {
    left: &'a [[W; 2]],
    own: &'a [[W; 2]],
    right: &'a [[W; 2]],
    /// Has the cells to the left of the first column in its `last_bit`.
    before_first: &'a [[W; 2]],
    /// Has the cells to the right of the last column in its lowest bit.
    after_last: &'a [[W; 2]],
    last_bit: usize,
    /// 1 if the plane to the right is the first, and otherwise 0.
    right_shift: usize,
    /// The bits that are cells.
    cells: W,
}

impl<W: Word> Sweep<'_, W> {
    /// Goes down the plane, two rows at a time. The parameters tell which sides have a seam.
    #[inline(always)]
    fn run<const LEFT: bool, const RIGHT: bool>(&self, circuit: impl Circuit, target: &mut [[W; 2]]) {
        let mut above = self.sums::<LEFT, RIGHT>(0);
        for pair in 1..self.own.len() {
            let below = self.sums::<LEFT, RIGHT>(pair);
            let sums = [above[0], above[1], below[0], below[1]];
            let cells = [self.own[pair - 1][1], self.own[pair][0]];
            let [upper, lower] = circuit.next(Window { sums, cells });
            (target[pair - 1][1], target[pair][0]) = (upper & self.cells, lower & self.cells);
            above = below;
        }
    }

    #[inline(always)]
    fn sums<const LEFT: bool, const RIGHT: bool>(&self, pair: usize) -> [Sum<W>; 2] {
        [self.sum::<LEFT, RIGHT>(pair, 0), self.sum::<LEFT, RIGHT>(pair, 1)]
    }

    #[inline(always)]
    fn sum<const LEFT: bool, const RIGHT: bool>(&self, pair: usize, row: usize) -> Sum<W> {
        let (mut left, mut right) = (self.left[pair][row], self.right[pair][row]);
        if LEFT {
            left = left.shift_up(1) | self.before_first[pair][row].shift_down(self.last_bit);
        }
        if RIGHT {
            right = right.shift_down(self.right_shift) | self.after_last[pair][row].shift_up(self.last_bit);
        }
        Sum::of(left, right, self.own[pair][row])
    }
}
