//! A set of cells that can be looked into, which a simulation's stream of spans cannot.

use std::collections::BTreeSet;

use parlife_core::{Error, Result, Simulation, Span};
use rustc_hash::FxHashMap;

/// The side of a block, whose rows are words.
const SIDE: i64 = 64;
type Block = [u64; SIDE as usize];
/// A block, and its share of a table that is half full.
const BLOCK_BYTES: u64 = size_of::<Block>() as u64 + 64;

/// A cell in a listing's coordinates.
type Cell = (i64, i64);

/// A bit a cell, in blocks that are stored only where cells live. It has no grid, so it also
/// holds cells that a program listed outside one.
pub(super) struct CellSet {
    blocks: FxHashMap<Cell, Box<Block>>,
    population: u64,
    max_memory: u64,
}

impl CellSet {
    pub(super) fn new(max_memory: u64) -> Self {
        Self {
            blocks: FxHashMap::default(),
            population: 0,
            max_memory,
        }
    }

    pub(super) fn of(simulation: &Simulation, max_memory: u64) -> Result<Self> {
        let (mut set, grid) = (Self::new(max_memory), simulation.grid());
        simulation.for_each_span(grid.area(), &mut |span| {
            let (x, y) = (
                span.x.wrapping_sub(grid.x.zero()) as i64,
                span.y.wrapping_sub(grid.y.zero()) as i64,
            );
            let mut words = span.bits.iter().zip((x..).step_by(64));
            words.try_for_each(|(&bits, x)| set.insert(x, y, bits).map(drop))
        })?;
        Ok(set)
    }

    /// Adds the cell `(x + i, y)` for each set bit `i`, and says whether all of them are new.
    pub(super) fn insert(&mut self, x: i64, y: i64, bits: u64) -> Result<bool> {
        let (shifted, mut repeated) = (u128::from(bits) << x.rem_euclid(SIDE), 0);
        for (word, step) in [(shifted as u64, 0), ((shifted >> 64) as u64, 1)] {
            if word != 0 {
                let block = self
                    .blocks
                    .entry((x.div_euclid(SIDE) + step, y.div_euclid(SIDE)));
                let row =
                    &mut block.or_insert_with(|| Box::new([0; _]))[y.rem_euclid(SIDE) as usize];
                if word & *row != 0 {
                    repeated += (word & *row).count_ones();
                }
                *row |= word;
            }
        }
        self.population += u64::from(bits.count_ones() - repeated);
        if self.memory() > self.max_memory {
            return Err(Error::memory(self.memory().into(), self.max_memory));
        }
        Ok(repeated == 0)
    }

    pub(super) fn population(&self) -> u64 {
        self.population
    }

    fn memory(&self) -> u64 {
        self.blocks.len() as u64 * BLOCK_BYTES
    }

    /// Brings these cells to life. One outside the simulation's grid is an error.
    pub(super) fn load_into(&self, simulation: &mut Simulation) -> Result<()> {
        let grid = simulation.grid();
        simulation.load(|sink| {
            self.words().try_for_each(|((x, y), word)| {
                let (x, y) = (
                    grid.x.zero().wrapping_add_signed(x),
                    grid.y.zero().wrapping_add_signed(y),
                );
                sink(Span {
                    x,
                    y,
                    bits: &[word],
                })
            })
        })
    }

    /// Whether `other` is this set with each cell moved, no two to the same place.
    pub(super) fn becomes(&self, other: &Self, moved: impl Fn(Cell) -> Cell) -> bool {
        let is_in_other = |(x, y): Cell| other.word(x, y) >> x.rem_euclid(SIDE) & 1 == 1;
        self.population == other.population
            && self.words().flat_map(cells).map(moved).all(is_in_other)
    }

    pub(super) fn equals(&self, other: &Self) -> bool {
        self.blocks == other.blocks
    }

    /// How many of these cells `other` lacks, and the first `shown` of them by y and then x.
    pub(super) fn without(&self, other: &Self, shown: usize) -> (u64, Vec<Cell>) {
        let (mut count, mut first) = (0, BTreeSet::new());
        let differing = self
            .blocks
            .iter()
            .filter(|&(place, block)| other.blocks.get(place) != Some(block));
        for ((x, y), word) in differing.flat_map(rows) {
            let word = word & !other.word(x, y);
            count += u64::from(word.count_ones());
            if first.len() < shown || first.last() > Some(&(y, x)) {
                first.extend(cells(((x, y), word)).map(|(x, y)| (y, x)));
                while first.len() > shown {
                    first.pop_last();
                }
            }
        }
        (count, first.into_iter().map(|(y, x)| (x, y)).collect())
    }

    /// The block's row that holds a cell.
    fn word(&self, x: i64, y: i64) -> u64 {
        let block = self.blocks.get(&(x.div_euclid(SIDE), y.div_euclid(SIDE)));
        block.map_or(0, |block| block[y.rem_euclid(SIDE) as usize])
    }

    /// The blocks' rows that are not empty, each with its first cell, in no set order.
    fn words(&self) -> impl Iterator<Item = (Cell, u64)> {
        self.blocks.iter().flat_map(rows)
    }
}

fn rows<B: AsRef<Block>>(
    (&(column, row), block): (&Cell, &B),
) -> impl Iterator<Item = (Cell, u64)> {
    let rows = (0..SIDE)
        .zip(block.as_ref())
        .filter(|(_, word)| **word != 0);
    rows.map(move |(y, &word)| ((column * SIDE, row * SIDE + y), word))
}

fn cells(((x, y), word): (Cell, u64)) -> impl Iterator<Item = Cell> {
    (0..SIDE)
        .filter(move |bit| word >> bit & 1 == 1)
        .map(move |bit| (x + bit, y))
}
