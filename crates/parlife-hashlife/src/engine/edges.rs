//! The edges of a grid. The solver knows only the endless plane.
//!
//! | Edges | A jump |
//! |---|---|
//! | None | May be of any length. A cell that ends beyond 2^61 is an error |
//! | Dead | Is too short to reach them |
//! | Wrapped, and the pattern cannot meet itself | Is as on the plane. What has left is then put back |
//! | Wrapped, otherwise | Has copies of the grid on both sides, and is clipped to the grid |

use std::ops::Range;

use parlife_model::quadtree::{self, EMPTY, Point, Reshape, Square};
use parlife_model::{Axis, Edges, Grid, Rect, Result, refuse};

use crate::solver::Clip;
use crate::store::{LOWEST_BRANCH, Store};

/// The live cells of one generation, all inside the grid.
#[derive(Clone, Copy)]
pub(super) struct Pattern {
    /// Its centre decides where the cells are cut into nodes, so it stays as long as it can.
    pub(super) root: Square,
    pub(super) bounds: Option<Rect>,
}

impl Pattern {
    pub(super) fn empty(grid: Grid) -> Self {
        Self {
            root: Square::around(Point::centre_of(grid), LOWEST_BRANCH, EMPTY),
            bounds: None,
        }
    }

    pub(super) fn new(store: &Store, root: Square) -> Result<Self> {
        let Ok(bounds) = quadtree::bounds(store, root) else {
            refuse!(
                Limit,
                "a cell would go more than 2^61 from the origin, where the plane ends"
            );
        };
        Ok(Self { root, bounds })
    }

    /// The same cells under the smallest branch with the same centre that also covers `area`.
    pub(super) fn covering(self, store: &mut Store, area: Rect) -> Result<Square> {
        let area = self.bounds.map_or(area, |bounds| bounds.union(area));
        let level = level_around(centre(self.root), ranges(area));
        recut(store, self.root, level)
    }
}

pub(super) fn centre(square: Square) -> Point {
    square.corner.moved(square.side() / 2, square.side() / 2)
}

pub(super) fn moved(square: Square, right: i128, down: i128) -> Square {
    Square {
        corner: square.corner.moved(right, down),
        ..square
    }
}

/// The columns and the rows.
fn ranges(area: Rect) -> [Range<i128>; 2] {
    [
        area.x.into()..area.right().into(),
        area.y.into()..area.bottom().into(),
    ]
}

/// The level of the smallest branch around `centre` that covers some columns and rows.
fn level_around(centre: Point, [columns, rows]: [Range<i128>; 2]) -> u32 {
    let across = (centre.x - columns.start).max(columns.end - centre.x);
    let down = (centre.y - rows.start).max(rows.end - centre.y);
    let half_side = (across.max(down) as u128).next_power_of_two();
    (half_side.ilog2() + 1).max(LOWEST_BRANCH)
}

/// The square on `level` with the same centre.
fn recut(store: &mut Store, root: Square, level: u32) -> Result<Square> {
    store.cut(
        root,
        level,
        Square::around(centre(root), level, EMPTY).corner,
    )
}

/// The length of an axis that wraps.
pub(super) fn circumference(axis: Axis) -> Option<u64> {
    axis.size().filter(|_| axis.edges() == Some(Edges::Wrap))
}

/// The generations in which no cell inside `bounds` can be affected by a dead border.
pub fn reach(grid: Grid, bounds: Rect) -> u64 {
    let along = |axis: Axis, first: u64, end: u64| match (axis.edges(), axis.size()) {
        (Some(Edges::Dead), Some(length)) => first.min(length - end),
        _ => u64::MAX,
    };
    along(grid.x, bounds.x, bounds.right()).min(along(grid.y, bounds.y, bounds.bottom()))
}

/// The longest jump that is worth taking on a grid that wraps.
///
/// Copies of a grid are cut into nodes in as many ways as the odd part of its side. Unless those
/// are few, a jump must not need more copies than the nearest.
pub(super) fn longest_jump(grid: Grid) -> u64 {
    const FEW_WAYS: u64 = 16;
    /// The same across a tube, which could not get far without long jumps.
    const FEW_WAYS_IN_A_TUBE: u64 = 1024;

    let along = |axis: Axis, other_length: u64| {
        let Some(length) = circumference(axis) else {
            return u64::MAX;
        };
        let ways = length >> length.trailing_zeros();
        let is_tube = other_length / length >= 1024;
        if ways <= FEW_WAYS || (is_tube && ways <= FEW_WAYS_IN_A_TUBE) {
            u64::MAX
        } else {
            1 << (length / 4).max(8).ilog2()
        }
    };
    along(grid.x, grid.area().height).min(along(grid.y, grid.area().width))
}

