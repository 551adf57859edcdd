//! How a block is cut into tiles.
//!
//! Coordinates here are *local*: they start at the top-left corner of the block's halo, so the
//! block itself starts at ([`HALO`], [`HALO`]). The halo is made of *ghost* tiles, in the first
//! and last column and row of tiles. They hold other blocks' cells and are never advanced.

use std::ops::{Range, RangeInclusive};

use parlife_model::{Axis, Edges, Grid, Rect};

use crate::kernel::{Direction, HALO, Region, Shape, Size};

/// The size of tile to aim for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scale {
    /// Small tiles, which skip more empty and settled space.
    Small,
    /// Large tiles, which spend less time and memory on their rings.
    Large,
}

impl Scale {
    /// The most lines in a tile. Dense speed is flat from 250 to 500 lines, and memory favours more.
    /// These hold 512 rows, so sides that are powers of two fill them well.
    fn lines(self) -> usize {
        match self {
            Self::Small => 32,
            Self::Large => 408,
        }
    }

    fn planes(self) -> &'static [usize] {
        match self {
            Self::Small => &Shape::PLANES[..1],
            Self::Large => &Shape::PLANES,
        }
    }
}

/// The cell updates that small tiles in `area` compute for so many of their own, with rings and overhang.
pub fn with_halos(updates: u128, area: Rect) -> u128 {
    let room = Shape::room(Scale::Small.planes()[0], Scale::Small.lines());
    let (full_width, rings) = (room.width as u64, 2 * HALO);
    let (width, height) = (
        area.width.min(full_width),
        area.height.min(room.height as u64),
    );
    updates * u128::from((full_width + rings) * (height + rings)) / u128::from(width * height)
}

/// A tile's row and column. The order is reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Position {
    pub(super) row: u64,
    pub(super) column: u64,
}

/// The cuts along one axis. The block's tiles are numbered from 1 and differ in length by one at
/// most, so none is thinner than a ring unless the whole block is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cuts {
    /// The length of the grid.
    grid: u64,
    wraps: bool,
    /// Where the block starts in the grid.
    start: u64,
    length: u64,
    count: u64,
    /// The length of the shorter tiles.
    short: u64,
    /// How many tiles, at the start, are a cell longer.
    long_count: u64,
}

impl Cuts {
    fn new(axis: Axis, grid: u64, start: u64, length: u64, longest: usize) -> Self {
        let (count, wraps) = (
            length.div_ceil(longest as u64),
            axis.edges() == Some(Edges::Wrap),
        );
        Self {
            grid,
            wraps,
            start,
            length,
            count,
            short: length / count,
            long_count: length % count,
        }
    }

    fn longest(&self) -> u64 {
        let own = self.short + u64::from(self.long_count > 0);
        if self.length < self.grid {
            own.max(HALO)
        } else {
            own
        }
    }

    /// The local coordinates of a tile.
    #[inline]
    fn range(&self, index: u64) -> Range<u64> {
        let end = |index: u64| HALO + index * self.short + index.min(self.long_count);
        match index {
            0 => 0..HALO,
            _ if index > self.count => end(self.count)..end(self.count) + HALO,
            _ => end(index - 1)..end(index),
        }
    }

    /// The tile at a local coordinate.
    #[inline]
    fn index(&self, local: u64) -> u64 {
        let Some(offset) = local.checked_sub(HALO) else {
            return 0;
        };
        if offset >= self.length {
            return self.count + 1;
        }
        // Cells that come in random order would make a branch here guess wrong half the time.
        let is_long = offset < self.long_count * (self.short + 1);
        let (long, short) = (
            (offset, self.short + 1),
            (offset.wrapping_sub(self.long_count), self.short),
        );
        let (cells, length) = std::hint::select_unpredictable(is_long, long, short);
        1 + cells / length
    }

    #[inline]
    fn indices(&self, start: u64, end: u64) -> RangeInclusive<u64> {
        self.index(start)..=self.index(end - 1)
    }

    fn is_ghost(&self, index: u64) -> bool {
        index == 0 || index > self.count
    }

    /// The local coordinates of the block and of those sides of its halo that other blocks fill.
    fn reach(&self) -> Range<u64> {
        let depth = |beyond: u64| match self.wraps {
            true if self.length < self.grid => HALO,
            _ => beyond.min(HALO),
        };
        HALO - depth(self.start)..HALO + self.length + depth(self.grid - self.start - self.length)
    }

    /// The tile one step on, unless a dead border or the halo's end is in the way.
    fn step(&self, index: u64, step: i8) -> Option<u64> {
        let next = index
            .checked_add_signed(step.into())
            .filter(|&next| next <= self.count + 1)?;
        match next {
            _ if !self.is_ghost(next) => Some(next),
            0 if self.wraps && self.length == self.grid => Some(self.count),
            _ if self.wraps && self.length == self.grid => Some(1),
            0 => (self.reach().start < HALO).then_some(next),
            _ => (self.reach().end > HALO + self.length).then_some(next),
        }
    }

    /// The part of a tile and its ring that is inside the grid, counted from the ring's start,
    /// and whether that leaves any out.
    fn inside(&self, index: u64) -> (Range<usize>, bool) {
        let own = self.range(index);
        let whole = own.start - HALO..own.end + HALO;
        let reach = if self.wraps {
            whole.clone()
        } else {
            self.reach()
        };
        let part = whole.start.max(reach.start)..whole.end.min(reach.end);
        (
            (part.start - whole.start) as usize..(part.end - whole.start) as usize,
            part != whole,
        )
    }

