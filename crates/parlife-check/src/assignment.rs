//! Reading a job and an output, and coming to a verdict.

use parlife_core::cluster::Cluster;
use parlife_core::formats::answer::Answer;
use parlife_core::job::Observer;
use parlife_core::{Format, Input, Result, Settings, Source};

use crate::cell_set::CellSet;
use crate::diagnosis::diagnose;
use crate::problem::Problem;
use crate::solver::Solver;
use crate::submission::Submission;
use crate::verdict::Verdict;

/// What is held at once, each in an equal share of the memory: a simulation, and the cells at the
/// start, as submitted, at the right end and at a mistaken one.
const MEMORY_SHARES: u64 = 5;

/// A job that other programs are to do, against which their outputs are judged.
pub struct Assignment {
    problem: Problem,
    /// The format of an output that shows none.
    usual_format: Format,
    /// Their memory is one share.
    settings: Settings,
}

impl Assignment {
    /// Reads the job. `generations` takes the place of the count in a `coords` or `matrix` file.
    pub fn new(input: Input<'_>, generations: Option<u64>, settings: &Settings) -> Result<Self> {
        let input = input.open(&Cluster::solo(), settings)?;
        let header = *input.header();
        let generations = header.generations_to_run(generations)?;
        let share = settings.max_memory / MEMORY_SHARES;
        let start = CellSet::of(&input.load_cells(settings)?, share)?;
        Ok(Self {
            problem: Problem {
                grid: header.grid,
                rule: header.rule,
                generations,
                start,
                is_dense: header.is_dense,
            },
            usual_format: match header.format {
                Some(Format::Matrix | Format::Rows) => Format::Rows,
                _ => Format::Listing,
            },
            settings: Settings {
                max_memory: share,
                ..settings.clone()
            },
        })
    }

    /// Judges an output, which may be gzipped. It must be in `format`, which is `listing`,
    /// `summary` or `rows`. With `None`, its content decides.
    pub fn judge(&self, output: Source<'_>, format: Option<Format>) -> Result<Verdict> {
        self.judge_observed(output, format, &mut ())
    }

    /// Like [`Assignment::judge`], while `observer` follows each run that it takes.
    pub fn judge_observed(
        &self,
        output: Source<'_>,
        format: Option<Format>,
        observer: &mut dyn Observer,
    ) -> Result<Verdict> {
        let submission = output.read(|bytes| {
            let mut answer = Answer::open(bytes, self.problem.grid)?;
            let format = format.or(answer.detect()?).unwrap_or(self.usual_format);
            Submission::read(answer, format, self.settings.max_memory)
        })?;
        let mut solver = Solver {
            problem: &self.problem,
            settings: Settings {
                count_births: submission.format.shows_births(),
                ..self.settings.clone()
            },
            observer,
        };
        let (right, mistakes) = diagnose(&mut solver, &submission)?;
        Ok(Verdict::new(&self.problem, &submission, &right, mistakes))
    }
}

#[cfg(test)]
mod tests {
    use parlife_core::job::{Action, Progress};
    use parlife_core::{Edges, ErrorKind};

    use super::*;

    #[test]
    fn a_stop_during_a_mistaken_run_is_not_taken_for_a_verdict() -> Result<()> {
        let job = Input::soup(0.5, (40, 40), 1);
        let assignment = Assignment::new(job, Some(50), &Settings::default())?;
        let mut observer = |progress: &Progress<'_>| match progress.simulation.grid().edges() {
            Some(Edges::Dead) => Action::Stop,
            _ => Action::Continue,
        };
        let wrong = Source::reader("0, 0\n".as_bytes());
        let error = assignment
            .judge_observed(wrong, None, &mut observer)
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Stopped);
        Ok(())
    }
}
