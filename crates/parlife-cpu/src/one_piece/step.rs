//! Generations of a packed grid: the loop in which a stepper spends its time.

use std::mem::swap;

use parlife_model::circuit::{Circuit, StepTask, Window};
use parlife_simd::{Line, Word};

use super::bands::Bands;
use super::measure::{BORN, count};
use super::packing::{Columns, Kind, Packing, State};

/// Advances `state`. Gives the births if it `counts` them, and otherwise 0.
pub(super) struct Advance<'a> {
    pub(super) packing: &'a Packing,
    pub(super) generations: u64,
    pub(super) counts: bool,
    pub(super) state: &'a mut State,
    /// Is left the generation before `state`.
    pub(super) one_back: &'a mut State,
    /// Used only for counting, which leaves it the generation before that.
    pub(super) two_back: &'a mut State,
    /// The plane beyond a dead edge.
    pub(super) beyond: &'a State,
}

impl StepTask for Advance<'_> {
    type Output = u64;

    /// Each arm says again what it has matched, so that it is compiled with those values as
    /// constants. Seams then become rotations, and masks and loops vanish.
    #[inline(always)]
    fn run<W: Word, C: Circuit>(self, circuit: C) -> u64 {
        let columns = self.packing.columns;
        let of_kind = |kind| Columns { kind, ..columns };
        let full_torus = |planes| Columns {
            planes,
            last_plane: planes - 1,
            last_bit: 63,
            kind: Kind::FullTorus,
            wraps: true,
        };
        let one_broad_plane = Columns {
            planes: 1,
            last_plane: 0,
            ..of_kind(Kind::Broad)
        };
        match (columns.kind, columns.planes) {
            (Kind::FullTorus, 1) => self.run_with::<W, C>(circuit, full_torus(1)),
            (Kind::FullTorus, planes) => self.run_with::<W, C>(circuit, full_torus(planes)),
            (Kind::Broad, 1) => self.run_with::<W, C>(circuit, one_broad_plane),
            (Kind::Broad, _) => self.run_with::<W, C>(circuit, of_kind(Kind::Broad)),
            (Kind::Slim, _) => self.run_with::<W, C>(circuit, of_kind(Kind::Slim)),
        }
    }
}

impl Advance<'_> {
    #[inline(always)]
    fn run_with<W: Word, C: Circuit>(self, circuit: C, columns: Columns) -> u64 {
        let Self {
            generations,
            counts,
            ..
        } = self;
        let mut bands = self.packing.bands.load::<W>();
        bands.slim = columns.kind == Kind::Slim;
        if columns.kind == Kind::FullTorus {
            bands = bands.of_full_torus();
        }
        let step = Step {
            circuit,
            packing: self.packing,
            columns,
            bands,
            beyond: Line::as_words(self.beyond),
        };

        let mut now = Line::as_words_mut(self.state);
        let mut one_back = Line::as_words_mut(self.one_back);
        let mut two_back = Line::as_words_mut(self.two_back);
        let mut births = W::zero();
        for remaining in (0..generations).rev() {
            age(&mut now, &mut one_back, &mut two_back, counts);
            step.run(one_back, now);
            // Two generations are counted at once, after the first alone if their number is odd.
            if counts && remaining % 2 == 0 {
                let is_first = remaining + 1 == generations;
                let last_counted = if is_first { &*one_back } else { &*two_back };
                let states = [&*now, &*one_back, last_counted];
                births = births.add(count::<BORN, W>(bands, columns.planes, states));
            }
        }

        // Only references have gone round so far. Their owners follow.
        let turns = if counts {
            generations % 3
        } else {
            generations % 2
        };
        for _ in 0..turns {
            age(self.state, self.one_back, self.two_back, counts);
        }
        births.sum()
    }
}

/// Moves each generation a place back, and makes the memory of the oldest that of the next.
#[inline(always)]
fn age<T>(now: &mut T, one_back: &mut T, two_back: &mut T, keeps_two: bool) {
    if keeps_two {
        swap(one_back, two_back);
    }
    swap(now, one_back);
}

/// The words of a plane, two by two.
type Pairs<W> = [[W; 2]];

/// One generation, with all that is the same in every one.
struct Step<'a, C, W> {
    circuit: C,
    packing: &'a Packing,
    columns: Columns,
    bands: Bands<W>,
    beyond: &'a [W],
}

