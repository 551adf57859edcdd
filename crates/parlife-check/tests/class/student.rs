//! A student's program, with its ranks run one after another, and the bugs that can be put into it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Bug {
    None,
    OtherEdges,
    WrapsOnlyX,
    WrapsOnlyY,
    WrapsWithoutCorners,
    NoExchange,
    /// Each rank fills its halo from its own far side, as the serial program did.
    ExchangesWithItself,
    NoCorners,
    OnlyRankZeroPrints,
    PrintsLocalCoordinates,
    DropsRemainder,
    InPlace,
    InPlaceByColumns,
    CountsItself,
    /// Does the opposite for a live or a dead cell with this many neighbours.
    WrongCount(bool, usize),
    ResetsTotals,
    NoReduction,
    NeverSwaps,
}

/// A `coords` job if it wraps, and otherwise a `matrix` job.
#[derive(Clone, Debug)]
pub(crate) struct Job {
    pub(crate) wraps: bool,
    pub(crate) generations: usize,
    /// By row, then column.
    pub(crate) cells: Vec<Vec<bool>>,
}

impl Job {
    pub(crate) fn soup(
        wraps: bool,
        (width, height): (usize, usize),
        generations: usize,
        seed: u64,
    ) -> Self {
        let mut state = seed;
        let mut is_alive = || {
            state = state
                .wrapping_mul(6364136223846793005)
                .wrapping_add(1442695040888963407);
            state >> 61 < 3
        };
        let cells = (0..height).map(|_| (0..width).map(|_| is_alive()).collect());
        Self {
            wraps,
            generations,
            cells: cells.collect(),
        }
    }

    pub(crate) fn size(&self) -> (usize, usize) {
        (self.cells[0].len(), self.cells.len())
    }

    pub(crate) fn text(&self) -> String {
        let (width, height) = self.size();
        let generations = self.generations;
        if self.wraps {
            format!(
                "{width} {height} {generations}\n{}",
                pairs(&self.cells, 0, 0)
            )
        } else {
            format!("{width} {generations}\n{}", digits(&self.cells))
        }
    }
}

pub(crate) fn pairs(cells: &[Vec<bool>], left: usize, top: usize) -> String {
    let mut text = String::new();
    for (y, row) in cells.iter().enumerate() {
        for x in (0..row.len()).filter(|&x| row[x]) {
            text += &format!("{}, {}\n", left + x, top + y);
        }
    }
    text
}

pub(crate) fn digits(cells: &[Vec<bool>]) -> String {
    let digit = |&cell: &bool| if cell { '1' } else { '0' };
    let line = |row: &Vec<bool>| row.iter().map(digit).chain(['\n']).collect::<String>();
    cells.iter().map(line).collect()
}

struct Rank {
    columns: Range<usize>,
    rows: Range<usize>,
    births: usize,
    deaths: usize,
}

/// The program after its last generation.
pub(crate) struct Finished {
    job: Job,
    bug: Bug,
    ranks: Vec<Rank>,
    /// Each rank's block, side by side.
    pub(crate) cells: Vec<Vec<bool>>,
}

pub(crate) fn run(job: &Job, bug: Bug, (across, down): (usize, usize)) -> Finished {
    let (width, mut height) = job.size();
    if bug == Bug::DropsRemainder {
        height = height / down * down;
    }
    let share = |length: usize, parts: usize, part: usize| {
        let start = |part: usize| part * (length / parts) + part.min(length % parts);
        start(part)..start(part + 1)
    };
    let ranks = (0..across * down).map(|rank| Rank {
        columns: share(width, across, rank % across),
        rows: share(height, down, rank / across),
        births: 0,
        deaths: 0,
    });
    let mut ranks: Vec<_> = ranks
        .filter(|rank| !rank.rows.is_empty() && !rank.columns.is_empty())
        .collect();
    let mut cells = job.cells[..height].to_vec();
    for _ in 0..job.generations {
        let old = cells.clone();
        for rank in &mut ranks {
            if bug == Bug::ResetsTotals {
                (rank.births, rank.deaths) = (0, 0);
            }
            match bug {
                Bug::NeverSwaps => {}
                Bug::InPlace | Bug::InPlaceByColumns => {
                    rank.step_in_place(&mut cells, job.wraps, bug)
                }
                _ => rank.step(&rank.with_halo(&old, job.wraps, bug), &mut cells, bug),
            }
        }
    }
    let job = job.clone();
    Finished {
        job,
        bug,
        ranks,
        cells,
    }
}

