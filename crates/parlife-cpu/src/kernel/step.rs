//! One generation of a whole tile: the loop in which a run spends its time.
//!
//! A *sweep* goes down one plane, a word wide, and keeps what the circuit made of the last two lines
//! in registers. The outermost cells have no true neighbours, so wrong values creep inwards by one
//! cell a generation. The halo is there to be eaten by them.

use parlife_model::circuit::{Circuit, Window};
use parlife_simd::{Gates, Line, Word};

use super::counter::{Counter, Pending};
use super::mask::Mask;
use super::prefetch::Prefetcher;
use super::shape::Shape;

/// Computes `target` from `source`.
pub(super) struct Step<'a> {
    pub(super) shape: Shape,
    pub(super) source: &'a [Line],
    pub(super) target: &'a mut [Line],
    /// Clears every cell outside this mask.
    pub(super) keep: Option<&'a Mask>,
    pub(super) births: Option<Births<'a>>,
    pub(super) pending: &'a mut Pending,
    pub(super) prefetcher: &'a mut Prefetcher,
}

/// The births to count: those inside `mask`, from `earlier` to the source and from there to the target.
#[derive(Clone, Copy)]
pub(super) struct Births<'a> {
    pub(super) mask: &'a Mask,
    pub(super) earlier: Earlier<'a>,
}

/// Where an earlier generation is.
#[derive(Clone, Copy)]
pub(super) enum Earlier<'a> {
    /// The target holds it until it is overwritten.
    InTarget,
    /// Another buffer holds it.
    In(&'a [Line]),
}

impl Step<'_> {
    /// Gives the births, or 0 if they are not counted.
    #[inline(always)]
    pub(super) fn run<W: Word, C: Circuit>(self, circuit: C) -> u32 {
        match (self.keep.is_some(), self.births.is_some()) {
            (false, false) => self.sweep_all::<W, C, false, false>(circuit),
            (false, true) => self.sweep_all::<W, C, false, true>(circuit),
            (true, false) => self.sweep_all::<W, C, true, false>(circuit),
            (true, true) => self.sweep_all::<W, C, true, true>(circuit),
        }
    }

    #[inline(always)]
    fn sweep_all<W: Word, C: Circuit, const KEEP: bool, const COUNT: bool>(
        self,
        circuit: C,
    ) -> u32 {
        let shape = self.shape;
        let lines = shape.plane_lines();
        assert!(self.source.len() == shape.lines() && self.target.len() == shape.lines());
        let source = self.source.as_ptr().cast::<u8>();
        let target = self.target.as_mut_ptr().cast::<u8>();
        let earlier = match self.births.map(|births| births.earlier) {
            Some(Earlier::In(buffer)) => buffer[..shape.lines()].as_ptr().cast(),
            _ => target.cast_const(),
        };
        let count_mask = self.births.map(|births| births.mask);

        let mut births = W::zero();
        for plane in 0..shape.planes() {
            let [left, centre, right] = starts_around(shape, plane);
            self.prefetcher.fetch::<W>(lines / 8 + 1);
            for at in Line::offsets::<W>() {
                let counted = SweepMask::of(count_mask, plane, at, lines);
                let mut sweep = Sweep::<W, C, KEEP, COUNT> {
                    circuit,
                    left: left + at,
                    centre: centre + at,
                    right: right + at,
                    source,
                    earlier,
                    target,
                    keep: SweepMask::of(self.keep, plane, at, lines),
                    counted_rows: counted.rows,
                    births: Counter::new(self.pending, lines, counted.columns),
                };
                // SAFETY: each offset is in the first line of a plane, so `lines` lines from it are
                // inside all three buffers. The one that is a byte early is not in the first plane,
                // and the one that is a byte late is not in the last. A plane's lines are even.
                unsafe { sweep.run(lines) };
                if COUNT {
                    births = births.add(sweep.births.total());
                }
            }
        }
        births.sum() as u32
    }
}

/// The offsets in bytes of the cells to the left of a plane's, of its own, and of those to the right.
#[inline(always)]
fn starts_around(shape: Shape, plane: usize) -> [usize; 3] {
    let start = |plane| shape.index(plane, 0) * Line::BYTES;
    let last = shape.planes() - 1;
    let left = if plane == 0 {
        start(last) - 1
    } else {
        start(plane - 1)
    };
    let right = if plane == last {
        start(0) + 1
    } else {
        start(plane + 1)
    };
    [left, start(plane), right]
}

/// The part of a [`Mask`] that one sweep needs.
#[derive(Clone, Copy)]
struct SweepMask<'a, W> {
    columns: W,
    rows: &'a [u64],
}

impl<'a, W: Word> SweepMask<'a, W> {
    #[inline(always)]
    fn of(mask: Option<&'a Mask>, plane: usize, at: usize, lines: usize) -> Self {
        match mask {
            Some(mask) => Self {
                columns: mask.columns[plane].load(at),
                rows: &mask.rows[..lines],
            },
            None => Self {
                columns: W::zero(),
                rows: &[],
            },
        }
    }
}

