//! A set of cells that can be looked into, which a simulation's stream of spans cannot.

use std::collections::BTreeSet;

use parlife_core::{Error, Result, Simulation, Span};
use rustc_hash::FxHashMap;

/// The side of a square, whose rows are words.
const SIDE: i64 = 64;
type Square = [u64; SIDE as usize];
/// A square, and its share of a table that is half full.
const SQUARE_BYTES: u64 = size_of::<Square>() as u64 + 64;

/// A cell in a listing's coordinates.
type Cell = (i64, i64);

/// A bit a cell, in squares that are stored only where cells live. It has no grid, so it also
/// holds cells that a program listed outside one.
pub(crate) struct CellSet {
    /// By their column and row, counted in squares.
    squares: FxHashMap<(i64, i64), Box<Square>>,
    population: u64,
    max_memory: u64,
}

/// One row of a square.
#[derive(Clone, Copy)]
struct Word {
    x: i64,
    y: i64,
    bits: u64,
}

impl CellSet {
    pub(crate) fn new(max_memory: u64) -> Self {
        Self {
            squares: FxHashMap::default(),
            population: 0,
            max_memory,
        }
    }

    pub(crate) fn of(simulation: &Simulation, max_memory: u64) -> Result<Self> {
        let mut set = Self::new(max_memory);
        let grid = simulation.grid();
        simulation.for_each_span(grid.area(), &mut |span| {
            let mut x = span.x.wrapping_sub(grid.x.zero()) as i64;
            let y = span.y.wrapping_sub(grid.y.zero()) as i64;
            for &bits in span.bits {
                set.insert(x, y, bits)?;
                x += SIDE;
            }
            Ok(())
        })?;
        Ok(set)
    }

    /// Adds the cell `(x + i, y)` for each set bit `i`, and says whether all of them are new.
    pub(crate) fn insert(&mut self, x: i64, y: i64, bits: u64) -> Result<bool> {
        let column = x.div_euclid(SIDE);
        // The cells may reach into the next square.
        let shifted = u128::from(bits) << x.rem_euclid(SIDE);
        let mut repeated = 0;
        for (column, word) in [
            (column, shifted as u64),
            (column + 1, (shifted >> 64) as u64),
        ] {
            if word == 0 {
                continue;
            }
            let square = self.squares.entry((column, y.div_euclid(SIDE)));
            let row = &mut square.or_insert_with(|| Box::new([0; _]))[y.rem_euclid(SIDE) as usize];
            if word & *row != 0 {
                repeated += (word & *row).count_ones();
            }
            *row |= word;
        }
        self.population += u64::from(bits.count_ones() - repeated);

        let memory = self.squares.len() as u64 * SQUARE_BYTES;
        if memory > self.max_memory {
            return Err(Error::memory(memory.into(), self.max_memory));
        }
        Ok(repeated == 0)
    }

    pub(crate) fn population(&self) -> u64 {
        self.population
    }

    /// Brings these cells to life. One outside the simulation's grid is an error.
    pub(crate) fn load_into(&self, simulation: &mut Simulation) -> Result<()> {
        let grid = simulation.grid();
        simulation.load(|sink| {
            for word in self.words() {
                sink(Span {
                    x: grid.x.zero().wrapping_add_signed(word.x),
                    y: grid.y.zero().wrapping_add_signed(word.y),
                    bits: &[word.bits],
                })?;
            }
            Ok(())
        })
    }

    /// Whether `other` is this set with each cell moved, no two to the same place.
    pub(crate) fn becomes(&self, other: &Self, moved: impl Fn(Cell) -> Cell) -> bool {
        let mut cells = self.words().flat_map(Word::cells);
        self.population == other.population && cells.all(|cell| other.contains(moved(cell)))
    }

    pub(crate) fn equals(&self, other: &Self) -> bool {
        self.squares == other.squares
    }

    /// How many of these cells `other` lacks, and the first `shown` of them by y and then x.
    pub(crate) fn without(&self, other: &Self, shown: usize) -> (u64, Vec<Cell>) {
        let mut count = 0;
        // As (y, x), so that they sort by row.
        let mut first = BTreeSet::new();
        for (place, square) in &self.squares {
            if other.squares.get(place) == Some(square) {
                continue;
            }
            for mut word in words_of(*place, square) {
                word.bits &= !other.bits_around(word.x, word.y);
                count += u64::from(word.bits.count_ones());
                if first.len() < shown || first.last() > Some(&(word.y, word.x)) {
                    first.extend(word.cells().map(|(x, y)| (y, x)));
                    while first.len() > shown {
                        first.pop_last();
                    }
                }
            }
        }
        (count, first.into_iter().map(|(y, x)| (x, y)).collect())
    }

    fn contains(&self, (x, y): Cell) -> bool {
        self.bits_around(x, y) >> x.rem_euclid(SIDE) & 1 == 1
    }

    /// The square's row that holds a cell.
    fn bits_around(&self, x: i64, y: i64) -> u64 {
        match self.squares.get(&(x.div_euclid(SIDE), y.div_euclid(SIDE))) {
            Some(square) => square[y.rem_euclid(SIDE) as usize],
            None => 0,
        }
    }

    /// The words that are not empty, in no set order.
    fn words(&self) -> impl Iterator<Item = Word> {
        self.squares
            .iter()
            .flat_map(|(&place, square)| words_of(place, square))
    }
}

/// The words of a square that are not empty.
fn words_of((column, row): (i64, i64), square: &Square) -> impl Iterator<Item = Word> {
    let x = column * SIDE;
    (row * SIDE..)
        .zip(square)
        .map(move |(y, &bits)| Word { x, y, bits })
        .filter(|word| word.bits != 0)
}

impl Word {
    fn cells(self) -> impl Iterator<Item = Cell> {
        (0..SIDE)
            .filter(move |bit| self.bits >> bit & 1 == 1)
            .map(move |bit| (self.x + bit, self.y))
    }
}
