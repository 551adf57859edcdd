//! How a block is cut into tiles.

use parlife_model::{Grid, Rect, Span};

use super::cuts::{Cuts, HALO};
use crate::kernel::{self, Direction, Region, Shape, Size};

/// A grid with a side up to this long would leave tiles mostly empty.
pub const THIN: u64 = 32;

/// The size of tile to aim for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scale {
    /// Tiles that skip the most empty and settled space.
    Small,
    /// Tiles for a crowd of any size, which spend less time and memory on their halos.
    Medium,
    /// Tiles that spend the least on them, for a crowd as wide as the block, which they do not overhang.
    Large,
}

/// The most lines in a small tile.
const SMALL_LINES: usize = 32;
/// The most in a medium one. They hold 512 rows, so sides that are powers of two fill them well.
const MEDIUM_LINES: usize = 408;
/// The most in a large one. A visit touches five times as many, which should fit the second-level cache.
const LARGE_LINES: usize = 6 * MEDIUM_LINES;
/// The most in one of its planes. A sweep touches four planes, which should fit the first-level cache.
const LARGE_PLANE_LINES: usize = 136;

impl Scale {
    fn most_planes(self) -> usize {
        match self {
            Self::Small => Shape::FEWEST_PLANES,
            Self::Medium => 6,
            Self::Large => Shape::MOST_PLANES,
        }
    }

    /// The limits on the lines of a tile with so many planes that are worth a try.
    fn lines(self, planes: usize) -> impl Iterator<Item = usize> {
        let limits = match self {
            Self::Small => SMALL_LINES..=SMALL_LINES,
            Self::Medium => MEDIUM_LINES..=MEDIUM_LINES,
            Self::Large => {
                MEDIUM_LINES..=(planes * LARGE_PLANE_LINES).clamp(MEDIUM_LINES, LARGE_LINES)
            }
        };
        limits.step_by(MEDIUM_LINES / 2)
    }
}

/// The cell updates that small tiles in `area` compute for so many of their own, with halos and overhang.
pub fn with_halos(updates: u128, area: Rect) -> u128 {
    let room = Shape::room(Shape::FEWEST_PLANES, SMALL_LINES);
    let own_width = area.width.min(room.width as u64);
    let own_height = area.height.min(room.height as u64);
    // A line is computed to its end, however few of its cells are used.
    let computed = (room.width as u64 + 2 * HALO) * (own_height + 2 * HALO);
    updates * u128::from(computed) / u128::from(own_width * own_height)
}

/// A tile's row and column. The order is reading order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Position {
    pub(super) row: u64,
    pub(super) column: u64,
}

/// A block, cut into tiles of one shape.
///
/// ```text
/// ┌─┬───────┬───────┬─┐
/// ├─┼───────┼───────┼─┤
/// │ │ 1, 1  │ 1, 2  │ │
/// ├─┼───────┼───────┼─┤
/// │ │ 2, 1  │ 2, 2  │ │
/// ├─┼───────┼───────┼─┤
/// └─┴───────┴───────┴─┘
/// ```
///
/// The thin tiles around the outside are *ghosts*. They make up the block's halo: they hold other
/// blocks' cells, and are never advanced. All of this engine works in *local* coordinates, which
/// start at the halo's top-left corner, so the block itself starts at ([`HALO`], [`HALO`]).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tiling {
    pub(super) scale: Scale,
    pub(super) shape: Shape,
    pub(super) x: Cuts,
    pub(super) y: Cuts,
}

impl Tiling {
    /// Small tiles.
    pub(super) fn new(grid: Grid, block: Rect) -> Self {
        let x = Cuts::uncut(grid.x, grid.area().width, block.x, block.width);
        let y = Cuts::uncut(grid.y, grid.area().height, block.y, block.height);
        Self::cheapest(x, y, Scale::Small, 1)
    }

    /// The same block, in tiles of some scale for so many threads.
    pub(super) fn at_scale(&self, scale: Scale, threads: usize) -> Self {
        Self::cheapest(self.x, self.y, scale, threads)
    }

    /// The tiling at this scale in which a pass over the whole block takes the least time.
    fn cheapest(x: Cuts, y: Cuts, scale: Scale, threads: usize) -> Self {
        let most_planes = scale.most_planes().min(Shape::planes_for(x.length));
        let candidates = (Shape::FEWEST_PLANES..=most_planes).flat_map(|planes| {
            scale.lines(planes).map(move |lines| {
                let room = Shape::room(planes, lines);
                let x = x.cut(room.width);
                let y = y.cut(room.height);
                let shape = Shape::new(planes, y.longest() as usize);
                Self { scale, shape, x, y }
            })
        });
        // At the end of a pass the other threads wait for the last tile, perhaps on a slow core.
        let waits = 2 * (threads as u128 - 1);
        candidates
            .min_by_key(|tiling| (tiling.count() + waits) * u128::from(tiling.cost()))
            .expect("a scale has planes")
    }