impl<C: Circuit, W: Word> Step<'_, C, W> {
    #[inline(always)]
    fn run(&self, source: &[W], target: &mut [W]) {
        let columns = self.columns;
        let planes = columns.planes;
        let length = self.bands.plane_words() / 2;
        let source: &Pairs<W> = &source.as_chunks().0[..planes * length];
        let target: &mut Pairs<W> = &mut target.as_chunks_mut().0[..planes * length];
        let source_plane = |plane: usize| &source[plane * length..][..length];

        let first = &source[..length];
        let last = source_plane(planes - 1);
        let (before_first, after_last) = if columns.wraps {
            (source_plane(columns.last_plane), first)
        } else {
            let beyond = &self.beyond.as_chunks().0[..length];
            (beyond, beyond)
        };
        let has_seams = columns.kind != Kind::Slim;
        let mut left = if has_seams { last } else { before_first };
        let mut centre = first;
        for plane in 0..planes {
            let is_last = plane + 1 == planes;
            let right = if !is_last {
                source_plane(plane + 1)
            } else if has_seams {
                first
            } else {
                after_last
            };
            let sweep = Sweep {
                circuit: self.circuit,
                left,
                centre,
                right,
                before_first,
                after_last,
                last_bit: columns.last_bit % 64,
                right_shift: usize::from(is_last),
                cells: if columns.kind == Kind::Broad {
                    self.packing.cells(plane)
                } else {
                    W::splat(u64::MAX)
                },
            };
            let target = &mut target[plane * length..][..length];
            let has_left_seam = has_seams && plane == 0;
            let has_right_seam = has_seams && (is_last || plane == columns.last_plane);
            match (has_left_seam, has_right_seam) {
                (false, false) => sweep.run::<false, false>(target),
                (false, true) => sweep.run::<false, true>(target),
                (true, false) => sweep.run::<true, false>(target),
                (true, true) => sweep.run::<true, true>(target),
            }
            self.bands.join(target.as_flattened_mut());
            left = centre;
            centre = right;
        }
    }
}

/// One plane's next generation, and the planes that it depends on.
struct Sweep<'a, C, W> {
    circuit: C,
    left: &'a Pairs<W>,
    centre: &'a Pairs<W>,
    right: &'a Pairs<W>,
    /// Has the cells to the left of the first column in its `last_bit`.
    before_first: &'a Pairs<W>,
    /// Has the cells to the right of the last column in its lowest bit.
    after_last: &'a Pairs<W>,
    last_bit: usize,
    /// 1 if the plane to the right is the first, and otherwise 0.
    right_shift: usize,
    /// The bits that are cells.
    cells: W,
}

impl<C: Circuit, W: Word> Sweep<'_, C, W> {
    /// Goes down the plane, two rows at a time. The parameters tell which sides have a seam.
    #[inline(always)]
    fn run<const LEFT: bool, const RIGHT: bool>(&self, target: &mut Pairs<W>) {
        let mut a = self.reduce::<LEFT, RIGHT>(0, 0);
        let mut b = self.reduce::<LEFT, RIGHT>(0, 1);
        for pair in 1..self.centre.len() {
            let c = self.reduce::<LEFT, RIGHT>(pair, 0);
            let d = self.reduce::<LEFT, RIGHT>(pair, 1);
            let [upper, lower] = self.circuit.next(Window {
                rows: [a, b, c, d],
                cells: [self.centre[pair - 1][1], self.centre[pair][0]],
            });
            target[pair - 1][1] = upper & self.cells;
            target[pair][0] = lower & self.cells;
            a = c;
            b = d;
        }
    }

    #[inline(always)]
    fn reduce<const LEFT: bool, const RIGHT: bool>(&self, pair: usize, row: usize) -> C::Row<W> {
        let mut left = self.left[pair][row];
        let mut right = self.right[pair][row];
        if LEFT {
            let beyond = self.before_first[pair][row].shift_down(self.last_bit);
            left = left.shift_up(1) | beyond;
        }
        if RIGHT {
            let beyond = self.after_last[pair][row].shift_up(self.last_bit);
            right = right.shift_down(self.right_shift) | beyond;
        }
        self.circuit.row(left, self.centre[pair][row], right)
    }
}
