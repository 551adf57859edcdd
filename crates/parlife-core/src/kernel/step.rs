//! One generation of a whole tile: the loop in which a run spends its time.
//!
//! A *sweep* goes down two neighbouring planes, two lines at a time, and keeps the sums of the
//! last two lines in registers. The outermost cells have no true neighbours, so wrong values
//! creep inwards by one cell a generation. The ring is there to be eaten by them.

use super::circuit::{Circuit, Sum, Window};
use super::lookahead::Lookahead;
use super::shape::{LINE, Line, Mask, Shape};
use super::word::{Gates, Task, Word};

/// The generation before the one that a step starts from.
#[derive(Clone, Copy)]
pub(super) enum Earlier<'a> {
    /// The target holds it until it is overwritten.
    InTarget,
    In(&'a [Line]),
}

/// Computes `target` from `source`.
pub(super) struct Step<'a, C> {
    pub(super) circuit: C,
    pub(super) shape: Shape,
    pub(super) source: &'a [Line],
    pub(super) target: &'a mut [Line],
    /// Clears every cell outside this mask.
    pub(super) keep: Option<&'a Mask>,
    /// Counts the births inside this mask, in this generation and the one before together. No
    /// cell is born twice running, so one count serves both.
    pub(super) count: Option<(&'a Mask, Earlier<'a>)>,
    pub(super) lookahead: &'a mut Lookahead,
}

impl<C: Circuit> Task for Step<'_, C> {
    /// The births, or 0 if they are not counted.
    type Output = u64;

    #[inline(always)]
    fn run<W: Word>(self) -> u64 {
        match (self.keep.is_some(), self.count.is_some()) {
            (false, false) => self.sweeps::<W, false, false>(),
            (false, true) => self.sweeps::<W, false, true>(),
            (true, false) => self.sweeps::<W, true, false>(),
            (true, true) => self.sweeps::<W, true, true>(),
        }
    }
}

impl<C: Circuit> Step<'_, C> {
    #[inline(always)]
    fn sweeps<W: Word, const KEEP: bool, const COUNT: bool>(self) -> u64 {
        let Self { circuit, shape, source, target, keep, count, lookahead } = self;
        let (planes, rows) = (shape.planes(), shape.rows());
        assert!(source.len() == shape.lines() && target.len() == shape.lines());
        let (source, target) = (source.as_ptr().cast::<u8>(), target.as_mut_ptr().cast::<u8>());
        let earlier = match count {
            Some((_, Earlier::In(lines))) => lines[..shape.lines()].as_ptr().cast(),
            _ => target.cast_const(),
        };
        let mut births = Counter::<W>::new();
        for plane in (0..planes).step_by(2) {
            let first = shape.line(plane, 0) * LINE;
            let second = first + rows * LINE;
            let before = if plane == 0 { shape.line(planes - 1, 0) * LINE - 1 } else { first - rows * LINE };
            let after = if plane + 2 == planes { 1 } else { second + rows * LINE };
            for at in (0..LINE).step_by(W::BYTES) {
                lookahead.fetch::<W>(rows * W::BYTES / 256 + 1);
                let sweep = Sweep::<W, C, KEEP, COUNT> {
                    circuit,
                    columns: [before + at, first + at, second + at, after + at],
                    source,
                    earlier,
                    target,
                    keep: Stripe::of(keep, plane, at, rows),
                    count: Stripe::of(count.map(|(mask, _)| mask), plane, at, rows),
                };
                // SAFETY: each column starts at a line of some plane, so `rows` lines from it are
                // inside all three tiles. The column a byte early is not in the first plane, and
                // the one a byte late is not in the last. A shape's rows are even and at least 4.
                unsafe { sweep.run(rows, &mut births) };
            }
        }
        if COUNT { births.total() } else { 0 }
    }
}

/// The part of a [`Mask`] that one sweep needs.
#[derive(Clone, Copy)]
struct Stripe<'a, W> {
    planes: [W; 2],
    rows: &'a [u64],
}

impl<'a, W: Word> Stripe<'a, W> {
    #[inline(always)]
    fn of(mask: Option<&'a Mask>, plane: usize, at: usize, rows: usize) -> Self {
        let Some(mask) = mask else { return Self { planes: [W::zero(); 2], rows: &[] } };
        let planes = [W::load(&mask.planes[plane].0, at), W::load(&mask.planes[plane + 1].0, at)];
        Self { planes, rows: &mask.rows[..rows] }
    }

    #[inline(always)]
    fn apply(self, cells: W, side: usize, row: usize) -> W {
        cells & self.planes[side] & W::splat(self.rows[row])
    }
}

struct Sweep<'a, W, C, const KEEP: bool, const COUNT: bool> {
    circuit: C,
    /// The offsets of the first words of the two planes, between those of their neighbours.
    columns: [usize; 4],
    source: *const u8,
    earlier: *const u8,
    target: *mut u8,
    keep: Stripe<'a, W>,
    count: Stripe<'a, W>,
}

/// One line of a sweep's two planes.
#[derive(Clone, Copy)]
struct Summed<W> {
    cells: [W; 2],
    sums: [Sum<W>; 2],
}

impl<W: Word> Summed<W> {
    #[inline(always)]
    fn new([a, b, c, d]: [W; 4]) -> Self {
        Self { cells: [b, c], sums: Sum::overlapping(a, b, c, d) }
    }
}

