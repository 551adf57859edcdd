//! Holding mistakes against a submission, and keeping the best.

use parlife_core::Result;
use parlife_core::job::Observer;

use crate::cells::area::{Area, Cell};
use crate::cells::partition::{Partition, Seams, Site};
use crate::cells::set::Fingerprint;
use crate::judging::difference::Difference;
use crate::judging::mistake::Mistake;
use crate::judging::submission::Submission;
use crate::runs::outcome::{Counts, Outcome};
use crate::runs::problem::Problem;
use crate::runs::solver::{Solution, Solver, Trial};

/// All that is known of one output and its job.
#[derive(Clone, Copy)]
pub(crate) struct Case<'a> {
    pub(crate) problem: &'a Problem,
    /// The ways to share the grid, of which an unbounded one has none.
    pub(crate) partitions: &'a [Partition],
    pub(crate) right: &'a Solution,
    pub(crate) submission: &'a Submission,
}

/// How well a run accounts for a submission.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    None,
    Cells,
    /// The cells, and every count of them that the submission states.
    Whole,
}

/// The search for one submission's mistakes.
pub(crate) struct Search<'a> {
    pub(super) case: Case<'a>,
    solver: &'a mut Solver,
    observer: &'a mut dyn Observer,
    /// Some of the wrong cells.
    errors: Vec<Cell>,
    fingerprint: Fingerprint,
    best_fit: Fit,
    /// Those that have the best fit. There are none while the right solution has it.
    mistakes: Vec<Mistake>,
}

impl<'a> Search<'a> {
    pub(crate) fn new(
        case: Case<'a>,
        solver: &'a mut Solver,
        observer: &'a mut dyn Observer,
    ) -> Self {
        let difference = Difference {
            right: &case.right.cells,
            given: &case.submission.cells,
        };
        let mut search = Self {
            case,
            solver,
            observer,
            errors: Vec::new(),
            fingerprint: case.submission.cells.fingerprint_in(Area::EVERYWHERE),
            best_fit: Fit::None,
            mistakes: Vec::new(),
        };
        if !case.problem.is_summary {
            search.errors = difference.sample();
        }
        if search.has_right_cells() {
            search.best_fit = search.fit(case.right.counts);
        }
        search
    }

    /// Whether no cell is known to be wrong. A summary shows none.
    pub(super) fn has_right_cells(&self) -> bool {
        self.errors.is_empty()
    }

    pub(super) fn may_have_wrong_cells(&self) -> bool {
        !self.errors.is_empty() || self.case.problem.is_summary
    }

    pub(super) fn best_fit(&self) -> Fit {
        self.best_fit
    }

    /// Whether the whole output has been reproduced.
    pub(super) fn is_over(&self) -> bool {
        self.best_fit == Fit::Whole
    }

    pub(super) fn into_mistakes(self) -> Vec<Mistake> {
        self.mistakes
    }

    /// Takes note of a mistake that gives the submission's cells, and these counts. It must fit
    /// better than the simpler ones before it.
    pub(super) fn offer(&mut self, mistake: Mistake, counts: Counts) {
        let fit = self.fit(counts);
        if fit > self.best_fit {
            self.best_fit = fit;
            self.mistakes = vec![mistake];
        }
    }

    /// Like [`Search::offer`], for a mistake that is as simple as those before it.
    pub(super) fn offer_as_equal(&mut self, mistake: Mistake, counts: Counts) {
        if self.fit(counts) == self.best_fit && !self.mistakes.is_empty() {
            self.mistakes.push(mistake);
        } else {
            self.offer(mistake, counts);
        }
    }

    /// Makes a mistake that takes a run of the whole grid, unless the search is over.
    pub(super) fn try_run(&mut self, mistake: Mistake, trial: Trial) -> Result<()> {
        if !self.is_over()
            && let Some(outcome) = self.run(trial)?
            && self.has_cells_of(outcome)
        {
            self.offer(mistake, outcome.counts);
        }
        Ok(())
    }

    pub(super) fn run(&mut self, trial: Trial) -> Result<Option<Outcome>> {
        self.solver.outcome(self.case.problem, trial, self.observer)
    }

    /// The births inside a block in the right run, if they can be counted.
    pub(super) fn births_within(&mut self, block: Area) -> Result<Option<i128>> {
        self.solver
            .births_within(self.case.problem, block, self.observer)
    }

    pub(super) fn has_cells_of(&self, outcome: Outcome) -> bool {
        self.case.problem.is_summary || outcome.cells == self.fingerprint
    }

    /// Whether the submission's cells in `block` are those of a run of that block.
    pub(super) fn has_cells_in(&self, block: Area, outcome: Outcome) -> bool {
        let cells = &self.case.submission.cells;
        self.case.problem.is_summary
            || i128::from(cells.population_in(block)) == outcome.counts.population
                && cells.fingerprint_in(block) == outcome.cells
    }

    /// Whether a mistake at a site could have reached every wrong cell.
    pub(super) fn reaches_all_errors(&self, seams: &Seams, site: Site) -> bool {
        self.errors
            .iter()
            .all(|&cell| self.reaches(seams, site, cell))
    }

    /// Whether it could have reached any. If not, the output does not show it.
    pub(super) fn reaches_any_error(&self, seams: &Seams, site: Site) -> bool {
        self.case.problem.is_summary
            || self
                .errors
                .iter()
                .any(|&cell| self.reaches(seams, site, cell))
    }

    fn reaches(&self, seams: &Seams, site: Site, cell: Cell) -> bool {
        seams.distance(site, cell) <= self.case.problem.generations
    }

    /// The fit of a run that has the submission's cells, and these counts.
    fn fit(&self, counts: Counts) -> Fit {
        let submission = self.case.submission;
        if submission.agrees_with(counts) {
            Fit::Whole
        } else if submission.cells.population() > 0 && !self.case.problem.is_summary {
            Fit::Cells
        } else {
            Fit::None
        }
    }
}
