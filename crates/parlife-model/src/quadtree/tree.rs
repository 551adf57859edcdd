//! The finished tree.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::bounds::bounds;
use super::nodes::{
    self, EMPTY, LEAF_LEVEL, LEAF_SIDE, Leaf, NodeId, Nodes, Quarters, Square, leaf_population,
};
use super::spans::for_each_span;
use crate::{Error, Rect, Result, SpanSink};

/// A set of live cells, in which equal squares are stored once.
///
/// A node of level k is a square of side 2^k. A *leaf* holds 16 × 16 cells, and a *branch* names
/// four nodes of the level below. No two nodes of a level have the same cells. So a regular pattern
/// takes memory by its variety and not by its size, and 10^30 cells may fit in a few kilobytes. A
/// soup has no equal squares, and takes a little over a bit a cell.
///
/// Each level is an array. Node 0 is [`EMPTY`], and the others follow in the order in which a walk
/// from the root first meets them, taking quarters in their order. There are no other nodes. So two
/// trees whose roots cover the same square are `==` exactly if they have the same cells, and
/// [`Quadtree::centred_on`] gives any tree such a root.
///
/// The root's corner may be anywhere, and need not be a multiple of anything. The live cells have
/// grid coordinates. A tree never changes, and a clone shares its nodes.
#[derive(Clone)]
pub struct Quadtree {
    levels: Arc<Levels>,
    root: Square,
    bounds: Option<Rect>,
}

struct Levels {
    leaves: Vec<Leaf>,
    /// From the level above the leaves to the root's.
    branches: Vec<Vec<Quarters>>,
    population: OnceLock<u128>,
}

impl Quadtree {
    /// A copy of the nodes under `root`, which takes at most `max_memory` bytes to make. It needs
    /// no hashing, since a store has no two equal nodes. It fails if a cell lies outside every grid.
    pub fn copy_of(nodes: &impl Nodes, root: Square, max_memory: u64) -> Result<Self> {
        let bounds = bounds(nodes, root)?;
        let mut bytes = 0;
        let mut take = |more: usize| {
            bytes += more as u64;
            if bytes > max_memory {
                return Err(Error::memory(bytes.into(), max_memory));
            }
            Ok(())
        };

        // The store's numbers for the nodes of one level, in the order of their new ones.
        let mut wanted = vec![EMPTY, root.node];
        wanted.dedup();
        let root_node = (wanted.len() - 1) as NodeId;
        let mut branches = Vec::new();
        for level in (LEAF_LEVEL + 1..=root.level).rev() {
            take(wanted.len() * size_of::<Quarters>())?;
            let mut new_numbers = vec![EMPTY; nodes.count(level - 1)];
            let mut wanted_below = vec![EMPTY];
            let mut renumber = |node: NodeId| {
                let number = &mut new_numbers[node as usize];
                if *number == EMPTY && node != EMPTY {
                    *number = wanted_below.len() as NodeId;
                    wanted_below.push(node);
                }
                *number
            };
            let copy = |&node: &NodeId| nodes.quarters(level, node).map(&mut renumber);
            branches.push(wanted.iter().map(copy).collect());
            wanted = wanted_below;
        }
        branches.reverse();
        take(wanted.len() * size_of::<Leaf>())?;
        Ok(Self {
            levels: Arc::new(Levels {
                leaves: wanted.into_iter().map(|node| nodes.leaf(node)).collect(),
                branches,
                population: OnceLock::new(),
            }),
            root: Square {
                node: root_node,
                ..root
            },
            bounds,
        })
    }

    /// The same cells, so many to the right and down. It takes no time, because the nodes move
    /// with them. It fails if a cell would lie outside every grid.
    pub fn moved(&self, right: i128, down: i128) -> Result<Self> {
        let root = Square {
            corner: self.root.corner.moved(right, down),
            ..self.root
        };
        Ok(Self {
            levels: Arc::clone(&self.levels),
            root,
            bounds: bounds(self, root)?,
        })
    }

    /// The highest node, and where it lies.
    pub fn root(&self) -> Square {
        self.root
    }

    /// The leaves, by number.
    pub fn leaves(&self) -> &[Leaf] {
        &self.levels.leaves
    }

    /// The branches of a level above the leaves and no higher than the root, by number.
    #[inline]
    pub fn branches(&self, level: u32) -> &[Quarters] {
        &self.levels.branches[(level - LEAF_LEVEL - 1) as usize]
    }

