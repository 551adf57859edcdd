//! A run with one copy of the grid, in which each cell sees the new states of those before it.
//!
//! That is serial by nature, but 64 cells can still be done at once. Of a cell's neighbours, only the
//! one to its left is not known beforehand. So each cell gets two answers, for a dead and for a live
//! left neighbour, and the choice runs along the word as a carry does through a sum.

use parlife_core::{Edges, Error, Result};

use super::outcome::{Counts, Outcome};
use super::problem::Problem;
use crate::cells::set::CellSet;

/// The order in which a program's loops visit the cells.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    RowByRow,
    ColumnByColumn,
}

impl Order {
    /// Swaps x and y for columns, which can then be treated as rows.
    fn oriented<T>(self, (x, y): (T, T)) -> (T, T) {
        match self {
            Self::RowByRow => (x, y),
            Self::ColumnByColumn => (y, x),
        }
    }

    /// The words that a grid takes.
    pub(super) fn words(self, size: (u64, u64)) -> u128 {
        let (width, height) = self.oriented(size);
        u128::from(width.div_ceil(64)) * u128::from(height)
    }
}

/// Both sides must be at least 3, so that no cell is its own neighbour.
pub(super) fn run(
    problem: &Problem,
    size: (u64, u64),
    (birth, survival): (u16, u16),
    order: Order,
    max_memory: u64,
) -> Result<Outcome> {
    let memory = 8 * order.words(size);
    if memory > u128::from(max_memory) {
        return Err(Error::memory(memory, max_memory));
    }
    let (width, height) = order.oriented(size);
    let stepper = Stepper {
        width: width as usize,
        wraps: problem.grid.edges() == Some(Edges::Wrap),
        next_states: [birth, survival]
            .map(|mask| std::array::from_fn(|count| all(mask >> count & 1 == 1))),
    };
    let mut rows = vec![vec![0; stepper.width.div_ceil(64)]; height as usize];
    for cell in problem.start.cells() {
        let (x, y) = order.oriented(cell);
        rows[y as usize][x as usize / 64] |= 1 << (x % 64);
    }

    let mut births = 0;
    for _ in 0..problem.generations {
        births += i128::from(stepper.step(&mut rows));
    }

    let mut cells = CellSet::new(max_memory);
    for (row, y) in rows.iter().zip(0..) {
        for x in (0..stepper.width).filter(|&x| bit(row, x) == 1) {
            let (x, y) = order.oriented((x as i64, y));
            cells.insert(x, y, 1)?;
        }
    }
    let population = i128::from(cells.population());
    let counts = Counts {
        population,
        births,
        deaths: births + i128::from(problem.start.population()) - population,
    };
    Ok(Outcome::new(&cells, counts))
}

struct Stepper {
    width: usize,
    wraps: bool,
    /// For dead and for live cells, and for each number of neighbours.
    next_states: [[u64; 9]; 2],
}

impl Stepper {
    /// Advances by a generation, and counts the births.
    fn step(&self, rows: &mut [Vec<u64>]) -> u64 {
        let height = rows.len();
        let dead = vec![0; rows[0].len()];
        let mut next = dead.clone();
        let mut births = 0;
        for y in 0..height {
            let row_at = |y: usize, is_beyond_edge: bool| {
                let is_dead = is_beyond_edge && !self.wraps;
                if is_dead { &dead } else { &rows[y % height] }
            };
            let above = row_at(y + height - 1, y == 0);
            let below = row_at(y + 1, y == height - 1);
            self.step_row(above, &rows[y], below, &mut next);
            let born = next.iter().zip(&rows[y]).map(|(new, old)| new & !old);
            births += born.map(|bits| u64::from(bits.count_ones())).sum::<u64>();
            std::mem::swap(&mut rows[y], &mut next);
        }
        births
    }

    fn step_row(&self, above: &[u64], row: &[u64], below: &[u64], next: &mut [u64]) {
        let mut carry = self.wrapped(row, self.width - 1);
        for index in 0..row.len() {
            // On a torus the last cell's right neighbour is the first, which has changed by then.
            // If they share a word, that takes a second pass.
            let passes = if row.len() == 1 && self.wraps { 2 } else { 1 };
            for _ in 0..passes {
                let neighbours = [
                    self.left_of(above, index),
                    above[index],
                    self.right_of(above, index, self.wrapped(above, 0)),
                    self.right_of(row, index, self.wrapped(next, 0)),
                    self.left_of(below, index),
                    below[index],
                    self.right_of(below, index, self.wrapped(below, 0)),
                ];
                next[index] = self.next_word(row[index], neighbours, carry);
            }
            carry = next[index] >> 63;
        }
        next[row.len() - 1] &= u64::MAX >> (63 - (self.width - 1) % 64);
    }

    /// The next states of 64 cells. `carry` is the state to the left of the first.
    #[inline]
    fn next_word(&self, cells: u64, [a, b, c, d, e, f, g]: [u64; 7], carry: u64) -> u64 {
        let (first_ones, first_twos) = add(a, b, c);
        let (second_ones, second_twos) = add(d, e, f);
        let (ones, third_twos) = add(first_ones, second_ones, g);
        let (twos, fours) = add(first_twos, second_twos, third_twos);

        let [if_dead, if_alive] = &self.next_states;
        let next_with = |left: usize| {
            let by_count =
                |count: usize| choose(cells, if_dead[count + left], if_alive[count + left]);
            let by_ones = |count| choose(ones, by_count(count), by_count(count + 1));
            let by_twos = |count| choose(twos, by_ones(count), by_ones(count + 2));
            choose(fours, by_twos(0), by_twos(4))
        };
        // Each round doubles the distance to the cell that a pair of answers depends on.
        let (mut after_dead, mut after_live) = (next_with(0), next_with(1));
        for distance in [1, 2, 4, 8, 16, 32] {
            let earlier_after_dead = after_dead << distance;
            let earlier_after_live = !(!after_live << distance);
            (after_dead, after_live) = (
                choose(earlier_after_dead, after_dead, after_live),
                choose(earlier_after_live, after_dead, after_live),
            );
        }
        choose(all(carry == 1), after_dead, after_live)
    }

    /// The cell at one end of a row, as it is seen from beyond the other.
    #[inline]
    fn wrapped(&self, row: &[u64], x: usize) -> u64 {
        if self.wraps { bit(row, x) } else { 0 }
    }

    /// The left neighbours of a word's cells.
    #[inline]
    fn left_of(&self, row: &[u64], index: usize) -> u64 {
        let before = match index {
            0 => self.wrapped(row, self.width - 1),
            _ => row[index - 1] >> 63,
        };
        row[index] << 1 | before
    }

    /// The right neighbours of a word's cells. `beyond` is that of the row's last cell.
    #[inline]
    fn right_of(&self, row: &[u64], index: usize, beyond: u64) -> u64 {
        let after = match row.get(index + 1) {
            Some(word) => word << 63,
            None => beyond << ((self.width - 1) % 64),
        };
        row[index] >> 1 | after
    }
}

fn bit(row: &[u64], x: usize) -> u64 {
    row[x / 64] >> (x % 64) & 1
}

/// The ones and the twos of a sum of three bits, 64 times over.
fn add(a: u64, b: u64, c: u64) -> (u64, u64) {
    (a ^ b ^ c, choose(a ^ b, a, c))
}

fn all(is_set: bool) -> u64 {
    if is_set { u64::MAX } else { 0 }
}

fn choose(condition: u64, if_clear: u64, if_set: u64) -> u64 {
    if_clear ^ (condition & (if_clear ^ if_set))
}