    /// Each place where the grid's cells `start..start + length` show up in the block or its halo,
    /// as the first of them in grid coordinates and their local range. A torus may show them twice or more.
    pub(super) fn images(
        &self,
        start: u64,
        length: u64,
    ) -> impl Iterator<Item = (u64, Range<u64>)> + Clone + use<> {
        let (reach, grid) = (self.reach(), i128::from(self.grid));
        let turns = if self.wraps {
            HALO.div_ceil(self.grid).into()
        } else {
            0
        };
        let unturned = i128::from(start) + i128::from(HALO) - i128::from(self.start);
        (-turns..=turns).filter_map(move |turn: i128| {
            let local = unturned + turn * grid;
            let (first, end) = (
                local.max(reach.start.into()),
                (local + i128::from(length)).min(reach.end.into()),
            );
            (first < end).then(|| (start + (first - local) as u64, first as u64..end as u64))
        })
    }
}

/// A block, cut into tiles of one shape.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tiling {
    pub(super) shape: Shape,
    pub(super) x: Cuts,
    pub(super) y: Cuts,
}

impl Tiling {
    /// The tiling at this scale that takes the least work to cover the block.
    pub(super) fn new(grid: Grid, block: Rect, scale: Scale) -> Self {
        let candidates = scale.planes().iter().map(|&planes| {
            let room = Shape::room(planes, scale.lines());
            let x = Cuts::new(grid.x, grid.area().width, block.x, block.width, room.width);
            let y = Cuts::new(
                grid.y,
                grid.area().height,
                block.y,
                block.height,
                room.height,
            );
            Self {
                shape: Shape::new(planes, y.longest() as usize),
                x,
                y,
            }
        });
        candidates
            .min_by_key(|tiling| tiling.count() * u128::from(tiling.cost()))
            .expect("a scale has planes")
    }

    /// The time of a visit, in units of one line's. The constant is the handling of the ring.
    pub(super) fn cost(&self) -> u64 {
        self.shape.lines() as u64 + 16
    }

    /// The number of tiles in the block.
    pub(super) fn count(&self) -> u128 {
        u128::from(self.x.count) * u128::from(self.y.count)
    }

    /// The block, in local coordinates.
    pub(super) fn block(&self) -> Rect {
        Rect {
            x: HALO,
            y: HALO,
            width: self.x.length,
            height: self.y.length,
        }
    }

    /// The local coordinates of the part of `area` that is in the block.
    pub(super) fn to_local(self, area: Rect) -> Option<Rect> {
        let part = area.intersection(self.to_grid(self.block()))?;
        Some(Rect {
            x: part.x - self.x.start + HALO,
            y: part.y - self.y.start + HALO,
            ..part
        })
    }

    /// The grid coordinates of a part of the block.
    pub(super) fn to_grid(self, local: Rect) -> Rect {
        Rect {
            x: local.x - HALO + self.x.start,
            y: local.y - HALO + self.y.start,
            ..local
        }
    }

    /// The local coordinates of a tile's own cells.
    #[inline]
    pub(super) fn area(&self, position: Position) -> Rect {
        let (x, y) = (self.x.range(position.column), self.y.range(position.row));
        Rect {
            x: x.start,
            y: y.start,
            width: x.end - x.start,
            height: y.end - y.start,
        }
    }

    pub(super) fn size(&self, position: Position) -> Size {
        let area = self.area(position);
        Size {
            width: area.width as usize,
            height: area.height as usize,
        }
    }

    /// The tile that holds a cell, given in local coordinates.
    #[inline]
    pub(super) fn position(&self, x: u64, y: u64) -> Position {
        Position {
            row: self.y.index(y),
            column: self.x.index(x),
        }
    }

    /// The tile that holds a cell, and its area.
    #[inline]
    pub(super) fn locate(&self, x: u64, y: u64) -> (Position, Rect) {
        let position = self.position(x, y);
        (position, self.area(position))
    }

    /// The tiles that hold a local area, in reading order.
    #[inline(always)]
    pub(super) fn positions(&self, area: Rect) -> impl Iterator<Item = Position> + use<> {
        let columns = self.x.indices(area.x, area.right());
        let rows = self.y.indices(area.y, area.bottom());
        rows.flat_map(move |row| columns.clone().map(move |column| Position { row, column }))
    }

    pub(super) fn is_ghost(&self, position: Position) -> bool {
        self.x.is_ghost(position.column) || self.y.is_ghost(position.row)
    }

    pub(super) fn neighbour(&self, position: Position, direction: Direction) -> Option<Position> {
        let (right, down) = direction.offset();
        Some(Position {
            row: self.y.step(position.row, down)?,
            column: self.x.step(position.column, right)?,
        })
    }

    /// The part of a tile and its ring that is inside the grid, if a dead border cuts any off.
    pub(super) fn inside(&self, position: Position) -> Option<Region> {
        let ((columns, narrower), (rows, shorter)) =
            (self.x.inside(position.column), self.y.inside(position.row));
        (narrower || shorter).then_some(Region { columns, rows })
    }
}
