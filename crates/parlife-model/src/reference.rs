//! A cell-by-cell stepper, slow and plain enough to check by eye. Every engine is tested against it.

use crate::{Edges, Rect, Rule, Soup, Totals};

/// A bounded grid with one `bool` for each cell.
///
/// ```
/// use parlife_model::reference::Reference;
/// use parlife_model::{Edges, Rect, Rule};
///
/// let mut blinker = Reference::new(5, 5, Edges::Dead, Rule::LIFE);
/// blinker.set_cells([(1, 2), (2, 2), (3, 2)]);
/// blinker.advance(1);
/// assert_eq!(blinker.cells(), [(2, 1), (2, 2), (2, 3)]);
/// ```
#[derive(Clone, Debug)]
pub struct Reference {
    /// By row, then column.
    alive: Vec<Vec<bool>>,
    edges: Edges,
    /// The rule, as the next state of the middle cell of each `Square`.
    next: Vec<bool>,
    totals: Totals,
}

/// Three by three cells as nine bits: an octal digit for each column, with the left one highest.
type Square = usize;

const MIDDLE: Square = 0o020;
const WHOLE: Square = 0o777;

impl Reference {
    /// An empty grid.
    pub fn new(width: u64, height: u64, edges: Edges, rule: Rule) -> Self {
        let next = |square: Square| {
            let neighbours = (square & !MIDDLE).count_ones();
            rule.next(square & MIDDLE != 0, neighbours)
        };
        Self {
            alive: vec![vec![false; width as usize]; height as usize],
            edges,
            next: (0..=WHOLE).map(next).collect(),
            totals: Totals::default(),
        }
    }

    /// Brings cells to life.
    ///
    /// # Panics
    ///
    /// If a cell is outside the grid.
    pub fn set_cells(&mut self, cells: impl IntoIterator<Item = (u64, u64)>) {
        for (x, y) in cells {
            self.alive[y as usize][x as usize] = true;
        }
    }

    /// Kills the cells inside `area`. These are not deaths.
    pub fn clear(&mut self, area: Rect) {
        for (row, y) in self.alive.iter_mut().zip(0..) {
            for (cell, x) in row.iter_mut().zip(0..) {
                *cell &= !area.contains(x, y);
            }
        }
    }

    /// Adds a soup's live cells.
    pub fn fill(&mut self, soup: Soup) {
        for (row, y) in self.alive.iter_mut().zip(0..) {
            for (cell, x) in row.iter_mut().zip(0..) {
                *cell |= soup.is_alive(x, y);
            }
        }
    }

    /// Advances by a number of generations.
    pub fn advance(&mut self, generations: u64) {
        for _ in 0..generations {
            self.step();
        }
    }

    fn step(&mut self) {
        let old = self.with_outer_cells();
        let mut births = 0;
        let mut deaths = 0;
        for (row, rows) in self.alive.iter_mut().zip(old.windows(3)) {
            let (above, level, below) = (&rows[0], &rows[1], &rows[2]);
            let column = |x: usize| {
                Square::from(above[x]) << 2 | Square::from(level[x]) << 1 | Square::from(below[x])
            };
            // The square slides along the row, and gains a column at each cell.
            let mut square = column(0) << 3 | column(1);
            for (x, cell) in row.iter_mut().enumerate() {
                square = (square << 3 | column(x + 2)) & WHOLE;
                let next = self.next[square];
                births += u64::from(next & !*cell);
                deaths += u64::from(*cell & !next);
                *cell = next;
            }
        }
        self.totals.births += u128::from(births);
        self.totals.deaths += u128::from(deaths);
    }

    /// The grid inside a frame of the cells that lie beyond its edges.
    fn with_outer_cells(&self) -> Vec<Vec<bool>> {
        let mut rows = Vec::new();
        for row in &self.alive {
            rows.push(with_outer(row, self.edges, false));
        }
        let dead_row = vec![false; rows.first().map_or(0, Vec::len)];
        with_outer(&rows, self.edges, dead_row)
    }

    /// Whether a cell of the grid is alive.
    pub fn is_alive(&self, x: u64, y: u64) -> bool {
        self.alive[y as usize][x as usize]
    }

    /// The live cells as `(x, y)`, sorted by y and then x.
    pub fn cells(&self) -> Vec<(u64, u64)> {
        let mut cells = Vec::new();
        for (row, y) in self.alive.iter().zip(0..) {
            for (&is_alive, x) in row.iter().zip(0..) {
                if is_alive {
                    cells.push((x, y));
                }
            }
        }
        cells
    }

    /// The births and deaths so far, each counted as it happened.
    pub fn totals(&self) -> Totals {
        self.totals
    }
}

/// `items`, with what lies beyond each end.
fn with_outer<T: Clone>(items: &[T], edges: Edges, dead: T) -> Vec<T> {
    let (before, after) = match (edges, items.first(), items.last()) {
        (Edges::Wrap, Some(first), Some(last)) => (last.clone(), first.clone()),
        _ => (dead.clone(), dead),
    };
    [&[before], items, &[after]].concat()
}
