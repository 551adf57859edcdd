//! Recognising common mistakes by making them.

use parlife_core::formats::Format;
use parlife_core::formats::answer::Statistic::{self, Births, Deaths, Population};
use parlife_core::{Edges, Grid, Simulation};

use super::job::{Job, Outcome};
use super::submission::Submission;

/// A slip that would account for a wrong result.
#[derive(Clone, Copy)]
pub(super) enum Mistake {
    SwappedCoordinates,
    CountedFromOne,
    OneGenerationTooFew,
    OneGenerationTooMany,
    /// The edges that the program used.
    OtherEdges(Edges),
    SwappedSides,
    InitialCellsAsBirths,
    SwappedTotals,
}

/// How well an outcome accounts for a submission.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    None,
    Cells,
    /// The cells, and every count of them that the submission states.
    Whole,
}

/// Tries mistakes against one submission, and keeps those that fit it best.
pub(super) struct Diagnosis<'a> {
    job: &'a Job,
    submission: &'a Submission,
    suspects: Vec<(Mistake, Fit)>,
}

impl<'a> Diagnosis<'a> {
    pub(super) fn new(job: &'a Job, submission: &'a Submission) -> Self {
        Self {
            job,
            submission,
            suspects: Vec::new(),
        }
    }

    /// Takes note of a run with a mistake in it. If that fails for lack of memory, the verdict
    /// only goes without a hint.
    pub(super) fn consider(&mut self, mistake: Mistake, simulation: &Simulation) {
        if let Ok(outcome) = self.job.outcome(simulation) {
            self.suspects.push((mistake, self.fit(&outcome)));
        }
    }

    /// The mistakes that account for the submission better than the `right` outcome does.
    /// `simulation` is the run that gave that outcome.
    pub(super) fn conclude(mut self, right: &Outcome, mut simulation: Simulation) -> Vec<Mistake> {
        let to_beat = self.fit(right);
        if to_beat == Fit::Whole {
            return Vec::new();
        }
        self.consider_misprints(right);
        if simulation.advance(1).is_ok() {
            self.consider(Mistake::OneGenerationTooMany, &simulation);
        }
        drop(simulation);
        // Each of these takes a whole run.
        for (mistake, grid) in other_grids(self.job.grid) {
            if self.best() < Fit::Whole
                && let Ok(simulation) = self.job.simulate(grid, self.job.generations)
            {
                self.consider(mistake, &simulation);
            }
        }
        let best = self.best();
        let suspects = self
            .suspects
            .into_iter()
            .filter(|&(_, fit)| fit == best && fit > to_beat);
        suspects.map(|(mistake, _)| mistake).collect()
    }

    /// The mistakes of a program that simulates correctly.
    fn consider_misprints(&mut self, right: &Outcome) {
        let (given, counts_agree) = (
            &self.submission.cells,
            self.counts_agree(|name| right.figure(name)),
        );
        let fit = if counts_agree { Fit::Whole } else { Fit::Cells };
        if !self.cells_agree(right) {
            if right.cells.becomes(given, |(x, y)| (y, x)) {
                self.suspects.push((Mistake::SwappedCoordinates, fit));
            }
            if self.submission.format == Format::Listing
                && right.cells.becomes(given, |(x, y)| (x + 1, y + 1))
            {
                self.suspects.push((Mistake::CountedFromOne, fit));
            }
            return;
        }
        let initial = self.job.start.population() as i128;
        if self.counts_agree(|name| {
            Some(right.figure(name)? + if name == Births { initial } else { 0 })
        }) {
            self.suspects
                .push((Mistake::InitialCellsAsBirths, Fit::Whole));
        }
        let swapped = |name| match name {
            Births => Deaths,
            Deaths => Births,
            other => other,
        };
        if self.counts_agree(|name| right.figure(swapped(name))) {
            self.suspects.push((Mistake::SwappedTotals, Fit::Whole));
        }
    }

    fn best(&self) -> Fit {
        self.suspects
            .iter()
            .map(|&(_, fit)| fit)
            .max()
            .unwrap_or(Fit::None)
    }

    fn fit(&self, outcome: &Outcome) -> Fit {
        let Submission {
            cells,
            statistics,
            faults,
            format,
            ..
        } = self.submission;
        let no_cells = cells.population() == 0;
        // A program that printed nothing useful must not look like a pattern that died out.
        let is_silent =
            no_cells && statistics.is_empty() && (*format != Format::Rows || !faults.is_empty());
        match (
            self.cells_agree(outcome) && !is_silent,
            self.counts_agree(|name| outcome.figure(name)),
        ) {
            (true, true) => Fit::Whole,
            (true, false) if !no_cells => Fit::Cells,
            _ => Fit::None,
        }
    }

    fn cells_agree(&self, outcome: &Outcome) -> bool {
        self.submission.format == Format::Summary || outcome.cells.equals(&self.submission.cells)
    }

    /// The cycles and the grid are left out, because programs copy them from the input.
    fn counts_agree(&self, figure: impl Fn(Statistic) -> Option<i128>) -> bool {
        let agrees = |name| {
            self.submission
                .states(name)
                .is_none_or(|stated| Some(stated) == figure(name))
        };
        [Population, Deaths, Births].into_iter().all(agrees)
    }
}

/// The grids that a program may have used in place of `grid`.
fn other_grids(grid: Grid) -> impl Iterator<Item = (Mistake, Grid)> {
    let other_edges = grid.edges().and_then(|edges| {
        let other = if edges == Edges::Wrap {
            Edges::Dead
        } else {
            Edges::Wrap
        };
        let (width, height) = (grid.x.size().unwrap_or(0), grid.y.size().unwrap_or(0));
        Some((
            Mistake::OtherEdges(other),
            Grid::open_where_zero(width, height, other).ok()?,
        ))
    });
    let turned = (grid.x != grid.y).then_some((
        Mistake::SwappedSides,
        Grid {
            x: grid.y,
            y: grid.x,
        },
    ));
    other_edges.into_iter().chain(turned)
}
