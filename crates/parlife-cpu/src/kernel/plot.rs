//! A small square of cells as plain rows, for looking closely at one object.

use bytemuck::{cast_slice, cast_slice_mut};
use parlife_model::circuit::{Circuit, StepTask, Window};
use parlife_model::{Rect, low_bits};
use parlife_simd::Word;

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
pub(super) struct StepPlot<'a>(pub(super) &'a mut Plot);

impl StepTask for StepPlot<'_> {
    type Output = ();

    #[inline(always)]
    fn run<W: Word, C: Circuit>(self, circuit: C) {
        const ROW: usize = size_of::<u64>();

        let Self(Plot(rows)) = self;
        let mut padded = [0u64; Plot::SIDE as usize + 2];
        padded[1..=rows.len()].copy_from_slice(rows);
        let (source, target) = (cast_slice(&padded), cast_slice_mut::<_, u8>(rows));
        for at in (0..target.len()).step_by(W::BYTES) {
            let cells = W::load(source, at + ROW);
            let above = reduce(circuit, W::load(source, at));
            let below = reduce(circuit, W::load(source, at + 2 * ROW));
            // The window's lower cell is not used, so its gates are left out.
            let [next, _] = circuit.next(Window {
                rows: [above, reduce(circuit, cells), below, below],
                cells: [cells; 2],
            });
            next.store(target, at);
        }
    }
}

#[inline(always)]
fn reduce<W: Word, C: Circuit>(circuit: C, rows: W) -> C::Row<W> {
    circuit.row(rows.shift_up(1), rows, rows.shift_down(1))
}
