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
    rule: Rule,
    totals: Totals,
}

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
        let rows = self
            .alive
            .iter()
            .map(|row| bordered(row, self.edges, false))
            .collect::<Vec<_>>();
        let old = bordered(
            &rows,
            self.edges,
            vec![false; rows.first().map_or(0, Vec::len)],
        );
        let (mut births, mut deaths) = (0, 0);
        for (row, rows) in self.alive.iter_mut().zip(old.windows(3)) {
            for (x, cell) in row.iter_mut().enumerate() {
                let three = |row: &[bool]| {
                    u32::from(row[x]) + u32::from(row[x + 1]) + u32::from(row[x + 2])
                };
                let neighbours =
                    three(&rows[0]) + three(&rows[1]) + three(&rows[2]) - u32::from(*cell);
                let next = self.rule.next(*cell, neighbours);
                births += u128::from(next & !*cell);
                deaths += u128::from(*cell & !next);
                *cell = next;
            }
        }
        self.totals.births += births;
        self.totals.deaths += deaths;
    }

    /// The live cells as `(x, y)`, sorted by y and then x.
    pub fn cells(&self) -> Vec<(u64, u64)> {
        let rows = self.alive.iter().zip(0..);
        rows.flat_map(|(row, y)| {
            row.iter()
                .zip(0..)
                .filter_map(move |(&alive, x)| alive.then_some((x, y)))
        })
        .collect()
    }

    /// The births and deaths so far, each counted as it happened.
    pub fn totals(&self) -> Totals {
        self.totals
    }
}

/// `items`, with what lies beyond each end.
fn bordered<T: Clone>(items: &[T], edges: Edges, dead: T) -> Vec<T> {
    let beyond = |other_end: Option<&T>| {
        other_end
            .filter(|_| edges == Edges::Wrap)
            .unwrap_or(&dead)
            .clone()
    };
    [&[beyond(items.last())], items, &[beyond(items.first())]].concat()
}