    /// The time of a visit, in units of one line's.
    pub(super) fn cost(&self) -> u64 {
        self.shape.cost()
    }

    /// The number of tiles in the block.
    pub(super) fn count(&self) -> u128 {
        u128::from(self.x.count) * u128::from(self.y.count)
    }

    /// The block, in local coordinates.
    #[inline]
    pub(super) fn block(&self) -> Rect {
        Rect {
            x: HALO,
            y: HALO,
            width: self.x.length,
            height: self.y.length,
        }
    }

    /// The local coordinates of the part of `area` that is in the block.
    #[inline]
    pub(super) fn to_local(self, area: Rect) -> Option<Rect> {
        let part = area.intersection(self.to_grid(self.block()))?;
        Some(Rect {
            x: part.x - self.x.start + HALO,
            y: part.y - self.y.start + HALO,
            ..part
        })
    }

    /// The grid coordinates of a part of the block.
    #[inline]
    pub(super) fn to_grid(self, local: Rect) -> Rect {
        Rect {
            x: local.x - HALO + self.x.start,
            y: local.y - HALO + self.y.start,
            ..local
        }
    }

    /// The same cells in local coordinates. Those before the halo's start wrap around.
    #[inline]
    pub(super) fn span_to_local<'a>(&self, span: Span<'a>) -> Span<'a> {
        Span {
            x: span.x.wrapping_sub(self.x.start).wrapping_add(HALO),
            y: span.y.wrapping_sub(self.y.start).wrapping_add(HALO),
            ..span
        }
    }

    /// A span that starts in the block, in grid coordinates.
    #[inline]
    pub(super) fn span_to_grid<'a>(&self, span: Span<'a>) -> Span<'a> {
        Span {
            x: span.x - HALO + self.x.start,
            y: span.y - HALO + self.y.start,
            ..span
        }
    }

    /// The local coordinates of a tile's own cells.
    #[inline]
    pub(super) fn area(&self, position: Position) -> Rect {
        let columns = self.x.range(position.column);
        let rows = self.y.range(position.row);
        Rect {
            x: columns.start,
            y: rows.start,
            width: columns.end - columns.start,
            height: rows.end - rows.start,
        }
    }

    pub(super) fn size(&self, position: Position) -> Size {
        let area = self.area(position);
        Size {
            width: area.width as usize,
            height: area.height as usize,
        }
    }

    /// The tile that holds a cell.
    #[inline]
    pub(super) fn position(&self, x: u64, y: u64) -> Position {
        Position {
            row: self.y.index(y),
            column: self.x.index(x),
        }
    }

    /// The tiles that hold an area, in reading order.
    #[inline(always)]
    pub(super) fn positions(&self, area: Rect) -> impl Iterator<Item = Position> + use<> {
        let columns = self.x.indices(area.x, area.right());
        let rows = self.y.indices(area.y, area.bottom());
        rows.flat_map(move |row| columns.clone().map(move |column| Position { row, column }))
    }

    #[inline]
    pub(super) fn is_ghost(&self, position: Position) -> bool {
        self.x.is_ghost(position.column) || self.y.is_ghost(position.row)
    }

    #[inline]
    pub(super) fn neighbour(&self, position: Position, direction: Direction) -> Option<Position> {
        let (right, down) = direction.offset();
        Some(Position {
            row: self.y.step(position.row, down)?,
            column: self.x.step(position.column, right)?,
        })
    }

    /// The part of a tile and its halo that is in the grid, if a dead edge cuts any off.
    pub(super) fn in_grid(&self, position: Position) -> Option<Region> {
        let size = self.size(position);
        let columns = self.x.in_grid(position.column);
        let rows = self.y.in_grid(position.row);
        let halos = 2 * kernel::HALO;
        let is_cut = columns.len() < size.width + halos || rows.len() < size.height + halos;
        is_cut.then_some(Region { columns, rows })
    }
}

/// A local coordinate in the terms of the tile whose own cells start at `tile_start`.
#[inline(always)]
pub(super) fn in_tile(local: u64, tile_start: u64) -> usize {
    (local + HALO - tile_start) as usize
}

/// The reverse of [`in_tile`].
#[inline(always)]
pub(super) fn from_tile(coordinate: usize, tile_start: u64) -> u64 {
    (tile_start + coordinate as u64).wrapping_sub(HALO)
}

/// A part of the tile whose own cells are `tile`, in the tile's coordinates.
#[inline(always)]
pub(super) fn region(part: Rect, tile: Rect) -> Region {
    Region {
        columns: in_tile(part.x, tile.x)..in_tile(part.right(), tile.x),
        rows: in_tile(part.y, tile.y)..in_tile(part.bottom(), tile.y),
    }
}
