//! One generation of a whole tile: the loop in which a run spends its time.
//!
//! A *sweep* goes down one plane, a word wide, and keeps the sums of the last two lines in
//! registers. The outermost cells have no true neighbours, so wrong values creep inwards by one
//! cell a generation. The ring is there to be eaten by them.

use parlife_model::circuit::{Circuit, StepTask, Window};
use parlife_simd::{Gates, Word};

use super::counter::{Counter, Pending};
use super::lookahead::Lookahead;
use super::shape::{LINE, Line, Mask, Shape};

/// The generation before the one that a step starts from.
#[derive(Clone, Copy)]
pub(super) enum Earlier<'a> {
    /// The target holds it until it is overwritten.
    InTarget,
    /// Another tile holds it.
    In(&'a [Line]),
}

/// Computes `target` from `source`.
pub(super) struct Step<'a> {
    pub(super) shape: Shape,
    pub(super) source: &'a [Line],
    pub(super) target: &'a mut [Line],
    /// Clears every cell outside this mask.
    pub(super) keep: Option<&'a Mask>,
    /// Counts the births inside this mask, in this generation and the one before together. No
    /// cell is born twice running, so one count serves both.
    pub(super) count: Option<(&'a Mask, Earlier<'a>)>,
    pub(super) pending: &'a mut Pending,
    pub(super) lookahead: &'a mut Lookahead,
}

impl StepTask for Step<'_> {
    /// The births, or 0 if they are not counted.
    type Output = u64;

    #[inline(always)]
    fn run<W: Word, C: Circuit>(self, circuit: C) -> u64 {
        match (self.keep.is_some(), self.count.is_some()) {
            (false, false) => self.sweeps::<W, C, false, false>(circuit),
            (false, true) => self.sweeps::<W, C, false, true>(circuit),
            (true, false) => self.sweeps::<W, C, true, false>(circuit),
            (true, true) => self.sweeps::<W, C, true, true>(circuit),
        }
    }
}

impl Step<'_> {
    #[inline(always)]
    fn sweeps<W: Word, C: Circuit, const KEEP: bool, const COUNT: bool>(self, circuit: C) -> u64 {
        let Self {
            shape,
            source,
            target,
            keep,
            count,
            pending,
            lookahead,
        } = self;
        let (planes, rows) = (shape.planes(), shape.rows());
        assert!(source.len() == shape.lines() && target.len() == shape.lines());
        let (source, target) = (
            source.as_ptr().cast::<u8>(),
            target.as_mut_ptr().cast::<u8>(),
        );
        let earlier = match count {
            Some((_, Earlier::In(lines))) => lines[..shape.lines()].as_ptr().cast(),
            _ => target.cast_const(),
        };
        let mut births = W::zero();
        for plane in 0..planes {
            let start = shape.line(plane, 0) * LINE;
            let left = if plane == 0 {
                shape.line(planes - 1, 0) * LINE - 1
            } else {
                start - rows * LINE
            };
            let right = if plane + 1 == planes {
                1
            } else {
                start + rows * LINE
            };
            lookahead.fetch::<W>(rows / 8 + 1);
            for at in (0..LINE).step_by(W::BYTES) {
                let counted = Stripe::of(count.map(|(mask, _)| mask), plane, at, rows);
                let mut sweep = Sweep::<W, C, KEEP, COUNT> {
                    circuit,
                    columns: [left + at, start + at, right + at],
                    source,
                    earlier,
                    target,
                    keep: Stripe::of(keep, plane, at, rows),
                    count_rows: counted.rows,
                    births: Counter::new(pending, rows, counted.columns),
                };
                // SAFETY: each column starts in the first line of a plane, so `rows` lines from
                // it are inside all three tiles. The column a byte early is not in the first
                // plane, and the one a byte late is not in the last. A shape's rows are even.
                unsafe { sweep.run(rows) };
                if COUNT {
                    births = births.add(sweep.births.total());
                }
            }
        }
        births.sum()
    }
}

/// The part of a [`Mask`] that one sweep needs.
#[derive(Clone, Copy)]
struct Stripe<'a, W> {
    columns: W,
    rows: &'a [u64],
}

impl<'a, W: Word> Stripe<'a, W> {
    #[inline(always)]
    fn of(mask: Option<&'a Mask>, plane: usize, at: usize, rows: usize) -> Self {
        let Some(mask) = mask else {
            return Self {
                columns: W::zero(),
                rows: &[],
            };
        };
        Self {
            columns: W::load(&mask.planes[plane].0, at),
            rows: &mask.rows[..rows],
        }
    }
}

