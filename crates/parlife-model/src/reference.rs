//! A cell-by-cell stepper, slow and plain enough to check by eye. Every engine is tested against it.

use crate::{Edges, Neighbourhood, Rect, Rule, Soup, Totals};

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
    rule: Rule,
    totals: Totals,
}

/// All but the left column of a neighbourhood.
const RIGHT_COLUMNS: Neighbourhood = 0o333;

impl Reference {
    /// An empty grid.
    pub fn new(width: u64, height: u64, edges: Edges, rule: Rule) -> Self {
        Self {
            alive: vec![vec![false; width as usize]; height as usize],
            edges,
            rule,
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
                u16::from(above[x]) << 6 | u16::from(level[x]) << 3 | u16::from(below[x])
            };
            // The neighbourhood slides along the row, and gains a column at each cell.
            let mut neighbourhood = column(0) << 1 | column(1);
            for (x, cell) in row.iter_mut().enumerate() {
                neighbourhood = (neighbourhood & RIGHT_COLUMNS) << 1 | column(x + 2);
                let next = self.rule.next_state(neighbourhood);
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
