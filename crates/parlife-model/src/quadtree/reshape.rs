//! Trees made from other trees, without expanding them.
//!
//! Two things must be told apart. [`Quadtree::moved`] takes the cells to another place, and their
//! nodes with them, so it is free. *Realigning* leaves the cells where they are and cuts them into
//! other squares. Each new node is then made from up to four old ones, and the tree may grow.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::builder::TreeBuilder;
use super::nodes::{EMPTY, LEAF_LEVEL, LEAF_SIDE, Leaf, NodeId, Nodes, Point, Quarters, Square};
use super::tree::Quadtree;
use crate::{Rect, Result, low_bits};

impl Quadtree {
    /// The same cells, realigned under the smallest branch whose middle is `centre`. The result
    /// depends on the cells and `centre` alone. It takes at most `max_memory` bytes to make.
    pub fn centred_on(&self, centre: Point, max_memory: u64) -> Result<Self> {
        let target = enclosing(self.bounds(), centre);
        let root = self.root();
        if (root.level, root.corner) == (target.level, target.corner) {
            return Ok(self.clone());
        }
        self.cut(target.level, target.corner, max_memory)
    }

    /// The cells inside any square, realigned under a root that is that square.
    pub fn cut(&self, level: u32, corner: Point, max_memory: u64) -> Result<Self> {
        let mut builder = TreeBuilder::new(max_memory);
        let root = builder.add_tree(self)?;
        let root = builder.cut(root, level, corner)?;
        builder.finish(root)
    }

    /// The cells inside `area`, under the same root.
    pub fn cropped(&self, area: Rect, max_memory: u64) -> Result<Self> {
        let mut builder = TreeBuilder::new(max_memory);
        let root = builder.add_tree(self)?;
        let root = builder.crop(root, area)?;
        builder.finish(root)
    }

    /// The same cells with x and y swapped.
    pub fn transposed(&self, max_memory: u64) -> Result<Self> {
        let root = self.root();
        let corner = Point {
            x: root.corner.y,
            y: root.corner.x,
        };
        Self::copy_of(&Transposed(self), Square { corner, ..root }, max_memory)
    }

    /// Whether two trees have the same cells, however they are aligned.
    pub fn has_same_cells(&self, other: &Self, max_memory: u64) -> Result<bool> {
        if (self.bounds(), self.population()) != (other.bounds(), other.population()) {
            return Ok(false);
        }
        let Square { level, corner, .. } = self.root();
        Ok(self == other || *self == other.cut(level, corner, max_memory)?)
    }

    /// The cells that are alive in either tree. The other is realigned to this one.
    pub fn union(&self, other: &Self, max_memory: u64) -> Result<Self> {
        self.combine(other, |a, b| a | b, max_memory)
    }

    /// The cells that are alive in this tree and not in the other.
    pub fn difference(&self, other: &Self, max_memory: u64) -> Result<Self> {
        self.combine(other, |a, b| a & !b, max_memory)
    }

    /// The cells that are alive in just one of the trees.
    pub fn symmetric_difference(&self, other: &Self, max_memory: u64) -> Result<Self> {
        self.combine(other, |a, b| a ^ b, max_memory)
    }

    fn combine(&self, other: &Self, rows: fn(u16, u16) -> u16, max_memory: u64) -> Result<Self> {
        let bounds = self.bounds().into_iter().chain(other.bounds());
        let half = self.root().side() / 2;
        let centre = self.root().corner.moved(half, half);
        let target = enclosing(bounds.reduce(Rect::union), centre);

        let mut builder = TreeBuilder::new(max_memory);
        let own = builder.add_tree(self)?;
        let own = builder.cut(own, target.level, target.corner)?;
        let other = builder.add_tree(other)?;
        let root = builder.combine(own, other, rows)?;
        builder.finish(root)
    }
}

/// A tree's nodes, each mirrored in its diagonal.
struct Transposed<'a>(&'a Quadtree);

impl Nodes for Transposed<'_> {
    fn count(&self, level: u32) -> usize {
        self.0.count(level)
    }

    fn leaf(&self, node: NodeId) -> Leaf {
        let rows = self.0.leaf(node);
        std::array::from_fn(|x| (0..LEAF_SIDE).map(|y| (rows[y] >> x & 1) << y).sum())
    }

    fn quarters(&self, level: u32, node: NodeId) -> Quarters {
        let [north_west, north_east, south_west, south_east] = self.0.quarters(level, node);
        [north_west, south_west, north_east, south_east]
    }
}

