//! A small square of cells as plain rows, for looking closely at one object.

use bytemuck::{cast_slice, cast_slice_mut};
use parlife_model::circuit::{Circuit, Sum, Window};
use parlife_model::{Rect, low_bits};
use parlife_simd::{Task, Word};

/// Bit `x` of word `y` is a cell. All cells beyond the square count as dead.
#[derive(Clone)]
pub(crate) struct Plot(pub(crate) [u64; Self::SIDE as usize]);

impl Plot {
    pub(crate) const SIDE: u64 = 64;
    pub(crate) const EMPTY: Self = Self([0; Self::SIDE as usize]);
    pub(crate) const WHOLE: Rect = Rect {
        x: 0,
        y: 0,
        width: Self::SIDE,
        height: Self::SIDE,
    };

    /// The rows of `part`, with its first column in the lowest bit.
    #[inline]
    pub(crate) fn rows(&self, part: Rect) -> impl Iterator<Item = u64> {
        let rows = &self.0[part.y as usize..][..part.height as usize];
        rows.iter()
            .map(move |row| row >> part.x & low_bits(part.width))
    }

    /// The smallest rectangle around the live cells in `part`, if there are any.
    pub(crate) fn bounds(&self, part: Rect) -> Option<Rect> {
        let (mut columns, mut rows) = (0, 0);
        for (y, row) in self.rows(part).enumerate() {
            (columns, rows) = (columns | row, rows | u64::from(row != 0) << y);
        }
        let extent = |bits: u64| {
            (
                bits.trailing_zeros(),
                bits.ilog2() + 1 - bits.trailing_zeros(),
            )
        };
        let ((x, width), (y, height)) = (columns != 0).then(|| (extent(columns), extent(rows)))?;
        let [x, y, width, height] = [x, y, width, height].map(u64::from);
        Some(Rect {
            x: part.x + x,
            y: part.y + y,
            width,
            height,
        })
    }
}

/// Advances a plot by one generation.
pub(super) struct StepPlot<'a, C>(pub(super) C, pub(super) &'a mut Plot);

impl<C: Circuit> Task for StepPlot<'_, C> {
    type Output = ();

    #[inline(always)]
    fn run<W: Word>(self) {
        const ROW: usize = size_of::<u64>();

        let Self(circuit, Plot(rows)) = self;
        let mut padded = [0u64; Plot::SIDE as usize + 2];
        padded[1..=rows.len()].copy_from_slice(rows);
        let (source, target) = (cast_slice(&padded), cast_slice_mut::<_, u8>(rows));
        for at in (0..target.len()).step_by(W::BYTES) {
            // A rule looks the same turned on its side, so the circuit is given columns for rows.
            let cells = W::load(source, at + ROW);
            let own = Sum::of(W::load(source, at), W::load(source, at + 2 * ROW), cells);
            let left = Sum {
                ones: own.ones.shift_up(1),
                twos: own.twos.shift_up(1),
            };
            let right = Sum {
                ones: own.ones.shift_down(1),
                twos: own.twos.shift_down(1),
            };
            let [next, _] = circuit.next(Window {
                sums: [left, own, right, right],
                cells: [cells; 2],
            });
            next.store(target, at);
        }
    }
}
