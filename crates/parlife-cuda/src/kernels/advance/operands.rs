//! What a launch of either kernel reads, writes and counts.

use parlife_model::Rect;

use crate::frame::Frame;
use crate::ptx::{Long, Reduction, Word};

/// The number of 64-bit counters that a launch adds to.
pub(crate) const COUNTERS: usize = 3;

/// The counters, in their order in memory.
#[derive(Clone, Copy)]
pub(super) enum Counted {
    Births,
    Population,
    Activity,
}

/// What a launch works on. Cells beyond the frame start dead, so those near its sides may go stale.
pub(crate) struct Operands<'a> {
    pub(crate) from: &'a Frame,
    /// Another frame for the same area, all of which is overwritten.
    pub(crate) to: &'a Frame,
    /// The part of the frame where cells can live: all but what lies beyond a dead border.
    pub(crate) habitat: Rect,
    /// The part of the habitat whose cells are counted.
    pub(crate) counted: Rect,
    /// The address of the [`COUNTERS`].
    pub(crate) counters: u64,
}

impl Operands<'_> {
    /// The addresses of the two frames and the counters, a kernel's `own` arguments, and then the
    /// sides of the habitat and of the counted part.
    pub(super) fn arguments(&self, own: &[u64]) -> Vec<u64> {
        let Rect { x, y, .. } = self.from.area;
        let addresses = [
            self.from.address(x, y),
            self.to.address(x, y),
            self.counters,
        ];
        let habitat = self.sides(self.habitat);
        let counted = self.sides(self.counted);
        [&addresses, own, &habitat, &counted].concat()
    }

    /// The left, right, top and bottom of a part of the frame, counted from the frame's corner.
    fn sides(&self, part: Rect) -> [u64; 4] {
        let Rect { x, y, .. } = self.from.area;
        [part.x - x, part.right() - x, part.y - y, part.bottom() - y]
    }
}

/// Adds each thread's total to one of the counters.
pub(super) fn report<'a>(counters: Long<'a>, counted: Counted, total: Word<'a>) {
    let counter = counters + 8 * counted as u64;
    counter.reduce(Reduction::Sum, total.widen());
}