/// An empty branch, the smallest with its middle at `centre` that covers `bounds`.
fn enclosing(bounds: Option<Rect>, centre: Point) -> Square {
    let reach = bounds.map_or(0, |bounds| {
        let along = |centre: i128, first: u64, end: u64| {
            (centre - i128::from(first)).max(i128::from(end) - centre)
        };
        let across = along(centre.x, bounds.x, bounds.right());
        across.max(along(centre.y, bounds.y, bounds.bottom()))
    });
    let half = (reach as u128).max(LEAF_SIDE as u128).next_power_of_two();
    Square::around(centre, half.ilog2() + 1, EMPTY)
}

/// The nodes that an operation has made, by their level and what they were made from.
type Memo<K> = FxHashMap<(u32, K), NodeId>;

/// A store that takes new nodes, and so can make trees from those that it has.
pub trait Reshape: Nodes + Sized {
    /// The number of the leaf with these cells.
    fn add_leaf(&mut self, leaf: Leaf) -> Result<NodeId>;

    /// The number of the branch on `level` with these quarters.
    fn add_branch(&mut self, level: u32, quarters: Quarters) -> Result<NodeId>;

    /// Counts `bytes` that are needed beside the nodes against the limit.
    fn reserve(&mut self, bytes: usize) -> Result<()>;

    /// The cells under `root` that lie inside any square, realigned as one node.
    fn cut(&mut self, mut root: Square, level: u32, corner: Point) -> Result<Square> {
        while root.level < level {
            root.level += 1;
            root.node = self.add_branch(root.level, [root.node, EMPTY, EMPTY, EMPTY])?;
        }
        let side = 1 << level;
        let offset = Point {
            x: (corner.x - root.corner.x).rem_euclid(side),
            y: (corner.y - root.corner.y).rem_euclid(side),
        };
        let overlapped = [(0, 0), (side, 0), (0, side), (side, side)]
            .map(|(right, down)| root.node_at(self, level, corner.moved(right, down)));
        let node = self.window(level, overlapped, offset, &mut Memo::default())?;
        Ok(Square {
            level,
            node,
            corner,
        })
    }

    /// `root` without the cells that lie outside `area`.
    fn crop(&mut self, root: Square, area: Rect) -> Result<Square> {
        let node = self.crop_node(root, area, &mut Memo::default())?;
        Ok(Square { node, ..root })
    }

    /// Joins `root` cell by cell with the part of `other` that it covers. `rows` must leave dead
    /// what is dead in both.
    fn combine(
        &mut self,
        root: Square,
        other: Square,
        rows: fn(u16, u16) -> u16,
    ) -> Result<Square> {
        let pair = [root.node, self.cut(other, root.level, root.corner)?.node];
        let node = self.combine_nodes(root.level, pair, rows, &mut Memo::default())?;
        Ok(Square { node, ..root })
    }
}

impl Reshape for TreeBuilder {
    fn add_leaf(&mut self, leaf: Leaf) -> Result<NodeId> {
        TreeBuilder::add_leaf(self, leaf)
    }

    fn add_branch(&mut self, level: u32, quarters: Quarters) -> Result<NodeId> {
        TreeBuilder::add_branch(self, level, quarters)
    }

    fn reserve(&mut self, bytes: usize) -> Result<()> {
        TreeBuilder::reserve(self, bytes)
    }
}

impl<S: Reshape> Recursion for S {}

/// The steps of [`Reshape`]'s operations, which make each different node once.
trait Recursion: Reshape {
    /// The node on `level` that starts at `offset`, less whole sides, in a group of four such nodes.
    fn window(
        &mut self,
        level: u32,
        mut group: Quarters,
        offset: Point,
        memo: &mut Memo<Quarters>,
    ) -> Result<NodeId> {
        let side = 1 << level;
        let (x, y) = (offset.x & (side - 1), offset.y & (side - 1));
        // Nodes that the window does not reach would only make equal windows look different.
        if x == 0 {
            group = [group[0], EMPTY, group[2], EMPTY];
        }
        if y == 0 {
            group = [group[0], group[1], EMPTY, EMPTY];
        }
        if group == [EMPTY; 4] || (x, y) == (0, 0) {
            return Ok(group[0]);
        }
        if level == LEAF_LEVEL {
            let leaves = group.map(|node| self.leaf(node));
            return self.add_leaf(leaf_window(leaves, x as usize, y as usize));
        }
        self.remember(memo, (level, group), |builder, memo| {
            let parts = group.map(|node| builder.quarters(level, node));
            let part = |x: usize, y: usize| parts[y / 2 * 2 + x / 2][y % 2 * 2 + x % 2];
            let (left, top) = (usize::from(x >= side / 2), usize::from(y >= side / 2));
            builder.add_branch_of(level, |builder, index| {
                let (x, y) = (left + index % 2, top + index / 2);
                let group = [
                    part(x, y),
                    part(x + 1, y),
                    part(x, y + 1),
                    part(x + 1, y + 1),
                ];
                builder.window(level - 1, group, offset, memo)
            })
        })
    }

