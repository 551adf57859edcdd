//! The tables of all levels, within one limit on memory.

use parlife_model::quadtree::{
    LEAF_LEVEL, Leaf, NodeId, Nodes, Quadtree, Quarters, Reshape, Square,
};
use parlife_model::{Error, Result};

use super::births::Births;
use super::key::{FIRST_MARK, Key};
use super::table::{Lookups, Table};

/// The level of the branches whose quarters are leaves.
pub(crate) const LOWEST_BRANCH: u32 = LEAF_LEVEL + 1;
/// The partial tables that a level keeps. A series takes turns with two lengths of jump or three.
const MOST_PARTIAL_TABLES: usize = 4;
/// Up to this capacity a table grows fourfold, because it takes little memory either way.
const SMALL_TABLE: usize = 1 << 14;

/// Names a table of branches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct TableId {
    pub(crate) level: u32,
    /// Whether it is the level's partial table for the present jump.
    pub(crate) is_partial: bool,
}

impl TableId {
    /// The table of the nodes that trees are made of.
    pub(crate) fn full(level: u32) -> Self {
        Self {
            level,
            is_partial: false,
        }
    }

    /// The table in which a jump ends on `level`.
    pub(crate) fn ending(jump: u64, level: u32) -> Self {
        Self {
            level,
            is_partial: u128::from(Self::remainder(jump, level)) != 1 << (level - 2),
        }
    }

    /// The generations at the end of a jump, at least one, that are left for a node on `level` after
    /// all the full results that fit before them.
    pub(crate) fn remainder(jump: u64, level: u32) -> u64 {
        ((jump - 1) & parlife_model::low_bits((level - 2).into())) + 1
    }
}

/// Every node that has been made since the last collection.
///
/// A node on level k has room for its *full* result, which is 2^(k-2) generations ahead. A jump of
/// any other length needs nearer results too, but only of one distance on each level. Squares that
/// want those are looked up in a *partial* table for that distance. So a jump of any length takes
/// one pass, and a change of length forgets nothing.
pub(crate) struct Store {
    pub(super) leaves: Table<Leaf>,
    /// From [`LOWEST_BRANCH`] up.
    pub(super) levels: Vec<Level>,
    counts_births: bool,
    /// The most bytes that the tables may take.
    pub(crate) limit: u64,
    /// The bytes that the present operation needs beside them.
    reserved: u64,
    /// The bytes that were left when the tables were last measured.
    unreserved: u64,
}

pub(super) struct Level {
    pub(super) full: Table<Quarters>,
    /// Each with its generations, the latest first.
    pub(super) partial: Vec<(u64, Table<Quarters>)>,
}

impl Store {
    pub(crate) fn new(counts_births: bool, limit: u64) -> Result<Self> {
        let mut store = Self {
            leaves: Table::new(0)?,
            levels: Vec::new(),
            counts_births,
            limit,
            reserved: 0,
            unreserved: 0,
        };
        store.extend_to(LOWEST_BRANCH)?;
        Ok(store)
    }

    /// The bytes of all tables.
    pub(crate) fn memory(&self) -> u64 {
        let of_level = |level: &Level| {
            let partial = level.partial.iter().map(|(_, table)| table.bytes());
            level.full.bytes() + partial.sum::<u64>()
        };
        self.leaves.bytes() + self.levels.iter().map(of_level).sum::<u64>()
    }

    /// Gives back all that has been [reserved](Reshape::reserve).
    pub(crate) fn release(&mut self) {
        self.reserved = 0;
        self.unreserved = 0;
    }

    fn spare(&self) -> u64 {
        self.limit.saturating_sub(self.memory() + self.reserved)
    }

    #[inline(always)]
    pub(crate) fn leaves(&self) -> &Table<Leaf> {
        &self.leaves
    }

    #[inline(always)]
    pub(crate) fn table(&self, id: TableId) -> &Table<Quarters> {
        let level = &self.levels[(id.level - LOWEST_BRANCH) as usize];
        if id.is_partial {
            &level.partial[0].1
        } else {
            &level.full
        }
    }

    fn table_mut(&mut self, id: TableId) -> &mut Table<Quarters> {
        let level = &mut self.levels[(id.level - LOWEST_BRANCH) as usize];
        if id.is_partial {
            &mut level.partial[0].1
        } else {
            &mut level.full
        }
    }

    fn new_table(&self, level: u32) -> Result<Table<Quarters>> {
        if self.counts_births {
            Table::new(Births::width(level))
        } else {
            Table::new(0)
        }
    }

    fn extend_to(&mut self, top: u32) -> Result<()> {
        for level in LOWEST_BRANCH + self.levels.len() as u32..=top {
            self.levels.push(Level {
                full: self.new_table(level)?,
                partial: Vec::new(),
            });
        }
        Ok(())
    }