impl Rank {
    /// The block inside a frame of its neighbours' cells.
    fn with_halo(&self, grid: &[Vec<bool>], wraps: bool, bug: Bug) -> Vec<Vec<bool>> {
        let (wraps_x, wraps_y) = match bug {
            Bug::OtherEdges => (!wraps, !wraps),
            Bug::WrapsOnlyX => (true, false),
            Bug::WrapsOnlyY => (false, true),
            Bug::WrapsWithoutCorners => (true, true),
            _ => (wraps, wraps),
        };
        let (width, height) = (grid[0].len(), grid.len());
        let (columns, rows) = (self.columns.len(), self.rows.len());
        let mut block = vec![vec![false; columns + 2]; rows + 2];
        for (j, row) in block.iter_mut().enumerate() {
            for (i, cell) in row.iter_mut().enumerate() {
                let (x, y) = (self.columns.start + i, self.rows.start + j);
                let is_beyond_x = x == 0 || x == width + 1;
                let is_beyond_y = y == 0 || y == height + 1;
                let (mut x, mut y) = ((x + width - 1) % width, (y + height - 1) % height);
                if bug == Bug::ExchangesWithItself {
                    x = self.columns.start + (i + columns - 1) % columns;
                    y = self.rows.start + (j + rows - 1) % rows;
                }
                let is_corner = (i == 0 || i == columns + 1) && (j == 0 || j == rows + 1);
                let is_received = match bug {
                    Bug::NoExchange => self.columns.contains(&x) && self.rows.contains(&y),
                    Bug::NoCorners => !is_corner,
                    Bug::WrapsWithoutCorners => !(is_beyond_x && is_beyond_y),
                    _ => true,
                };
                let exists = (wraps_x || !is_beyond_x) && (wraps_y || !is_beyond_y);
                *cell = exists && is_received && grid[y][x];
            }
        }
        block
    }

    fn step(&mut self, block: &[Vec<bool>], grid: &mut [Vec<bool>], bug: Bug) {
        for (j, y) in self.rows.clone().enumerate() {
            for (i, x) in self.columns.clone().enumerate() {
                let square = block[j..j + 3].iter().flat_map(|row| &row[i..i + 3]);
                let mut neighbours = square.filter(|&&cell| cell).count();
                if grid[y][x] && bug != Bug::CountsItself {
                    neighbours -= 1;
                }
                self.update(&mut grid[y][x], neighbours, bug);
            }
        }
    }

    fn step_in_place(&mut self, grid: &mut [Vec<bool>], wraps: bool, bug: Bug) {
        let (width, height) = (grid[0].len() as i32, grid.len() as i32);
        for index in 0..width * height {
            let (x, y) = match bug {
                Bug::InPlace => (index % width, index / width),
                _ => (index / height, index % height),
            };
            let mut neighbours = 0;
            for (i, j) in (x - 1..=x + 1).flat_map(|i| (y - 1..=y + 1).map(move |j| (i, j))) {
                let exists = wraps || (0..width).contains(&i) && (0..height).contains(&j);
                let is_alive = grid[j.rem_euclid(height) as usize][i.rem_euclid(width) as usize];
                neighbours += usize::from(exists && is_alive && (i, j) != (x, y));
            }
            self.update(&mut grid[y as usize][x as usize], neighbours, bug);
        }
    }

