//! The kernels that advance a frame by several generations, and what they share.
//!
//! Both keep cells in registers from one generation to the next, and compute some twice so that no
//! block of threads waits for another. [`strips`] wastes least on a large frame, but needs a long
//! run of rows for each thread. [`tiles`] fills the card with far fewer cells, in far fewer launches.

mod lane;
mod layout;
mod place;
pub(crate) mod strips;
pub(crate) mod tiles;
mod tiling;

use std::array;

use parlife_model::circuit::{Circuit, Window};
use parlife_model::{Rect, Result, Rule};
use parlife_simd::Gates;

pub(crate) use self::layout::{Layout, Shape};
pub(crate) use self::tiling::{HEIGHTS, Tiling};
use super::quad::Quad;
use crate::frame::Frame;
use crate::ptx::{Code, Flag, Long, Reduction, Word};

/// The 64-bit counters that a launch adds to: births, population and activity.
pub(crate) const COUNTERS: usize = 3;

/// What all the launches of a run have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Job {
    pub(crate) rule: Rule,
    pub(crate) dead_border: bool,
    pub(crate) counts_births: bool,
}

/// A launch. Cells beyond the frame start dead, so those near its sides may go stale.
pub(crate) struct Step<'a> {
    pub(crate) job: Job,
    pub(crate) from: &'a Frame,
    /// Another frame for the same area, all of which is overwritten.
    pub(crate) to: &'a Frame,
    /// The part of the frame where cells can live.
    pub(crate) habitat: Rect,
    /// The part of the habitat whose cells are counted.
    pub(crate) counted: Rect,
    /// The address of the [`COUNTERS`].
    pub(crate) counters: u64,
}

impl Step<'_> {
    pub(crate) fn launch(&self, shape: Shape) -> Result<()> {
        match shape {
            Shape::Strips { depth } => strips::launch(self, depth, false),
            Shape::Census => strips::launch(self, 1, true),
            Shape::Tiles(tiling) => tiles::launch(self, tiling),
        }
    }

    /// The addresses of the two frames and the counters, a kernel's own arguments, and then the
    /// left, right, top and bottom of the habitat and of the counted part.
    fn arguments(&self, own: &[u64]) -> Vec<u64> {
        let area = self.from.area;
        let [from, to] = [self.from, self.to].map(|frame| frame.address(area.x, area.y));
        let sides = |part: Rect| {
            [
                part.x - area.x,
                part.right() - area.x,
                part.y - area.y,
                part.bottom() - area.y,
            ]
        };
        [
            &[from, to, self.counters][..],
            own,
            &sides(self.habitat),
            &sides(self.counted),
        ]
        .concat()
    }
}

/// What a circuit makes of each word of a quad, with the cells to its left and right.
type Reduced<'a, C> = [<C as Circuit>::Row<Word<'a>>; 4];

/// A word's neighbours are the quad's other words, but for two that take a shuffle and a shift each.
fn reduce<C: Circuit>(circuit: C, [a, b, c, d]: Quad<'_>) -> Reduced<'_, C> {
    let left = d.in_previous_lane().funnel(d, 31);
    let right = a.funnel(a.in_later_lane(1), 1);
    [
        circuit.row(left, a, b),
        circuit.row(a, b, c),
        circuit.row(b, c, d),
        circuit.row(c, d, right),
    ]
}

/// Advances `rows`, which are the middle two of the four that were reduced.
fn next_rows<'a, C: Circuit>(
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
fn clipped<'a>(code: &'a Code, row: Quad<'a>, columns: Quad<'a>, inside: Flag<'a>) -> Quad<'a> {
    let inside = code.constant::<32>(u64::MAX).only_if(inside);
    array::from_fn(|j| Word::table::<0x80>(row[j], columns[j], inside))
}

fn set<'a>(registers: Quad<'a>, row: Quad<'a>) {
    registers
        .into_iter()
        .zip(row)
        .for_each(|(register, word)| register.set(word));
}

/// Adds each thread's total to one of the [`COUNTERS`].
fn report<'a>(counters: Long<'a>, index: u64, total: Word<'a>) {
    (counters + 8 * index).reduce(Reduction::Sum, total.widen());
}
