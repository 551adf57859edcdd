//! Recognising common mistakes by making them.

use parlife_core::formats::answer::Statistic::{self, Births, Deaths, Population};
use parlife_core::{Edges, ErrorKind, Format, Grid, Result, Simulation};

use crate::mistake::Mistake;
use crate::solver::{Solution, Solver};
use crate::submission::Submission;

/// Gives the right solution, and the mistakes that account for the submission better than it does.
pub(crate) fn diagnose(
    solver: &mut Solver<'_>,
    submission: &Submission,
) -> Result<(Solution, Vec<Mistake>)> {
    let problem = solver.problem;
    let mut diagnosis = Diagnosis {
        submission,
        candidates: Vec::new(),
    };

    // One run passes the generation before the last, the last, and the one after it.
    let mut simulation = solver.simulate(problem.grid, problem.generations.saturating_sub(1))?;
    if problem.generations > 0 {
        diagnosis.consider(Mistake::OneGenerationTooFew, solver, &simulation);
        simulation.advance(1)?;
    }
    let right = solver.solution(&simulation)?;
    let fit_to_beat = diagnosis.fit(&right);
    if fit_to_beat == Fit::Whole {
        return Ok((right, Vec::new()));
    }
    if diagnosis.cells_agree(&right) {
        diagnosis.consider_miscounts(&right, problem.start.population());
    } else {
        diagnosis.consider_misprints(&right);
    }
    if simulation.advance(1).is_ok() {
        diagnosis.consider(Mistake::OneGenerationTooMany, solver, &simulation);
    }
    drop(simulation);

    // Each of these takes a whole run.
    for (mistake, grid) in other_grids(problem.grid) {
        if diagnosis.best_fit() == Fit::Whole {
            break;
        }
        match solver.simulate(grid, problem.generations) {
            Ok(simulation) => diagnosis.consider(mistake, solver, &simulation),
            Err(error) if error.kind() == ErrorKind::Stopped => return Err(error),
            // The cells do not fit on that grid, or in memory.
            Err(_) => {}
        }
    }
    Ok((right, diagnosis.best_above(fit_to_beat)))
}

/// How well a solution accounts for a submission.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    None,
    Cells,
    /// The cells, and every count of them that the submission states.
    Whole,
}

/// The mistakes that have been tried against one submission.
struct Diagnosis<'a> {
    submission: &'a Submission,
    candidates: Vec<(Mistake, Fit)>,
}

impl Diagnosis<'_> {
    /// Takes note of a run with a mistake in it. If that fails for lack of memory, the verdict
    /// only goes without a hint.
    fn consider(&mut self, mistake: Mistake, solver: &Solver<'_>, simulation: &Simulation) {
        if let Ok(solution) = solver.solution(simulation) {
            self.candidates.push((mistake, self.fit(&solution)));
        }
    }

    /// The mistakes of a program that has the right cells, and prints them wrongly.
    fn consider_misprints(&mut self, right: &Solution) {
        let given = &self.submission.cells;
        let fit = if self.counts_agree(|name| right.figure(name)) {
            Fit::Whole
        } else {
            Fit::Cells
        };
        if right.cells.becomes(given, |(x, y)| (y, x)) {
            self.candidates.push((Mistake::SwappedCoordinates, fit));
        }
        if self.submission.format == Format::Listing
            && right.cells.becomes(given, |(x, y)| (x + 1, y + 1))
        {
            self.candidates.push((Mistake::CountedFromOne, fit));
        }
    }

    /// The mistakes of a program that prints the right cells, and counts them wrongly.
    fn consider_miscounts(&mut self, right: &Solution, initial_cells: u64) {
        let with_initial_cells = |name| match name {
            Births => Some(right.figure(Births)? + i128::from(initial_cells)),
            other => right.figure(other),
        };
        if self.counts_agree(with_initial_cells) {
            self.candidates
                .push((Mistake::InitialCellsAsBirths, Fit::Whole));
        }
        let swapped = |name| match name {
            Births => right.figure(Deaths),
            Deaths => right.figure(Births),
            other => right.figure(other),
        };
        if self.counts_agree(swapped) {
            self.candidates.push((Mistake::SwappedTotals, Fit::Whole));
        }
    }

    fn best_fit(&self) -> Fit {
        let fits = self.candidates.iter().map(|&(_, fit)| fit);
        fits.max().unwrap_or(Fit::None)
    }

    /// The mistakes that fit best, if that is better than `fit_to_beat`.
    fn best_above(self, fit_to_beat: Fit) -> Vec<Mistake> {
        let best = self.best_fit();
        self.candidates
            .into_iter()
            .filter(|&(_, fit)| fit == best && fit > fit_to_beat)
            .map(|(mistake, _)| mistake)
            .collect()
    }

    fn fit(&self, solution: &Solution) -> Fit {
        // A program that printed nothing useful must not look like a pattern that died out.
        if self.submission.is_silent() || !self.cells_agree(solution) {
            Fit::None
        } else if self.counts_agree(|name| solution.figure(name)) {
            Fit::Whole
        } else if self.submission.cells.population() > 0 {
            Fit::Cells
        } else {
            Fit::None
        }
    }

    fn cells_agree(&self, solution: &Solution) -> bool {
        self.submission.format == Format::Summary || solution.cells.equals(&self.submission.cells)
    }

    /// The cycles and the grid are left out, because programs copy them from the input.
    fn counts_agree(&self, figure: impl Fn(Statistic) -> Option<i128>) -> bool {
        let agrees = |name| match self.submission.statistics.get(&name) {
            Some(stated) => figure(name) == Some(stated.value),
            None => true,
        };
        [Population, Deaths, Births].into_iter().all(agrees)
    }
}

/// The grids that a program may have used in place of `grid`.
fn other_grids(grid: Grid) -> Vec<(Mistake, Grid)> {
    let mut grids = Vec::new();
    if let Some(edges) = grid.edges() {
        let other = match edges {
            Edges::Wrap => Edges::Dead,
            Edges::Dead | Edges::Unbounded => Edges::Wrap,
        };
        let width = grid.x.size().unwrap_or(0);
        let height = grid.y.size().unwrap_or(0);
        if let Ok(with_other_edges) = Grid::open_where_zero(width, height, other) {
            grids.push((Mistake::OtherEdges(other), with_other_edges));
        }
    }
    if grid.x != grid.y {
        grids.push((
            Mistake::SwappedSides,
            Grid {
                x: grid.y,
                y: grid.x,
            },
        ));
    }
    grids
}