    /// The bytes that its nodes take.
    pub fn memory(&self) -> u64 {
        let branches: usize = self.levels.branches.iter().map(Vec::len).sum();
        (size_of_val(self.leaves()) + branches * size_of::<Quarters>()) as u64
    }

    /// The smallest rectangle around the live cells, if there are any.
    pub fn bounds(&self) -> Option<Rect> {
        self.bounds
    }

    /// The number of live cells.
    pub fn population(&self) -> u128 {
        let count = || {
            self.fold(
                |leaf| leaf_population(leaf).into(),
                |_, quarters: [u128; 4]| quarters.into_iter().sum(),
            )
        };
        *self.levels.population.get_or_init(count)
    }

    /// The fewest bytes that the cells take outside a tree: a bit for each cell of every 64 × 64
    /// square that has a live one.
    pub fn expanded_memory(&self) -> u128 {
        const WORD_LEVEL: u32 = 6;
        let squares = self.fold(
            |leaf| u128::from(*leaf != [0; LEAF_SIDE]),
            |level, quarters| match quarters.into_iter().sum() {
                squares if level > WORD_LEVEL => squares,
                squares => u128::min(squares, 1),
            },
        );
        squares * (64 * 64 / 8)
    }

    /// Refuses cells that cannot fit in `max_memory` bytes outside a tree.
    pub fn check_expansion(&self, max_memory: u64) -> Result<()> {
        let needed = self.expanded_memory();
        if needed > u128::from(max_memory) {
            return Err(Error::memory(needed, max_memory)
                .advise("only HashLife, in one process, holds a pattern as a tree"));
        }
        Ok(())
    }

    /// Gives all the live cells in no set order, or fails at once as [`Quadtree::check_expansion`] does.
    pub fn expand(&self, max_memory: u64, sink: &mut SpanSink<'_>) -> Result<()> {
        self.check_expansion(max_memory)?;
        self.for_each_span_unsorted(self.bounds.unwrap_or_default(), sink)
    }

    /// A value for the root, made from one for each leaf by joining those of each branch's quarters.
    /// `of_branch` gets the branch's level too. Each node is visited once.
    pub fn fold<T: Copy>(
        &self,
        of_leaf: impl Fn(&Leaf) -> T,
        of_branch: impl Fn(u32, [T; 4]) -> T,
    ) -> T {
        let mut values: Vec<T> = self.leaves().iter().map(of_leaf).collect();
        for (level, branches) in (LEAF_LEVEL + 1..).zip(&self.levels.branches) {
            let join =
                |quarters: &Quarters| of_branch(level, quarters.map(|node| values[node as usize]));
            values = branches.iter().map(join).collect();
        }
        values[self.root.node as usize]
    }

    /// Whether a cell is alive.
    pub fn is_alive(&self, x: u64, y: u64) -> bool {
        nodes::is_alive(self, self.root, x, y)
    }

    /// Gives the live cells inside `area`, sorted by y and then x, in spans that are not empty.
    pub fn for_each_span(&self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()> {
        for_each_span(self, self.root, area, sink)
    }

    /// Gives the live cells inside `area` a small square at a time, which takes no memory to speak of.
    pub fn for_each_span_unsorted(&self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()> {
        const SORTED_LEVEL: u32 = 10;
        let mut pending = vec![self.root];
        while let Some(square) = pending.pop() {
            if square.level <= SORTED_LEVEL {
                for_each_span(self, square, area, sink)?;
            } else if square.node != EMPTY && square.meets(area) {
                pending.extend(square.quarters(self).into_iter().rev());
            }
        }
        Ok(())
    }
}

impl Nodes for Quadtree {
    fn count(&self, level: u32) -> usize {
        match level {
            LEAF_LEVEL => self.leaves().len(),
            _ => self.branches(level).len(),
        }
    }

    #[inline]
    fn leaf(&self, node: NodeId) -> Leaf {
        self.levels.leaves[node as usize]
    }

    #[inline]
    fn quarters(&self, level: u32, node: NodeId) -> Quarters {
        self.branches(level)[node as usize]
    }
}

impl PartialEq for Quadtree {
    fn eq(&self, other: &Self) -> bool {
        self.root == other.root
            && self.levels.branches == other.levels.branches
            && self.levels.leaves == other.levels.leaves
    }
}

impl Eq for Quadtree {}

impl fmt::Debug for Quadtree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Quadtree")
            .field("root", &self.root)
            .field("bounds", &self.bounds)
            .finish_non_exhaustive()
    }
}