    fn crop_node(
        &mut self,
        square: Square,
        area: Rect,
        memo: &mut Memo<(NodeId, [bool; 4])>,
    ) -> Result<NodeId> {
        if square.node == EMPTY || !square.meets(area) {
            return Ok(EMPTY);
        }
        if square.lies_in(area) {
            return Ok(square.node);
        }
        let inside = |edge: u64, start: i128| (i128::from(edge) - start).clamp(0, square.side());
        let Point { x, y } = square.corner;
        let (left, right) = (inside(area.x, x), inside(area.right(), x));
        let (top, bottom) = (inside(area.y, y), inside(area.bottom(), y));
        if square.level == LEAF_LEVEL {
            let columns = (low_bits(right as u64) & !low_bits(left as u64)) as u16;
            let leaf = self.leaf(square.node);
            let mut cropped = [0; LEAF_SIDE];
            for y in top as usize..bottom as usize {
                cropped[y] = leaf[y] & columns;
            }
            return self.add_leaf(cropped);
        }
        // An edge cuts all the squares of a level that it crosses in the same place.
        let crossed = [
            left > 0,
            right < square.side(),
            top > 0,
            bottom < square.side(),
        ];
        self.remember(
            memo,
            (square.level, (square.node, crossed)),
            |builder, memo| {
                let quarters = square.quarters(builder);
                builder.add_branch_of(square.level, |builder, index| {
                    builder.crop_node(quarters[index], area, memo)
                })
            },
        )
    }

    fn combine_nodes(
        &mut self,
        level: u32,
        pair: [NodeId; 2],
        rows: fn(u16, u16) -> u16,
        memo: &mut Memo<[NodeId; 2]>,
    ) -> Result<NodeId> {
        let kept_if = |a: u16, b: u16, node| if rows(a, b) == 1 { node } else { EMPTY };
        match pair {
            [a, EMPTY] => return Ok(kept_if(1, 0, a)),
            [EMPTY, b] => return Ok(kept_if(0, 1, b)),
            [a, b] if a == b => return Ok(kept_if(1, 1, a)),
            _ => {}
        }
        if level == LEAF_LEVEL {
            let [a, b] = pair.map(|node| self.leaf(node));
            return self.add_leaf(std::array::from_fn(|y| rows(a[y], b[y])));
        }
        self.remember(memo, (level, pair), |builder, memo| {
            let [a, b] = pair.map(|node| builder.quarters(level, node));
            builder.add_branch_of(level, |builder, index| {
                builder.combine_nodes(level - 1, [a[index], b[index]], rows, memo)
            })
        })
    }

    /// Adds the branch whose quarters `make` gives, by their index.
    fn add_branch_of(
        &mut self,
        level: u32,
        mut make: impl FnMut(&mut Self, usize) -> Result<NodeId>,
    ) -> Result<NodeId> {
        let mut quarters = [EMPTY; 4];
        for (index, quarter) in quarters.iter_mut().enumerate() {
            *quarter = make(self, index)?;
        }
        self.add_branch(level, quarters)
    }

    /// The node that `memo` has for `key`, which `make` gives the first time.
    fn remember<K: Eq + Hash>(
        &mut self,
        memo: &mut Memo<K>,
        key: (u32, K),
        make: impl FnOnce(&mut Self, &mut Memo<K>) -> Result<NodeId>,
    ) -> Result<NodeId> {
        if let Some(&node) = memo.get(&key) {
            return Ok(node);
        }
        let node = make(self, memo)?;
        // A map may be half empty.
        self.reserve(2 * size_of::<((u32, K), NodeId)>())?;
        memo.insert(key, node);
        Ok(node)
    }
}

/// The leaf that starts at `(x, y)` in a group of four.
fn leaf_window(group: [Leaf; 4], x: usize, y: usize) -> Leaf {
    let [north_west, north_east, south_west, south_east] = group;
    let (west, east) = ([north_west, south_west], [north_east, south_east]);
    let (west, east) = (&west.as_flattened()[y..], &east.as_flattened()[y..]);
    std::array::from_fn(|row| {
        ((u32::from(east[row]) << LEAF_SIDE | u32::from(west[row])) >> x) as u16
    })
}