/// What a jump needs along one axis.
struct Extent {
    /// Where live cells can be at the jump's end.
    live: Range<i128>,
    /// The distance between copies of the grid, if it needs any.
    period: Option<u64>,
}

impl Extent {
    fn new(axis: Axis, live: Range<i128>, jump: u64) -> Self {
        let grown = live.start - i128::from(jump)..live.end + i128::from(jump);
        let period =
            circumference(axis).filter(|&length| grown.end - grown.start > i128::from(length));
        Self {
            live: period.map_or(grown, |length| 0..length.into()),
            period,
        }
    }

    /// The parts of the grid that lie within `margin` of it when moved, each with that move.
    fn strips(&self, length: u64, margin: i128) -> Vec<(Range<u64>, i128)> {
        let mut strips = vec![(0..length, 0)];
        if self.period.is_some() {
            let width = margin.min(length.into()) as u64;
            strips.push((0..width, length.into()));
            strips.push((length - width..length, -i128::from(length)));
        }
        strips
    }

    fn clip(&self) -> Range<i128> {
        const FAR: i128 = 1 << 100;
        if self.period.is_some() {
            self.live.clone()
        } else {
            -FAR..FAR
        }
    }
}

/// The square to solve for a jump from a pattern with live cells, and the part of its result that
/// is wanted.
pub(super) fn take_off(
    store: &mut Store,
    grid: Grid,
    root: Square,
    bounds: Rect,
    jump: u64,
) -> Result<(Square, Clip)> {
    let [columns, rows] = ranges(bounds);
    let (x, y) = (
        Extent::new(grid.x, columns, jump),
        Extent::new(grid.y, rows, jump),
    );
    // No node that the solver advances reaches further than this from the cells that are wanted.
    // So it never sees where the copies end, and its births include all that there are.
    let margin = 3 * i128::from(jump.next_power_of_two().max(8));
    let needed = [&x, &y].map(|extent| extent.live.start - margin..extent.live.end + margin);
    let mut square = recut(store, root, level_around(centre(root), needed) + 1)?;

    for (columns, right) in x.strips(grid.area().width, margin) {
        for (rows, down) in y.strips(grid.area().height, margin) {
            if (right, down) != (0, 0) {
                let strip = store.crop(root, rectangle(&columns, &rows))?;
                square = store.combine(square, moved(strip, right, down), |a, b| a | b)?;
            }
        }
    }
    for (extent, (right, down)) in [(&x, (1, 0)), (&y, (0, 1))] {
        let Some(period) = extent.period.map(i128::from) else {
            continue;
        };
        let mut covered = 3 * period;
        while covered < period + 2 * margin {
            let copies = square;
            for distance in [covered, -covered] {
                let copies = moved(copies, right * distance, down * distance);
                square = store.combine(square, copies, |a, b| a | b)?;
            }
            covered *= 3;
        }
    }
    Ok((square, Clip::new(x.clip(), y.clip())))
}

/// The pattern in which the cells under `root` are back inside the grid. None may be further
/// outside than the grid is long.
pub(super) fn land(store: &mut Store, grid: Grid, root: Square) -> Result<Pattern> {
    let [width, height] = [grid.x, grid.y].map(|axis| circumference(axis).unwrap_or(0));
    // Bounds cannot be negative, so they are taken one copy further on.
    let ahead = Pattern::new(store, moved(root, width.into(), height.into()))?;
    let Some(bounds) = ahead.bounds else {
        return Ok(Pattern::empty(grid));
    };
    // The moves that bring the copies which have live cells onto the grid.
    let moves = |length: u64, first: u64, end: u64| {
        let copy = |place: u64| place.checked_div(length).unwrap_or(0);
        (copy(first)..=copy(end - 1)).map(move |copy| -i128::from(copy * length))
    };
    let mut pieces = Vec::new();
    for right in moves(width, bounds.x, bounds.right()) {
        for down in moves(height, bounds.y, bounds.bottom()) {
            pieces.push(moved(ahead.root, right, down));
        }
    }
    if let [whole] = pieces[..] {
        let moved_back = |place: u64, length: u64| place.checked_rem(length).unwrap_or(place);
        let bounds = Rect {
            x: moved_back(bounds.x, width),
            y: moved_back(bounds.y, height),
            ..bounds
        };
        return Ok(Pattern {
            root: whole,
            bounds: Some(bounds),
        });
    }
    let level = level_around(centre(root), ranges(grid.area()));
    let mut joined = Square::around(centre(root), level, EMPTY);
    for piece in pieces {
        let piece = store.crop(piece, grid.area())?;
        joined = store.combine(joined, piece, |a, b| a | b)?;
    }
    Pattern::new(store, joined)
}

fn rectangle(columns: &Range<u64>, rows: &Range<u64>) -> Rect {
    Rect {
        x: columns.start,
        y: rows.start,
        width: columns.end - columns.start,
        height: rows.end - rows.start,
    }
}