/// # Safety
///
/// For every method: a word at each of `columns`, plus any number of lines below `rows`, must lie
/// inside each of the three tiles. `rows` must be even and at least 2, and `row` below it.
impl<W: Word, C: Circuit, const KEEP: bool, const COUNT: bool> Sweep<'_, W, C, KEEP, COUNT> {
    #[inline(always)]
    unsafe fn run(&self, rows: usize, births: &mut Counter<W>) {
        // SAFETY: every row here is below `rows`.
        unsafe {
            // Above the first line is the last one, a bit lower in each byte, and the reverse.
            let [a, b, c, d] = self.read(rows - 1);
            let mut above = Summed::new([a.shift_up(1), b.shift_up(1), c.shift_up(1), d.shift_up(1)]);
            let mut upper = Summed::new(self.read(0));
            let mut row = 0;
            while row + 2 < rows {
                let (lower, below) = (Summed::new(self.read(row + 1)), Summed::new(self.read(row + 2)));
                self.write(row, [above, upper, lower, below], births);
                (above, upper, row) = (lower, below, row + 2);
            }
            let [a, b, c, d] = self.read(0);
            let below = Summed::new([a.shift_down(1), b.shift_down(1), c.shift_down(1), d.shift_down(1)]);
            self.write(row, [above, upper, Summed::new(self.read(row + 1)), below], births);
        }
    }

    #[inline(always)]
    unsafe fn word(&self, tile: *const u8, column: usize, row: usize) -> W {
        // SAFETY: the caller's promise.
        unsafe { tile.add(self.columns[column] + row * LINE).cast::<W>().read_unaligned() }
    }

    #[inline(always)]
    unsafe fn read(&self, row: usize) -> [W; 4] {
        let tile = self.source;
        // SAFETY: the caller's promise.
        unsafe {
            [
                self.word(tile, 0, row),
                self.word(tile, 1, row),
                self.word(tile, 2, row),
                self.word(tile, 3, row),
            ]
        }
    }

    /// Finishes `row` and the one after, which are the middle two of `lines`.
    #[inline(always)]
    unsafe fn write(&self, row: usize, lines: [Summed<W>; 4], births: &mut Counter<W>) {
        let (left, right) = (window(&lines, 0), window(&lines, 1));
        let [next_left, next_right] = self.circuit.next(left, right);
        // SAFETY: the caller's promise.
        let born = unsafe {
            [
                self.finish(0, row, left.cells[0], next_left[0]),
                self.finish(0, row + 1, left.cells[1], next_left[1]),
                self.finish(1, row, right.cells[0], next_right[0]),
                self.finish(1, row + 1, right.cells[1], next_right[1]),
            ]
        };
        if COUNT {
            births.add(born);
        }
    }

    /// Stores one word, and returns the cells born in it in this generation or the last.
    #[inline(always)]
    unsafe fn finish(&self, side: usize, row: usize, now: W, next: W) -> W {
        // SAFETY: the caller's promise. `earlier` may be the target, so it is read first.
        unsafe {
            let mut born = W::zero();
            if COUNT {
                let earlier = self.word(self.earlier, 1 + side, row);
                born = self.count.apply(born_in_two(earlier, now, next), side, row);
            }
            let kept = if KEEP { self.keep.apply(next, side, row) } else { next };
            self.target.add(self.columns[1 + side] + row * LINE).cast::<W>().write_unaligned(kept);
            born
        }
    }
}

#[inline(always)]
fn window<W: Word>([a, b, c, d]: &[Summed<W>; 4], side: usize) -> Window<W> {
    Window {
        sums: [a.sums[side], b.sums[side], c.sums[side], d.sums[side]],
        cells: [b.cells[side], c.cells[side]],
    }
}

#[inline(always)]
fn born_in_two<G: Gates>(earlier: G, now: G, next: G) -> G {
    if G::TERNARY { G::table::<0x2E>(earlier, now, next) } else { now.and_not(earlier) | next.and_not(now) }
}

/// Counts set bits. Where that takes many instructions, adders first fold four words into one.
struct Counter<W> {
    ones: W,
    twos: W,
    lanes: W,
}

impl<W: Word> Counter<W> {
    #[inline(always)]
    fn new() -> Self {
        Self { ones: W::zero(), twos: W::zero(), lanes: W::zero() }
    }

    #[inline(always)]
    fn add(&mut self, [a, b, c, d]: [W; 4]) {
        if W::COUNTS_ONES {
            self.lanes =
                self.lanes.add(a.count_ones().add(b.count_ones()).add(c.count_ones().add(d.count_ones())));
            return;
        }
        let first = Sum::of(self.ones, a, b);
        let second = Sum::of(first.ones, c, d);
        let carries = Sum::of(self.twos, first.twos, second.twos);
        *self =
            Self { ones: second.ones, twos: carries.ones, lanes: self.lanes.add(carries.twos.count_ones()) };
    }

    #[inline(always)]
    fn total(self) -> u64 {
        if W::COUNTS_ONES {
            return self.lanes.sum();
        }
        self.lanes.shift_up(2).add(self.twos.count_ones().shift_up(1)).add(self.ones.count_ones()).sum()
    }
}
