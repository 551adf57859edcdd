//! Counting the live cells in rectangles of a tree, without visiting them.

use rustc_hash::FxHashMap;

use super::nodes::{EMPTY, LEAF_LEVEL, NodeId, Nodes, Point, Square, leaf_population};
use super::tree::Quadtree;
use crate::{Rect, low_bits};

/// Nodes below this level are counted faster than they are looked up.
const LOWEST_REMEMBERED: u32 = 7;

/// The most counts to remember. They take about 100 bytes each.
const MOST_REMEMBERED: usize = 1 << 17;

/// The part of a node that is so wide and so high, from its top-left corner.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Part {
    level: u32,
    node: NodeId,
    width: i128,
    height: i128,
}

/// Counts the live cells in many rectangles of one tree, exactly.
///
/// A node that lies wholly inside a rectangle has a known population. An edge cuts all the nodes
/// of a level in the same place, so what it leaves of a node is counted once and remembered.
/// Rectangles whose sides are a power of two all cut nodes alike, and are the fastest.
pub struct AreaCounter<'a> {
    tree: &'a Quadtree,
    /// Of each branch, from the level above the leaves upwards.
    populations: Vec<Vec<u128>>,
    remembered: FxHashMap<Part, u128>,
}

impl<'a> AreaCounter<'a> {
    /// It takes about as much memory as the tree's branches.
    pub fn new(tree: &'a Quadtree) -> Self {
        let mut counter = Self {
            tree,
            populations: Vec::new(),
            remembered: FxHashMap::default(),
        };
        for level in LEAF_LEVEL + 1..=tree.root().level {
            let of_quarter = |&node: &NodeId| counter.population(level - 1, node);
            let branches = tree.branches(level).iter();
            let populations = branches.map(|quarters| quarters.iter().map(of_quarter).sum());
            counter.populations.push(populations.collect());
        }
        counter
    }

    /// Cuts `row` into columns that are `width` cells wide, the last perhaps less, and adds the
    /// live cells of each to its place in `counts`.
    pub fn count_columns(&mut self, row: Rect, width: u64, counts: &mut [u128]) {
        let longest_side = width.min(row.width).max(row.height);
        let small_level = longest_side.ilog2().max(LEAF_LEVEL);
        let mut pending = vec![self.tree.root()];
        while let Some(square) = pending.pop() {
            if square.node == EMPTY || !square.meets(row) {
                continue;
            }
            if square.level > small_level {
                pending.extend(square.quarters(self.tree));
            } else {
                self.count_square(square, row, width, counts);
            }
        }
    }

    /// Does the same for the cells of one square, which meets the row.
    fn count_square(&mut self, square: Square, row: Rect, width: u64, counts: &mut [u128]) {
        let Point { x, y } = square.corner;
        let (top, bottom) = (i128::from(row.y) - y, i128::from(row.bottom()) - y);
        let mut left_of = |column: u64| {
            let width = i128::from(column) - x;
            self.top_left(square, width, bottom) - self.top_left(square, width, top)
        };
        let first = x.max(row.x.into()) as u64;
        let end = (x + square.side()).min(row.right().into()) as u64;

        let mut index = (first - row.x) / width;
        let mut edge = row.x + index * width;
        let mut counted = left_of(edge);
        while edge < end {
            edge = edge.saturating_add(width).min(end);
            let so_far = left_of(edge);
            counts[index as usize] += so_far - counted;
            counted = so_far;
            index += 1;
        }
    }

    /// The live cells of a square that lie within so many of its first columns and rows.
    #[inline]
    fn top_left(&mut self, square: Square, width: i128, height: i128) -> u128 {
        let part = Part {
            level: square.level,
            node: square.node,
            width,
            height,
        };
        self.count(part, true)
    }

    /// A part that is cut by two edges is seldom met again, unless it `is_whole_query`.
    #[inline]
    fn count(&mut self, mut part: Part, is_whole_query: bool) -> u128 {
        if part.node == EMPTY || part.width <= 0 || part.height <= 0 {
            return 0;
        }
        let side = 1 << part.level;
        part.width = part.width.min(side);
        part.height = part.height.min(side);
        let edges = u32::from(part.width < side) + u32::from(part.height < side);
        if edges == 0 {
            return self.population(part.level, part.node);
        }
        if part.level < LOWEST_REMEMBERED || (edges == 2 && !is_whole_query) {
            return self.count_afresh(part);
        }
        if let Some(&count) = self.remembered.get(&part) {
            return count;
        }
        let count = self.count_afresh(part);
        if self.remembered.len() == MOST_REMEMBERED {
            self.remembered.clear();
        }
        self.remembered.insert(part, count);
        count
    }

    fn count_afresh(&mut self, part: Part) -> u128 {
        if part.level == LEAF_LEVEL {
            let columns = low_bits(part.width as u64) as u16;
            let mut leaf = self.tree.leaf(part.node).map(|row| row & columns);
            leaf[part.height as usize..].fill(0);
            return leaf_population(&leaf).into();
        }
        let half = 1 << (part.level - 1);
        let mut count = 0;
        for (index, node) in (0..).zip(self.tree.quarters(part.level, part.node)) {
            let quarter = Part {
                level: part.level - 1,
                node,
                width: part.width - half * (index % 2),
                height: part.height - half * (index / 2),
            };
            count += self.count(quarter, false);
        }
        count
    }

    #[inline]
    fn population(&self, level: u32, node: NodeId) -> u128 {
        match level {
            LEAF_LEVEL => leaf_population(&self.tree.leaf(node)).into(),
            _ => self.populations[(level - LEAF_LEVEL - 1) as usize][node as usize],
        }
    }
}