/// A word that a sweep has read, and what the circuit made of it and the two beside it.
#[derive(Clone, Copy)]
struct Reduced<W: Word, C: Circuit> {
    cells: W,
    row: C::Row<W>,
}

/// `KEEP` and `COUNT` say whether it uses `keep` and `births`.
struct Sweep<'a, W, C, const KEEP: bool, const COUNT: bool> {
    circuit: C,
    // The offsets in bytes of its words in the first line.
    left: usize,
    centre: usize,
    right: usize,
    source: *const u8,
    earlier: *const u8,
    target: *mut u8,
    keep: SweepMask<'a, W>,
    counted_rows: &'a [u64],
    births: Counter<'a, W>,
}

/// # Safety
///
/// For every method: a word at each of the three offsets, plus any number of lines below `lines`,
/// must lie inside each of the three buffers, and the masks and counter in use must be for that many
/// lines. `lines` must be even and at least 2, and each line that a method touches must be below it.
impl<W: Word, C: Circuit, const KEEP: bool, const COUNT: bool> Sweep<'_, W, C, KEEP, COUNT> {
    #[inline(always)]
    unsafe fn run(&mut self, lines: usize) {
        // SAFETY: every line here is below `lines`.
        unsafe {
            // The rows above those of the first line are in the last, a bit lower in each byte.
            let [left, centre, right] = self.read(lines - 1);
            let above = [left.shift_up(1), centre.shift_up(1), right.shift_up(1)];
            let mut known = [self.reduce(above), self.reduce(self.read(0))];
            let mut line = 0;
            // Two pairs at once, so that `known` trades registers instead of being copied.
            while line + 4 < lines {
                known = self.write_pair(line, known, self.read(line + 2));
                known = self.write_pair(line + 2, known, self.read(line + 4));
                line += 4;
            }
            if line + 2 < lines {
                known = self.write_pair(line, known, self.read(line + 2));
            }
            // The rows below those of the last line are in the first, a bit higher.
            let [left, centre, right] = self.read(0);
            let below = [
                left.shift_down(1),
                centre.shift_down(1),
                right.shift_down(1),
            ];
            self.write_pair(lines - 2, known, below);
        }
    }

    #[inline(always)]
    fn reduce(&self, [left, centre, right]: [W; 3]) -> Reduced<W, C> {
        Reduced {
            cells: centre,
            row: self.circuit.row(left, centre, right),
        }
    }

    #[inline(always)]
    unsafe fn word(buffer: *const u8, offset: usize, line: usize) -> W {
        // SAFETY: the caller's promise.
        unsafe {
            let address = buffer.add(offset + line * Line::BYTES);
            address.cast::<W>().read_unaligned()
        }
    }

    #[inline(always)]
    unsafe fn read(&self, line: usize) -> [W; 3] {
        // SAFETY: the caller's promise.
        unsafe {
            [
                Self::word(self.source, self.left, line),
                Self::word(self.source, self.centre, line),
                Self::word(self.source, self.right, line),
            ]
        }
    }

    /// Writes `line` and the next, given the line before and `line`. Returns the same for the next pair.
    #[inline(always)]
    unsafe fn write_pair(
        &mut self,
        line: usize,
        [a, b]: [Reduced<W, C>; 2],
        below: [W; 3],
    ) -> [Reduced<W, C>; 2] {
        // SAFETY: the caller's promise.
        unsafe {
            let c = self.reduce(self.read(line + 1));
            let d = self.reduce(below);
            let [upper, lower] = self.circuit.next(Window {
                rows: [a.row, b.row, c.row, d.row],
                cells: [b.cells, c.cells],
            });
            self.write(line, b.cells, upper);
            self.write(line + 1, c.cells, lower);
            [c, d]
        }
    }

    #[inline(always)]
    unsafe fn write(&mut self, line: usize, now: W, mut next: W) {
        // SAFETY: the caller's promise. `earlier` may be the target, so it is read first.
        unsafe {
            if COUNT {
                let earlier = Self::word(self.earlier, self.centre, line);
                let rows = W::splat(*self.counted_rows.get_unchecked(line));
                self.births.add(line, born(earlier, now, next) & rows);
            }
            if KEEP {
                let rows = W::splat(*self.keep.rows.get_unchecked(line));
                next = next & self.keep.columns & rows;
            }
            let address = self.target.add(self.centre + line * Line::BYTES);
            address.cast::<W>().write_unaligned(next);
        }
    }
}

/// The cells that are born in either of two generations. None can be born in both.
#[inline(always)]
fn born<G: Gates>(earlier: G, now: G, next: G) -> G {
    if G::TERNARY {
        G::table::<0x2E>(earlier, now, next)
    } else {
        now.and_not(earlier) | next.and_not(now)
    }
}
