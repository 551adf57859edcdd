//! Making a tree, node by node.

use std::hash::{BuildHasher, Hash};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use super::nodes::{EMPTY, LEAF_LEVEL, LEAF_SIDE, Leaf, NodeId, Nodes, Quarters, Square};
use super::tree::Quadtree;
use crate::{Error, Result};

/// Takes nodes, quarters first, and gives equal ones the same number.
///
/// ```
/// use parlife_model::quadtree::{EMPTY, Point, Square, TreeBuilder};
///
/// let mut builder = TreeBuilder::new(1 << 20);
/// let mut node = builder.add_leaf([1; 16])?;
/// for level in 5..=50 {
///     node = builder.add_branch(level, [node, node, node, EMPTY])?;
/// }
/// let tree = builder.finish(Square { level: 50, node, corner: Point::default() })?;
/// assert_eq!(tree.population(), 16 * 3u128.pow(46));
/// # Ok::<(), parlife_model::Error>(())
/// ```
pub struct TreeBuilder {
    leaves: Level<Leaf>,
    /// From the level above the leaves upwards.
    branches: Vec<Level<Quarters>>,
    budget: Budget,
}

impl TreeBuilder {
    /// A builder that holds only the empty nodes. It fails once it would take more than
    /// `max_memory` bytes, with the tree that it finishes.
    pub fn new(max_memory: u64) -> Self {
        Self {
            leaves: Level::new([0; LEAF_SIDE]),
            branches: Vec::new(),
            budget: Budget {
                used: 0,
                limit: max_memory,
            },
        }
    }

    /// The number of the leaf with these cells.
    #[inline]
    pub fn add_leaf(&mut self, leaf: Leaf) -> Result<NodeId> {
        self.leaves.add(leaf, &mut self.budget)
    }

    /// The number of the branch on `level` with these quarters, which it has given out before.
    #[inline]
    pub fn add_branch(&mut self, level: u32, quarters: Quarters) -> Result<NodeId> {
        let index = (level - LEAF_LEVEL - 1) as usize;
        if index >= self.branches.len() {
            self.branches
                .resize_with(index + 1, || Level::new([EMPTY; 4]));
        }
        self.branches[index].add(quarters, &mut self.budget)
    }

    /// Adds all of a tree's nodes, and returns its root under the number that it has here.
    pub fn add_tree(&mut self, tree: &Quadtree) -> Result<Square> {
        let leaves = tree.leaves().iter().map(|&leaf| self.add_leaf(leaf));
        let mut numbers: Vec<NodeId> = leaves.collect::<Result<_>>()?;
        let root = tree.root();
        for level in LEAF_LEVEL + 1..=root.level {
            let add = |quarters: &Quarters| {
                self.add_branch(level, quarters.map(|node| numbers[node as usize]))
            };
            numbers = tree
                .branches(level)
                .iter()
                .map(add)
                .collect::<Result<_>>()?;
        }
        Ok(Square {
            node: numbers[root.node as usize],
            ..root
        })
    }

    /// Counts `bytes` that the caller needs beside the nodes against the limit.
    #[inline]
    pub fn reserve(&mut self, bytes: usize) -> Result<()> {
        self.budget.take(bytes)
    }

    /// Gives back bytes that were reserved.
    pub fn release(&mut self, bytes: usize) {
        self.budget.used -= bytes as u64;
    }

    /// The tree under `root`. It fails if a cell lies outside every grid.
    pub fn finish(mut self, root: Square) -> Result<Quadtree> {
        // The indexes make room for the copy.
        self.leaves.index = HashTable::new();
        for level in &mut self.branches {
            level.index = HashTable::new();
        }
        Quadtree::copy_of(&self, root, self.budget.limit)
    }

    fn branches(&self, level: u32) -> &[Quarters] {
        match self.branches.get((level - LEAF_LEVEL - 1) as usize) {
            Some(level) => &level.nodes,
            None => &[[EMPTY; 4]],
        }
    }
}

impl Nodes for TreeBuilder {
    fn count(&self, level: u32) -> usize {
        match level {
            LEAF_LEVEL => self.leaves.nodes.len(),
            _ => self.branches(level).len(),
        }
    }

    #[inline]
    fn leaf(&self, node: NodeId) -> Leaf {
        self.leaves.nodes[node as usize]
    }

    #[inline]
    fn quarters(&self, level: u32, node: NodeId) -> Quarters {
        self.branches(level)[node as usize]
    }
}

struct Budget {
    used: u64,
    limit: u64,
}

impl Budget {
    #[inline]
    fn take(&mut self, bytes: usize) -> Result<()> {
        self.used += bytes as u64;
        if self.used > self.limit {
            return Err(Error::past_limit(self.limit));
        }
        Ok(())
    }
}

/// The nodes of one level in order of birth, and an index that finds one by its content.
struct Level<T> {
    nodes: Vec<T>,
    /// It leaves out the empty node.
    index: HashTable<NodeId>,
}

impl<T: Copy + Eq + Hash> Level<T> {
    /// A node is held twice at the end, while it is copied and its index is gone. Before that the
    /// index takes up to 12 bytes for it, and the array has spare room that is never touched.
    const BYTES_PER_NODE: usize = 2 * size_of::<T>() + 2 * size_of::<NodeId>();

    fn new(empty: T) -> Self {
        Self {
            nodes: vec![empty],
            index: HashTable::new(),
        }
    }

    #[inline]
    fn add(&mut self, node: T, budget: &mut Budget) -> Result<NodeId> {
        let nodes = &mut self.nodes;
        if node == nodes[EMPTY as usize] {
            return Ok(EMPTY);
        }
        let entry = self.index.entry(
            FxBuildHasher.hash_one(node),
            |&number| nodes[number as usize] == node,
            |&number| FxBuildHasher.hash_one(nodes[number as usize]),
        );
        match entry {
            Entry::Occupied(entry) => Ok(*entry.get()),
            Entry::Vacant(entry) => {
                budget.take(Self::BYTES_PER_NODE)?;
                let Ok(number) = NodeId::try_from(nodes.len()) else {
                    crate::refuse!(Limit, "a level of the tree has more than 2^32 nodes");
                };
                nodes.push(node);
                entry.insert(number);
                Ok(number)
            }
        }
    }
}
