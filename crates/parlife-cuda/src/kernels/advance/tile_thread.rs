//! A thread's part of its tile: which cells it holds, and which of those it stores.

use std::iter;

use parlife_model::Rect;

use super::lane::Lane;
use super::tile_shape::TileShape;
use crate::frame::{QUAD, QUAD_BYTES};
use crate::kernels::quad::{Quad, columns};
use crate::ptx::{Code, Flag, Long, Word};

/// Some of a thread's rows, at a bit each.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a>(pub(super) Word<'a>);

impl<'a> Rows<'a> {
    pub(super) fn has(self, row: usize) -> Flag<'a> {
        (self.0 & 1u64 << row).differs(0)
    }

    fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    fn only_if(self, flag: Flag<'a>) -> Self {
        Self(self.0.only_if(flag))
    }
}

/// A thread's part of a rectangle.
#[derive(Clone, Copy)]
pub(super) struct Mask<'a> {
    pub(super) columns: Quad<'a>,
    pub(super) rows: Rows<'a>,
}

/// A thread holds a stack of quads. The threads of a tile lie in reading order.
pub(super) struct TileThread<'a> {
    code: &'a Code,
    /// The rows in the stack.
    height: usize,
    pub(super) lane: Lane<'a>,
    pub(super) depth: Word<'a>,
    /// Its quads' place in a row of the frame. It has wrapped round if they are before the first.
    column: Word<'a>,
    /// Its first row in the frame, plus the depth.
    top: Word<'a>,
    /// The first row that the tile stores, and the one after the last.
    stored: [Word<'a>; 2],
    /// The quads in a row of the frame, and its rows.
    frame_quads: Word<'a>,
    frame_rows: Word<'a>,
}

impl<'a> TileThread<'a> {
    /// The arguments for [`TileThread::new`].
    pub(super) fn arguments(shape: TileShape, area: Rect) -> [u64; 6] {
        let TileShape { lanes, depth, .. } = shape;
        [
            area.width / QUAD,
            area.height,
            lanes.ilog2().into(),
            shape.across(area),
            shape.stored_rows(),
            depth,
        ]
    }

    pub(super) fn new(
        code: &'a Code,
        arguments: [Long<'a>; 6],
        rows: u64,
        thread: Word<'a>,
    ) -> Self {
        let [quads, height, log_lanes, across, stored_rows, depth] = arguments.map(Long::low);
        let lanes = code.constant::<32>(1) << log_lanes;
        let lane = thread & (lanes - 1);
        let tile_row = code.thread_block() / across;
        let column = (code.thread_block() - tile_row * across) * (lanes - 1) + lane - 1;
        let stored = [tile_row * stored_rows, (tile_row + 1) * stored_rows];
        let top = stored[0] + (thread >> log_lanes) * rows;
        let lane = Lane {
            index: lane,
            count: lanes,
        };
        Self {
            code,
            height: rows as usize,
            lane,
            depth,
            column,
            top,
            stored,
            frame_quads: quads,
            frame_rows: height,
        }
    }

    /// Its part of a range of the frame's rows.
    fn rows(&self, range: [Word<'a>; 2]) -> Rows<'a> {
        let from = |y: Word<'a>| {
            self.code.constant::<32>(u64::MAX) << (y + self.depth).saturating_sub(self.top)
        };
        Rows(from(range[0]) & !from(range[1]))
    }

    fn in_frame(&self) -> Rows<'a> {
        self.rows([self.code.constant(0), self.frame_rows])
            .only_if(self.column.below(self.frame_quads))
    }

    /// Its part of a rectangle of the frame, given by its left, right, top and bottom.
    pub(super) fn mask(&self, [left, right, top, bottom]: [Long<'a>; 4]) -> Mask<'a> {
        let columns = columns(self.code, self.column.widen() * QUAD, [left, right]);
        Mask {
            columns,
            rows: self.rows([top.low(), bottom.low()]),
        }
    }

    /// The part of a mask that is inside the halo.
    pub(super) fn own(&self, mask: Mask<'a>) -> Mask<'a> {
        let owned = self.lane.owned_bits(self.code);
        Mask {
            columns: mask.columns.map(|bits| bits & owned),
            rows: mask.rows.and(self.rows(self.stored)),
        }
    }

    /// Where each of its rows is in a frame.
    fn addresses(&self, frame: Long<'a>) -> impl Iterator<Item = Long<'a>> {
        let pitch = self.frame_quads * QUAD_BYTES;
        let down = self.top.widening_mul(pitch) - self.depth.widening_mul(pitch);
        let first = frame + self.column.widen() * QUAD_BYTES + down;
        // Each comes from the last. An offset for each row would be kept in registers from load to store.
        iter::successors(Some(first), move |&address| Some(address + pitch.widen()))
            .take(self.height)
    }

    /// Its rows of a frame. Those outside the frame are dead.
    pub(super) fn load(&self, frame: Long<'a>) -> Vec<Quad<'a>> {
        let in_frame = self.in_frame();
        self.addresses(frame)
            .enumerate()
            .map(move |(row, address)| address.load(in_frame.has(row)))
            .collect()
    }

    /// Stores what is inside the halo.
    pub(super) fn store(&self, frame: Long<'a>, cells: &[Quad<'a>]) {
        let rows = self.in_frame().and(self.rows(self.stored));
        for (row, (&quad, address)) in cells.iter().zip(self.addresses(frame)).enumerate() {
            self.lane
                .store(address, quad, |lanes| rows.only_if(lanes).has(row));
        }
    }
}
