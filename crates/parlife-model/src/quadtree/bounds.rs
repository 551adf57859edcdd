//! The rectangle around a tree's live cells.

use super::nodes::{EMPTY, LEAF_LEVEL, LEAF_SIDE, Leaf, Nodes, Square};
use crate::{Grid, Rect, Result, refuse};

/// One side of a square.
struct Side {
    /// The quarters along it.
    near: [usize; 2],
    /// The other two.
    far: [usize; 2],
    /// The dead columns or rows between this side of a leaf and its first live cell.
    leaf_margin: fn(Leaf) -> u32,
}

const WEST: Side = Side {
    near: [0, 2],
    far: [1, 3],
    leaf_margin: |leaf| live_columns(leaf).trailing_zeros(),
};

const EAST: Side = Side {
    near: [1, 3],
    far: [0, 2],
    leaf_margin: |leaf| live_columns(leaf).leading_zeros(),
};

const NORTH: Side = Side {
    near: [0, 1],
    far: [2, 3],
    leaf_margin: |leaf| live_rows(leaf).trailing_zeros(),
};

const SOUTH: Side = Side {
    near: [2, 3],
    far: [0, 1],
    leaf_margin: |leaf| live_rows(leaf).leading_zeros(),
};

fn live_columns(leaf: Leaf) -> u16 {
    leaf.into_iter().fold(0, |columns, row| columns | row)
}

fn live_rows(leaf: Leaf) -> u16 {
    (0..LEAF_SIDE).fold(0, |rows, y| rows | u16::from(leaf[y] != 0) << y)
}

/// The smallest rectangle around the live cells under `root`, if there are any. It looks only at
/// the nodes along that rectangle's edges, and fails if a cell lies outside every grid.
pub fn bounds(nodes: &impl Nodes, root: Square) -> Result<Option<Rect>> {
    if root.node == EMPTY {
        return Ok(None);
    }
    let [west, east, north, south] =
        [WEST, EAST, NORTH, SOUTH].map(|side| margin(nodes, root, &side));
    let first = root.corner.moved(west, north);
    let end = root.corner.moved(root.side() - east, root.side() - south);
    if first.x.min(first.y) < 0 || end.x.max(end.y) > i128::from(Grid::PLANE.area().width) {
        refuse!(OutsideGrid, "a cell lies more than 2^61 from the origin");
    }
    Ok(Some(Rect {
        x: first.x as u64,
        y: first.y as u64,
        width: (end.x - first.x) as u64,
        height: (end.y - first.y) as u64,
    }))
}

/// The dead columns or rows between one side of `root` and its nearest live cell.
fn margin(nodes: &impl Nodes, root: Square, side: &Side) -> i128 {
    let mut margin = 0;
    // The different nodes in the column or row of squares that holds the nearest cell.
    let mut nearest = vec![root.node];
    for level in (LEAF_LEVEL + 1..=root.level).rev() {
        let live_quarters = |which: [usize; 2]| -> Vec<_> {
            let branches = nearest.iter().map(|&node| nodes.quarters(level, node));
            let quarters = branches.flat_map(|quarters| which.map(|index| quarters[index]));
            quarters.filter(|&node| node != EMPTY).collect()
        };
        let mut below = live_quarters(side.near);
        if below.is_empty() {
            margin += 1 << (level - 1);
            below = live_quarters(side.far);
        }
        below.sort_unstable();
        below.dedup();
        nearest = below;
    }
    let leaves = nearest.into_iter().map(|node| nodes.leaf(node));
    margin + i128::from(leaves.map(side.leaf_margin).min().unwrap_or(0))
}
