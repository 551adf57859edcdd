//! Generations of a packed grid: the loop in which a stepper spends its time.

use std::mem::swap;

use parlife_model::circuit::{Circuit, StepTask, Window};
use parlife_simd::Word;

use super::measure::{BORN, count};
use super::packing::{Bands, Columns, Kind, Packing, State, words, words_mut};

/// Advances `state`, and gives the births if it `counts` them.
pub(super) struct Advance<'a> {
    pub(super) packing: &'a Packing,
    pub(super) generations: u64,
    pub(super) counts: bool,
    pub(super) state: &'a mut State,
    /// The first is overwritten. Counting uses both, and leaves them the generations before `state`.
    pub(super) spares: &'a mut [State; 2],
    /// The plane beyond a dead border.
    pub(super) beyond: &'a State,
}

impl StepTask for Advance<'_> {
    type Output = u64;

    /// Each arm says again what it has matched, so that it is compiled with those values as
    /// constants. Seams then become rotations, and masks and loops vanish.
    #[inline(always)]
    fn run<W: Word, C: Circuit>(self, circuit: C) -> u64 {
        let any = self.packing.columns;
        match (any.kind, any.planes) {
            (Kind::FullTorus, 1) => self.steps::<W, C>(circuit, Columns::full_torus(1)),
            (Kind::FullTorus, planes) => self.steps::<W, C>(circuit, Columns::full_torus(planes)),
            (Kind::Broad, 1) => self.steps::<W, C>(
                circuit,
                Columns {
                    kind: Kind::Broad,
                    planes: 1,
                    last_plane: 0,
                    ..any
                },
            ),
            (Kind::Broad, _) => self.steps::<W, C>(
                circuit,
                Columns {
                    kind: Kind::Broad,
                    ..any
                },
            ),
            (Kind::Slim, _) => self.steps::<W, C>(
                circuit,
                Columns {
                    kind: Kind::Slim,
                    ..any
                },
            ),
        }
    }
}

impl Advance<'_> {
    #[inline(always)]
    fn steps<W: Word, C: Circuit>(self, circuit: C, columns: Columns) -> u64 {
        let Self {
            packing,
            generations,
            counts,
            state,
            spares: [before, earlier],
            beyond,
        } = self;
        let bands = packing.bands::<W>().of_kind(columns.kind);
        let generation = Generation {
            circuit,
            packing,
            columns,
            bands,
            beyond: words(beyond),
        };
        let mut births = W::zero();
        let (mut now, mut old, mut older) =
            (words_mut(state), words_mut(before), words_mut(earlier));
        for left in (0..generations).rev() {
            if counts {
                swap(&mut old, &mut older);
            }
            swap(&mut now, &mut old);
            generation.run(old, now);
            // Two generations are counted at once, after the first alone if their number is odd.
            if counts && left % 2 == 0 {
                let uncounted = if left + 1 == generations {
                    &*old
                } else {
                    &*older
                };
                births = births.add(count::<BORN, W>(
                    bands,
                    columns.planes,
                    [now, old, uncounted],
                ));
            }
        }
        for _ in 0..if counts {
            generations % 3
        } else {
            generations % 2
        } {
            if counts {
                swap(before, earlier);
            }
            swap(state, before);
        }
        births.sum()
    }
}

/// What is the same in every generation.
struct Generation<'a, C, W> {
    circuit: C,
    packing: &'a Packing,
    columns: Columns,
    bands: Bands<W>,
    beyond: &'a [W],
}

impl<C: Circuit, W: Word> Generation<'_, C, W> {
    #[inline(always)]
    fn run(&self, source: &[W], target: &mut [W]) {
        let Self {
            circuit,
            packing,
            columns,
            bands,
            beyond,
        } = *self;
        let Columns {
            planes,
            last_plane,
            last_bit,
            kind,
            wrap,
        } = columns;
        let length = bands.plane_words() / 2;
        let source = &source.as_chunks().0[..planes * length];
        let target = &mut target.as_chunks_mut().0[..planes * length];
        let (first, last) = (
            &source[..length],
            &source[(planes - 1) * length..][..length],
        );
        let (before_first, after_last) = match wrap {
            true => (&source[last_plane * length..][..length], first),
            false => (
                &beyond.as_chunks().0[..length],
                &beyond.as_chunks().0[..length],
            ),
        };
        let has_seams = kind != Kind::Slim;
        let (mut left, mut own) = (if has_seams { last } else { before_first }, first);
        for plane in 0..planes {
            let is_last = plane + 1 == planes;
            let right = match is_last {
                false => &source[(plane + 1) * length..][..length],
                true if has_seams => first,
                true => after_last,
            };
            let sweep = Sweep {
                left,
                own,
                right,
                before_first,
                after_last,
                last_bit: last_bit % 64,
                right_shift: is_last.into(),
                cells: if kind == Kind::Broad {
                    packing.cells(plane)
                } else {
                    W::splat(u64::MAX)
                },
            };
            let target = &mut target[plane * length..][..length];
            match (
                has_seams && plane == 0,
                has_seams && (is_last || plane == last_plane),
            ) {
                (false, false) => sweep.run::<false, false>(circuit, target),
                (false, true) => sweep.run::<false, true>(circuit, target),
                (true, false) => sweep.run::<true, false>(circuit, target),
                (true, true) => sweep.run::<true, true>(circuit, target),
            }
            bands.join(target.as_flattened_mut());
            (left, own) = (own, right);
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
    fn run<const LEFT: bool, const RIGHT: bool>(
        &self,
        circuit: impl Circuit,
        target: &mut [[W; 2]],
    ) {
        let mut above = self.sums::<_, LEFT, RIGHT>(circuit, 0);
        for pair in 1..self.own.len() {
            let below = self.sums::<_, LEFT, RIGHT>(circuit, pair);
            let sums = [above[0], above[1], below[0], below[1]];
            let cells = [self.own[pair - 1][1], self.own[pair][0]];
            let [upper, lower] = circuit.next(Window { rows: sums, cells });
            (target[pair - 1][1], target[pair][0]) = (upper & self.cells, lower & self.cells);
            above = below;
        }
    }

    #[inline(always)]
    fn sums<C: Circuit, const LEFT: bool, const RIGHT: bool>(
        &self,
        circuit: C,
        pair: usize,
    ) -> [C::Row<W>; 2] {
        [
            self.sum::<C, LEFT, RIGHT>(circuit, pair, 0),
            self.sum::<C, LEFT, RIGHT>(circuit, pair, 1),
        ]
    }

    #[inline(always)]
    fn sum<C: Circuit, const LEFT: bool, const RIGHT: bool>(
        &self,
        circuit: C,
        pair: usize,
        row: usize,
    ) -> C::Row<W> {
        let (mut left, mut right) = (self.left[pair][row], self.right[pair][row]);
        if LEFT {
            left = left.shift_up(1) | self.before_first[pair][row].shift_down(self.last_bit);
        }
        if RIGHT {
            right = right.shift_down(self.right_shift)
                | self.after_last[pair][row].shift_up(self.last_bit);
        }
        circuit.row(left, self.own[pair][row], right)
    }
}