/// Words that a sweep has read.
#[derive(Clone, Copy)]
struct Summed<W: Word, C: Circuit> {
    cells: W,
    /// Of each cell and those to its left and right.
    sum: C::Row<W>,
}

impl<W: Word, C: Circuit> Summed<W, C> {
    #[inline(always)]
    fn new(circuit: C, [left, cells, right]: [W; 3]) -> Self {
        Self {
            cells,
            sum: circuit.row(left, cells, right),
        }
    }
}

struct Sweep<'a, W, C, const KEEP: bool, const COUNT: bool> {
    circuit: C,
    /// The offsets of the first words to the left, in the plane itself and to the right.
    columns: [usize; 3],
    source: *const u8,
    earlier: *const u8,
    target: *mut u8,
    keep: Stripe<'a, W>,
    count_rows: &'a [u64],
    births: Counter<'a, W>,
}

/// # Safety
///
/// For every method: a word at each of `columns`, plus any number of lines below `rows`, must
/// lie inside each of the three tiles, and the masks and counter in use must have `rows` rows. `rows` must
/// be even and at least 2, and each row that a method touches must be below it.
impl<W: Word, C: Circuit, const KEEP: bool, const COUNT: bool> Sweep<'_, W, C, KEEP, COUNT> {
    #[inline(always)]
    unsafe fn run(&mut self, rows: usize) {
        // SAFETY: every row here is below `rows`.
        unsafe {
            // Above the first line is the last one, a bit lower in each byte, and the reverse.
            let [left, cells, right] = self.read(rows - 1);
            let above = Summed::new(
                self.circuit,
                [left.shift_up(1), cells.shift_up(1), right.shift_up(1)],
            );
            let (mut known, mut row) = ([above, Summed::new(self.circuit, self.read(0))], 0);
            // Two pairs at once, so that the sums trade registers instead of being copied.
            while row + 4 < rows {
                known = self.write_pair(row, known, self.read(row + 2));
                known = self.write_pair(row + 2, known, self.read(row + 4));
                row += 4;
            }
            if row + 2 < rows {
                known = self.write_pair(row, known, self.read(row + 2));
            }
            let [left, cells, right] = self.read(0);
            self.write_pair(
                rows - 2,
                known,
                [left.shift_down(1), cells.shift_down(1), right.shift_down(1)],
            );
        }
    }

    #[inline(always)]
    unsafe fn word(&self, tile: *const u8, column: usize, row: usize) -> W {
        // SAFETY: the caller's promise.
        unsafe {
            tile.add(self.columns[column] + row * LINE)
                .cast::<W>()
                .read_unaligned()
        }
    }

    #[inline(always)]
    unsafe fn read(&self, row: usize) -> [W; 3] {
        // SAFETY: the caller's promise.
        unsafe {
            [
                self.word(self.source, 0, row),
                self.word(self.source, 1, row),
                self.word(self.source, 2, row),
            ]
        }
    }

    /// Writes `row` and the next, given the row before and `row`. Returns the same for the next pair.
    #[inline(always)]
    unsafe fn write_pair(
        &mut self,
        row: usize,
        [a, b]: [Summed<W, C>; 2],
        below: [W; 3],
    ) -> [Summed<W, C>; 2] {
        // SAFETY: the caller's promise.
        unsafe {
            let (c, d) = (
                Summed::new(self.circuit, self.read(row + 1)),
                Summed::new(self.circuit, below),
            );
            let window = Window {
                rows: [a.sum, b.sum, c.sum, d.sum],
                cells: [b.cells, c.cells],
            };
            let [upper, lower] = self.circuit.next(window);
            self.write(row, b.cells, upper);
            self.write(row + 1, c.cells, lower);
            [c, d]
        }
    }

    #[inline(always)]
    unsafe fn write(&mut self, row: usize, now: W, mut next: W) {
        // SAFETY: the caller's promise. `earlier` may be the target, so it is read first.
        unsafe {
            if COUNT {
                let born = born_in_two(self.word(self.earlier, 1, row), now, next);
                self.births
                    .add(row, born & W::splat(*self.count_rows.get_unchecked(row)));
            }
            if KEEP {
                next = next & self.keep.columns & W::splat(*self.keep.rows.get_unchecked(row));
            }
            self.target
                .add(self.columns[1] + row * LINE)
                .cast::<W>()
                .write_unaligned(next);
        }
    }
}

#[inline(always)]
fn born_in_two<G: Gates>(earlier: G, now: G, next: G) -> G {
    if G::TERNARY {
        G::table::<0x2E>(earlier, now, next)
    } else {
        now.and_not(earlier) | next.and_not(now)
    }
}
