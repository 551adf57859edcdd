//! Collecting garbage.
//!
//! A node refers only to the level below. So one pass down the levels marks all that is in use, and
//! one pass up closes the gaps in each table. The nodes stay in order of birth.

use parlife_model::quadtree::{EMPTY, LEAF_LEVEL, NodeId, Quarters, Square};

use super::key::{FIRST_MARK, UNCLAIMED};
use super::levels::{Store, TableId};
use super::table::Table;

/// What a collection keeps beside the trees under its roots.
#[derive(Clone, Copy)]
pub(crate) enum Keep<'a> {
    Nothing,
    /// These nodes too, and the result of every node that is kept.
    Results(&'a [(TableId, NodeId)]),
}

/// The nodes of one table that are kept.
struct Marks {
    words: Vec<u64>,
}

impl Marks {
    fn new(nodes: usize) -> Self {
        let mut marks = Self {
            words: vec![0; nodes.div_ceil(64)],
        };
        marks.insert(EMPTY);
        marks
    }

    fn insert(&mut self, node: NodeId) {
        self.words[node as usize / 64] |= 1 << (node % 64);
    }

    fn iter(&self) -> impl Iterator<Item = NodeId> {
        let bits = parlife_model::Span {
            x: 0,
            y: 0,
            bits: &self.words,
        };
        bits.columns().map(|node| node as NodeId)
    }

    /// A function from the old number of a kept node to its new one.
    fn renumbering(&self) -> impl Fn(NodeId) -> NodeId {
        let count_before = |count: &mut NodeId, word: &u64| {
            Some(std::mem::replace(count, *count + word.count_ones()))
        };
        let before: Vec<NodeId> = self.words.iter().scan(0, count_before).collect();
        move |node| {
            let word = node as usize / 64;
            before[word] + (self.words[word] & ((1 << (node % 64)) - 1)).count_ones()
        }
    }
}

impl Store {
    /// Drops all other nodes, and gives the `roots` their new numbers.
    pub(crate) fn collect(&mut self, roots: &mut [&mut Square], keep: Keep<'_>) {
        let (pending, keeps_results) = match keep {
            Keep::Nothing => (&[][..], false),
            Keep::Results(pending) => (pending, true),
        };
        // Both are indexed from the leaves up. The leaves have no partial table.
        let mut full = vec![Marks::new(self.leaves.len())];
        let mut partial = vec![Marks::new(1)];
        for level in &mut self.levels {
            level.partial.truncate(usize::from(keeps_results));
            full.push(Marks::new(level.full.len()));
            partial.push(Marks::new(
                level.partial.first().map_or(1, |table| table.1.len()),
            ));
        }
        let trees = roots
            .iter()
            .map(|root| (TableId::full(root.level), root.node));
        for (table, node) in trees.chain(pending.iter().copied()) {
            let marks = if table.is_partial {
                &mut partial
            } else {
                &mut full
            };
            marks[(table.level - LEAF_LEVEL) as usize].insert(node);
        }

        for (index, level) in self.levels.iter().enumerate().rev() {
            let (below, own) = full.split_at_mut(index + 1);
            mark_below(&level.full, &own[0], &mut below[index], keeps_results);
            if let Some((_, table)) = level.partial.first() {
                mark_below(table, &partial[index + 1], &mut below[index], keeps_results);
            }
        }

        self.leaves.retain(full[0].iter(), |_, ()| {});
        for (index, level) in self.levels.iter_mut().enumerate() {
            let below = full[index].renumbering();
            compact(&mut level.full, &full[index + 1], &below, keeps_results);
            if let Some((_, table)) = level.partial.first_mut() {
                compact(table, &partial[index + 1], &below, keeps_results);
            }
        }
        for root in roots {
            root.node = full[(root.level - LEAF_LEVEL) as usize].renumbering()(root.node);
        }
    }
}

/// Marks what the marked nodes of a table refer to.
fn mark_below(table: &Table<Quarters>, own: &Marks, below: &mut Marks, keeps_results: bool) {
    for node in own.iter() {
        for &quarter in table.key(node) {
            below.insert(quarter);
        }
        let result = table.result(node);
        if keeps_results && result < FIRST_MARK {
            below.insert(result);
        }
    }
}

/// Keeps the marked nodes, and gives them the new numbers of the level below.
fn compact(
    table: &mut Table<Quarters>,
    own: &Marks,
    renumber: &impl Fn(NodeId) -> NodeId,
    keeps_results: bool,
) {
    table.retain(own.iter(), |quarters, result| {
        *quarters = quarters.map(renumber);
        let result = result.get_mut();
        *result = if keeps_results && *result < FIRST_MARK {
            renumber(*result)
        } else {
            UNCLAIMED
        };
    });
}
