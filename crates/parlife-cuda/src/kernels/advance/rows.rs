//! What both kernels do to the rows in their registers.

use std::array;

use parlife_model::circuit::{Circuit, Window};
use parlife_simd::Gates;

use crate::kernels::quad::Quad;
use crate::ptx::{Code, Flag, Word};

/// What a circuit makes of each word of a quad, with the cells to its left and right.
pub(super) type Reduced<'a, C> = [<C as Circuit>::Row<Word<'a>>; 4];

/// A word's neighbours are the quad's other words, but for two that take a shuffle and a shift each.
pub(super) fn reduce<C: Circuit>(circuit: C, [a, b, c, d]: Quad<'_>) -> Reduced<'_, C> {
    let left = d.in_previous_lane().funnel(d, 31);
    let right = a.funnel(a.in_later_lane(1), 1);
    if C::ROW_IS_A_COUNT {
        // The order of the operands sways the assembler's choice of registers. This one takes
        // fewer instructions than the plain one.
        return [
            circuit.row(left, b, a),
            circuit.row(a, c, b),
            circuit.row(b, d, c),
            circuit.row(right, c, d),
        ];
    }
    [
        circuit.row(left, a, b),
        circuit.row(a, b, c),
        circuit.row(b, c, d),
        circuit.row(c, d, right),
    ]
}

/// Advances `rows`, which are the middle two of the four that were reduced.
pub(super) fn next_rows<'a, C: Circuit>(
    circuit: C,
    reduced: [Reduced<'a, C>; 4],
    rows: [Quad<'a>; 2],
) -> [Quad<'a>; 2] {
    let words: [_; 4] = array::from_fn(|j| {
        circuit.next(Window {
            rows: reduced.map(|row| row[j]),
            cells: rows.map(|row| row[j]),
        })
    });
    [0, 1].map(|row| words.map(|cells| cells[row]))
}

/// What is left of a row inside some columns: nothing, unless the row itself is inside.
pub(super) fn clipped<'a>(
    code: &'a Code,
    row: Quad<'a>,
    columns: Quad<'a>,
    inside: Flag<'a>,
) -> Quad<'a> {
    let inside = code.constant::<32>(u64::MAX).only_if(inside);
    array::from_fn(|j| Word::table::<0x80>(row[j], columns[j], inside))
}

/// Overwrites a quad's registers.
pub(super) fn set<'a>(registers: Quad<'a>, row: Quad<'a>) {
    for (register, word) in registers.into_iter().zip(row) {
        register.set(word);
    }
}