    fn update(&mut self, cell: &mut bool, neighbours: usize, bug: Bug) {
        let mut next = neighbours == 3 || *cell && neighbours == 2;
        if bug == Bug::WrongCount(*cell, neighbours) {
            next = !next;
        }
        self.births += usize::from(next && !*cell);
        self.deaths += usize::from(*cell && !next);
        *cell = next;
    }
}

impl Finished {
    /// What the job asks for. Only a listing has totals to get wrong.
    pub(crate) fn output(&self) -> String {
        if self.job.wraps || matches!(self.bug, Bug::ResetsTotals | Bug::NoReduction) {
            self.listing()
        } else {
            self.rows()
        }
    }

    pub(crate) fn listing(&self) -> String {
        let printing = self.ranks_if(self.bug == Bug::OnlyRankZeroPrints);
        let mut text = String::new();
        for rank in printing {
            text += &match self.bug {
                Bug::PrintsLocalCoordinates => pairs(&self.block(rank), 0, 0),
                _ => pairs(&self.block(rank), rank.columns.start, rank.rows.start),
            };
        }
        let counting = self.ranks_if(self.bug == Bug::NoReduction);
        let total = |count: &dyn Fn(&Rank) -> usize| counting.iter().map(count).sum::<usize>();
        let (width, height) = self.job.size();
        format!(
            "{text}Simulated {} cycles on a {width} x {height} grid\n{} cells alive at end\n\
             Total cell deaths: {}\nTotal cell births: {}\n",
            self.job.generations,
            total(&|rank| self
                .block(rank)
                .concat()
                .iter()
                .filter(|&&cell| cell)
                .count()),
            total(&|rank| rank.deaths),
            total(&|rank| rank.births),
        )
    }

    pub(crate) fn rows(&self) -> String {
        match self.bug {
            Bug::OnlyRankZeroPrints => digits(&self.block(&self.ranks[0])),
            Bug::PrintsLocalCoordinates => {
                let (width, height) = self.job.size();
                let mut gathered = vec![vec![false; width]; height];
                for rank in &self.ranks {
                    for (row, own) in gathered.iter_mut().zip(self.block(rank)) {
                        row.iter_mut().zip(own).for_each(|(cell, own)| *cell |= own);
                    }
                }
                digits(&gathered)
            }
            _ => digits(&self.cells),
        }
    }

    fn ranks_if(&self, only_the_first: bool) -> &[Rank] {
        if only_the_first {
            &self.ranks[..1]
        } else {
            &self.ranks
        }
    }

    fn block(&self, rank: &Rank) -> Vec<Vec<bool>> {
        let rows = self.cells[rank.rows.clone()].iter();
        rows.map(|row| row[rank.columns.clone()].to_vec()).collect()
    }
}

/// A program for vast tori, which stores only the live cells. Its ranks have strips of rows, and
/// exchange nothing: it is right on one.
pub(crate) fn run_sparse(side: u64, generations: u64, cells: &[(u64, u64)], ranks: u64) -> String {
    let mut alive: BTreeSet<_> = cells.iter().copied().collect();
    let (mut births, mut deaths) = (0, 0);
    let owner = |y: u64| y / (side / ranks);
    for _ in 0..generations {
        let mut counts = BTreeMap::new();
        for &(x, y) in &alive {
            for index in (0..9).filter(|&index| index != 4) {
                let neighbour = (
                    (x + side + index % 3 - 1) % side,
                    (y + side + index / 3 - 1) % side,
                );
                if owner(neighbour.1) == owner(y) {
                    *counts.entry(neighbour).or_insert(0) += 1;
                }
            }
        }
        counts.retain(|cell, count| *count == 3 || *count == 2 && alive.contains(cell));
        let next: BTreeSet<_> = counts.into_keys().collect();
        births += next.difference(&alive).count();
        deaths += alive.difference(&next).count();
        alive = next;
    }
    let pairs: String = alive.iter().map(|(x, y)| format!("{x}, {y}\n")).collect();
    format!(
        "{pairs}{generations} cycles on a {side} x {side} grid\nAlive: {}\nDeaths: {deaths}\nBirths: {births}\n",
        alive.len()
    )
}
