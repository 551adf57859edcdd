//! What trees are made of.

use crate::{Grid, Rect};

/// A node of level k is a square of side 2^k. Those of this level hold cells.
pub const LEAF_LEVEL: u32 = 4;

/// The side of a leaf.
pub const LEAF_SIDE: usize = 1 << LEAF_LEVEL;

/// The highest level whose corners fit in a [`Point`].
pub const MAX_LEVEL: u32 = 126;

/// A node's number among those of its level.
pub type NodeId = u32;

/// On every level, the one node that has no live cell.
pub const EMPTY: NodeId = 0;

/// The cells of a leaf: bit `x` of row `y` is the cell `(x, y)`.
pub type Leaf = [u16; LEAF_SIDE];

/// A branch's nodes on the level below: north-west, north-east, south-west and south-east.
pub type Quarters = [NodeId; 4];

/// The number of a leaf's live cells.
#[inline]
pub(super) fn leaf_population(leaf: &Leaf) -> u32 {
    let words: [u64; 4] = bytemuck::cast(*leaf);
    words.into_iter().map(u64::count_ones).sum()
}

/// A store of nodes, in which no two of a level have the same cells.
pub trait Nodes {
    /// The number of nodes on `level`, with [`EMPTY`]. They are numbered from 0 without gaps.
    fn count(&self, level: u32) -> usize;

    /// The cells of a node on [`LEAF_LEVEL`].
    fn leaf(&self, node: NodeId) -> Leaf;

    /// The quarters of a node on a higher level.
    fn quarters(&self, level: u32, node: NodeId) -> Quarters;
}

/// The top-left corner of a cell, in grid coordinates. They are signed and wide, because a tree's
/// empty parts may hang far over the grid's edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Point {
    /// The column.
    pub x: i128,
    /// The row.
    pub y: i128,
}

impl Point {
    /// Where Golly puts the centre of its trees: one row below the origin. A tree with this centre
    /// comes from a macrocell file and goes to one without being realigned.
    pub fn centre_of(grid: Grid) -> Self {
        Self {
            x: grid.x.origin().into(),
            y: i128::from(grid.y.origin()) + 1,
        }
    }

    /// So many cells to the right and down.
    #[inline]
    pub fn moved(self, right: i128, down: i128) -> Self {
        Self {
            x: self.x + right,
            y: self.y + down,
        }
    }
}

/// A node in one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Square {
    /// The node's level.
    pub level: u32,
    /// The node.
    pub node: NodeId,
    /// The top-left corner.
    pub corner: Point,
}

impl Square {
    /// A node whose middle is at `centre`.
    pub fn around(centre: Point, level: u32, node: NodeId) -> Self {
        let half = 1 << (level - 1);
        Self {
            level,
            node,
            corner: centre.moved(-half, -half),
        }
    }

    /// The number of cells along a side.
    #[inline]
    pub fn side(self) -> i128 {
        1 << self.level
    }

    /// Whether any of its cells, live or dead, lies in `area`.
    #[inline]
    pub fn meets(self, area: Rect) -> bool {
        let Point { x, y } = self.corner;
        let across = x.max(area.x.into()) < (x + self.side()).min(area.right().into());
        let down = y.max(area.y.into()) < (y + self.side()).min(area.bottom().into());
        across && down
    }

    /// Whether all of its cells lie in `area`.
    #[inline]
    pub fn lies_in(self, area: Rect) -> bool {
        let Point { x, y } = self.corner;
        let across = x >= i128::from(area.x) && x + self.side() <= i128::from(area.right());
        let down = y >= i128::from(area.y) && y + self.side() <= i128::from(area.bottom());
        across && down
    }

    /// The four parts of a square that is no leaf, in the order of [`Quarters`].
    #[inline]
    pub fn quarters(self, nodes: &impl Nodes) -> [Self; 4] {
        let half = self.side() / 2;
        let quarters = nodes.quarters(self.level, self.node);
        std::array::from_fn(|index| Self {
            level: self.level - 1,
            node: quarters[index],
            corner: (self.corner).moved(half * (index % 2) as i128, half * (index / 2) as i128),
        })
    }

    /// The node on `level`, which is no higher than its own, that holds the cell at `point`.
    pub(super) fn node_at(self, nodes: &impl Nodes, level: u32, point: Point) -> NodeId {
        let (x, y) = (point.x - self.corner.x, point.y - self.corner.y);
        if !(0..self.side()).contains(&x) || !(0..self.side()).contains(&y) {
            return EMPTY;
        }
        let mut node = self.node;
        for below in (level..self.level).rev() {
            let quarter = 2 * (y >> below & 1) + (x >> below & 1);
            node = nodes.quarters(below + 1, node)[quarter as usize];
        }
        node
    }
}

/// Whether a cell is alive in the tree under `root`.
pub fn is_alive(nodes: &impl Nodes, root: Square, x: u64, y: u64) -> bool {
    let point = Point::default().moved(x.into(), y.into());
    let leaf = nodes.leaf(root.node_at(nodes, LEAF_LEVEL, point));
    let column = (point.x - root.corner.x).rem_euclid(LEAF_SIDE as i128);
    let row = (point.y - root.corner.y).rem_euclid(LEAF_SIDE as i128);
    leaf[row as usize] >> column & 1 == 1
}
