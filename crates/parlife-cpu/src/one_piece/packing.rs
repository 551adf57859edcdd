//! The masks and constants that go with a [`Layout`].

use parlife_model::low_bits;
use parlife_simd::{Line, Word};

use super::bands::{Bands, in_each_lane};
use super::layout::Layout;

/// One generation of a packed grid. Each band has the rows above and below it, and every other bit
/// that is no cell is clear. So equal cells make equal states.
pub(super) type State = Box<[Line]>;

/// A layout, made ready for the loops.
pub(super) struct Packing {
    pub(super) layout: Layout,
    pub(super) columns: Columns,
    pub(super) bands: Bands<Line>,
    /// The bits that are cells in the planes up to that of the last column.
    cells_up_to_last: Line,
    /// The same in the planes after it, which have a column less.
    cells_after_last: Line,
}

/// How columns are dealt to planes.
#[derive(Clone, Copy)]
pub(super) struct Columns {
    pub(super) planes: usize,
    /// The plane of the last column.
    pub(super) last_plane: usize,
    /// The bit of the last column, in a broad layout.
    pub(super) last_bit: usize,
    pub(super) kind: Kind,
    pub(super) wraps: bool,
}

/// The layouts that have loops of their own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A broad torus in which every bit of every row's words is a cell, so that no band is short.
    FullTorus,
    Broad,
    Slim,
}

impl Kind {
    fn of(layout: Layout) -> Self {
        let Layout { columns, rows, .. } = layout;
        let is_full = columns.count.is_multiple_of(64) && rows.count.is_multiple_of(layout.lanes);
        if layout.slim {
            Self::Slim
        } else if is_full && columns.wraps && rows.wraps {
            Self::FullTorus
        } else {
            Self::Broad
        }
    }
}

impl Packing {
    pub(super) fn new(layout: Layout) -> Self {
        let planes = layout.planes();
        let last_column = layout.columns.count - 1;
        let last_bit = last_column / planes;
        let cells = |bits| in_each_lane(layout, |_| low_bits(if layout.slim { 64 } else { bits }));
        Self {
            layout,
            columns: Columns {
                planes: planes as usize,
                last_plane: (last_column % planes) as usize,
                last_bit: last_bit as usize,
                kind: Kind::of(layout),
                wraps: layout.columns.wraps,
            },
            bands: Bands::new(layout),
            cells_up_to_last: cells(last_bit + 1),
            cells_after_last: cells(last_bit),
        }
    }

    /// The bits of a plane's words that are cells.
    #[inline(always)]
    pub(super) fn cells<W: Word>(&self, plane: usize) -> W {
        let cells = if plane <= self.columns.last_plane {
            &self.cells_up_to_last
        } else {
            &self.cells_after_last
        };
        cells.load(0)
    }

    /// A state with no live cell.
    pub(super) fn empty_state(&self) -> State {
        self.empty_planes(self.columns.planes)
    }

    pub(super) fn empty_planes(&self, planes: usize) -> State {
        Line::clear_lines(self.layout.bytes(planes as u64) as usize / Line::BYTES)
    }
}