    /// Makes the partial tables up to level `top` those for a jump of this length.
    pub(crate) fn prepare(&mut self, jump: u64, top: u32) -> Result<()> {
        self.extend_to(top)?;
        for level in (LOWEST_BRANCH..=top).filter(|&level| TableId::ending(jump, level).is_partial)
        {
            let generations = TableId::remainder(jump, level);
            let index = (level - LOWEST_BRANCH) as usize;
            let tables = &mut self.levels[index].partial;
            if let Some(place) = tables.iter().position(|table| table.0 == generations) {
                tables[..=place].rotate_right(1);
            } else {
                tables.truncate(MOST_PARTIAL_TABLES - 1);
                let table = self.new_table(level)?;
                self.levels[index].partial.insert(0, (generations, table));
            }
        }
        Ok(())
    }

    /// Makes room for `more` nodes in a table. One of [`LEAF_LEVEL`] stands for the leaves.
    pub(crate) fn make_room(&mut self, id: TableId, more: usize) -> Result<()> {
        let (spare, limit) = (self.spare(), self.limit);
        if id.level == LEAF_LEVEL {
            grow(&mut self.leaves, more, spare, limit)
        } else {
            grow(self.table_mut(id), more, spare, limit)
        }
    }

    /// Adds a tree's nodes, and returns its root under the number that it has here.
    pub(crate) fn add_tree(&mut self, tree: &Quadtree) -> Result<Square> {
        let root = tree.root();
        self.extend_to(root.level)?;
        self.make_room(TableId::full(LEAF_LEVEL), tree.leaves().len())?;
        let mut numbers = add_all(&mut self.leaves, tree.leaves().iter().copied());
        for level in LOWEST_BRANCH..=root.level {
            let (id, branches) = (TableId::full(level), tree.branches(level));
            self.make_room(id, branches.len())?;
            let renumber = |quarters: &Quarters| quarters.map(|node| numbers[node as usize]);
            numbers = add_all(self.table_mut(id), branches.iter().map(renumber));
        }
        Ok(Square {
            node: numbers[root.node as usize],
            ..root
        })
    }
}

/// Enlarges a table that lacks room for `more` nodes, by less than usual if few bytes are `spare`.
fn grow<K: Key>(table: &mut Table<K>, more: usize, spare: u64, limit: u64) -> Result<()> {
    let (needed, present) = (table.len() + more, table.capacity());
    if needed <= present {
        return Ok(());
    }
    let factor = if present < SMALL_TABLE { 4 } else { 2 };
    let choices = [factor * present, present + present / 4].map(|wanted| wanted.max(needed));
    // The nodes may be there twice while they are copied.
    let fits = |&capacity: &usize| {
        let peak = table.bytes_for(capacity).max(2 * table.bytes());
        capacity <= FIRST_MARK as usize && peak <= spare + table.bytes()
    };
    match choices.into_iter().find(fits) {
        Some(capacity) => table.grow(capacity),
        None => Err(Error::past_limit(limit)),
    }
}

/// The numbers of some nodes, for which the table has room.
fn add_all<K: Key>(
    table: &mut Table<K>,
    mut keys: impl ExactSizeIterator<Item = K>,
) -> Vec<NodeId> {
    const BATCH: usize = 1024;

    let mut numbers = vec![0; keys.len()];
    let mut batch = Vec::new();
    let mut lookups = Lookups::default();
    for numbers in numbers.chunks_mut(BATCH) {
        batch.clear();
        batch.extend(keys.by_ref().take(BATCH));
        // SAFETY: the table is borrowed mutably.
        let added = unsafe { table.intern::<false>(&batch, numbers, &mut lookups) };
        assert!(added.is_ok(), "the table has room");
    }
    numbers
}

impl Nodes for Store {
    fn count(&self, level: u32) -> usize {
        match level {
            LEAF_LEVEL => self.leaves.len(),
            _ => self.table(TableId::full(level)).len(),
        }
    }

    #[inline]
    fn leaf(&self, node: NodeId) -> Leaf {
        *self.leaves.key(node)
    }

    #[inline]
    fn quarters(&self, level: u32, node: NodeId) -> Quarters {
        *self.table(TableId::full(level)).key(node)
    }
}

impl Reshape for Store {
    fn add_leaf(&mut self, leaf: Leaf) -> Result<NodeId> {
        loop {
            match self.leaves.intern_one(&leaf) {
                Ok(node) => return Ok(node),
                Err(_) => self.make_room(TableId::full(LEAF_LEVEL), 1)?,
            }
        }
    }

    fn add_branch(&mut self, level: u32, quarters: Quarters) -> Result<NodeId> {
        let id = TableId::full(level);
        self.extend_to(level)?;
        loop {
            match self.table_mut(id).intern_one(&quarters) {
                Ok(node) => return Ok(node),
                Err(_) => self.make_room(id, 1)?,
            }
        }
    }

    fn reserve(&mut self, bytes: usize) -> Result<()> {
        /// Measuring visits every table, so it is done only once for so many bytes.
        const STEP: u64 = 1 << 16;

        let bytes = bytes as u64;
        if bytes > self.unreserved {
            self.unreserved = self.spare().min(bytes + STEP);
        }
        self.unreserved =
            (self.unreserved.checked_sub(bytes)).ok_or_else(|| Error::past_limit(self.limit))?;
        self.reserved += bytes;
        Ok(())
    }
}
