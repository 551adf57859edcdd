//! A small square of cells as plain rows, for looking closely at one object.

use bytemuck::{cast_slice, cast_slice_mut};
use parlife_model::circuit::{Circuit, StepTask, Window};
use parlife_model::{Rect, low_bits};
use parlife_simd::Word;

use crate::kernel::Kernel;
use crate::tiles::map::TileMap;

/// Bit `x` of word `y` is a cell. All cells beyond the square count as dead.
pub(super) struct Bitboard(pub(super) [u64; Self::SIDE as usize]);

impl Bitboard {
    pub(super) const SIDE: u64 = 64;
    pub(super) const EMPTY: Self = Self([0; Self::SIDE as usize]);
    pub(super) const AREA: Rect = Rect {
        x: 0,
        y: 0,
        width: Self::SIDE,
        height: Self::SIDE,
    };

    /// The square with its top-left corner at `x`, `y`, holding the tiles' cells in `part` of it.
    /// It may be `None` if all of those are dead, and is for most empty space.
    #[inline(always)]
    pub(super) fn from_tiles(map: &TileMap, x: u64, y: u64, part: Rect) -> Option<Self> {
        let area = Rect {
            x: x + part.x,
            y: y + part.y,
            ..part
        };
        let mut bitboard = None;
        for position in map.tiling.positions(area) {
            if let Some(slot) = map.find(position)
                && let Some(shared) = map.tiling.area(position).intersection(area)
            {
                map.scan_tile(slot, shared, |row| {
                    let cells = row.word_at(area.x) & low_bits(part.width);
                    let Self(rows) = bitboard.get_or_insert(Self::EMPTY);
                    rows[(row.y - y) as usize] |= cells << part.x;
                    true
                });
            }
        }
        bitboard
    }

    /// The rows of `part`, with its first column in the lowest bit.
    #[inline]
    pub(super) fn rows(&self, part: Rect) -> impl Iterator<Item = u64> {
        let rows = &self.0[part.y as usize..][..part.height as usize];
        let columns = low_bits(part.width);
        rows.iter().map(move |row| (row >> part.x) & columns)
    }

    /// The smallest rectangle around the live cells in `part`, if there are any.
    pub(super) fn bounds(&self, part: Rect) -> Option<Rect> {
        let mut live_columns = 0;
        let mut live_rows = 0;
        for (y, row) in self.rows(part).enumerate() {
            live_columns |= row;
            live_rows |= u64::from(row != 0) << y;
        }
        if live_columns == 0 {
            return None;
        }
        let first = |bits: u64| u64::from(bits.trailing_zeros());
        let length = |bits: u64| u64::from(bits.ilog2() + 1) - first(bits);
        Some(Rect {
            x: part.x + first(live_columns),
            y: part.y + first(live_rows),
            width: length(live_columns),
            height: length(live_rows),
        })
    }

    /// Advances by one generation.
    pub(super) fn step(&mut self, kernel: &Kernel) {
        kernel.rule.run_on(kernel.isa, Step(self));
    }
}

struct Step<'a>(&'a mut Bitboard);

impl StepTask for Step<'_> {
    type Output = ();

    /// Each lane of a word is a row.
    #[inline(always)]
    fn run<W: Word, C: Circuit>(self, circuit: C) {
        const ROW: usize = size_of::<u64>();

        let Self(Bitboard(rows)) = self;
        let mut padded = [0u64; Bitboard::SIDE as usize + 2];
        padded[1..=rows.len()].copy_from_slice(rows);
        let source = cast_slice(&padded);
        let target: &mut [u8] = cast_slice_mut(rows);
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
