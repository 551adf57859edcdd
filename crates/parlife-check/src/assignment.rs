//! Doing a job once, and judging outputs against it.

use parlife_core::cluster::Cluster;
use parlife_core::formats::answer::Answer;
use parlife_core::job::Observer;
use parlife_core::{Destination, Format, Input, Result, Settings, Source};

use crate::cells::partition::Partition;
use crate::cells::set::CellSet;
use crate::judging::diagnosis::{Case, Search, diagnose};
use crate::judging::difference::Difference;
use crate::judging::submission::Submission;
use crate::judging::verdict::{Verdict, may_have_statistics};
use crate::runs::problem::Problem;
use crate::runs::solver::{Solution, Solver};

/// What is held at once, each in an equal share of the memory: a simulation, and the cells at the
/// start, as submitted, at the right end and at a mistaken one.
const MEMORY_SHARES: u64 = 5;

/// An output may have this many bytes, and as many as these for each live cell of the result and
/// for each cell of a grid that is small enough to print.
const SPARE_BYTES: u64 = 64_000_000;
const BYTES_PER_LIVE_CELL: u64 = 128;
const BYTES_PER_CELL: u64 = 32;
const LARGEST_PRINTED_GRID: u128 = 1 << 36;

/// What the programs were asked for, beyond what the job's file says.
#[derive(Clone, Copy, Debug, Default)]
pub struct Terms {
    /// The generations, in place of the count in a `coords` or `matrix` file.
    pub generations: Option<u64>,
    /// The format that outputs must have. With `summary`, their statistics alone are judged. By
    /// default the content of each decides.
    pub format: Option<Format>,
}

/// A job that other programs are to do, against which their outputs are judged.
///
/// The job is run once, and so is each mistake that an output calls for, however many are judged.
pub struct Assignment {
    problem: Problem,
    partitions: Vec<Partition>,
    right: Solution,
    solver: Solver,
    job_format: Option<Format>,
    output_format: Option<Format>,
    /// The bytes that an output's cells may take.
    max_memory: u64,
}

impl Assignment {
    /// Reads the job, and runs it.
    pub fn new(input: Input<'_>, terms: Terms, settings: &Settings) -> Result<Self> {
        Self::new_observed(input, terms, settings, &mut ())
    }

    /// Like [`Assignment::new`], while `observer` follows the run.
    pub fn new_observed(
        input: Input<'_>,
        terms: Terms,
        settings: &Settings,
        observer: &mut dyn Observer,
    ) -> Result<Self> {
        let input = input.open(&Cluster::solo(), settings)?;
        let header = *input.header();
        let generations = header.generations_to_run(terms.generations)?;
        let share = settings.max_memory / MEMORY_SHARES;
        let problem = Problem {
            grid: header.grid,
            rule: header.rule,
            generations,
            start: CellSet::of(&input.load_cells(settings)?, (0, 0), share)?,
            is_dense: header.is_dense,
            is_summary: terms.format == Some(Format::Summary),
        };
        let settings = Settings {
            max_memory: share,
            count_births: terms.format.is_none_or(may_have_statistics),
            ..settings.clone()
        };
        let right = Solution::new(&problem, &settings, observer)?;
        Ok(Self {
            partitions: header.grid.size().map(Partition::all).unwrap_or_default(),
            solver: Solver::new(&problem, &right, &settings),
            problem,
            right,
            job_format: header.format,
            output_format: terms.format,
            max_memory: share,
        })
    }

    /// Judges an output, which may be gzipped. An error concerns that output alone: it cannot be
    /// read, or is far too large.
    pub fn judge(&mut self, output: Source<'_>) -> Result<Verdict> {
        self.judge_observed(output, &mut ())
    }

    /// Like [`Assignment::judge`], while `observer` follows each mistaken run, and may stop it.
    pub fn judge_observed(
        &mut self,
        output: Source<'_>,
        observer: &mut dyn Observer,
    ) -> Result<Verdict> {
        let submission = self.read(output)?;
        let case = Case {
            problem: &self.problem,
            partitions: &self.partitions,
            right: &self.right,
            submission: &submission,
        };
        let mistakes = diagnose(Search::new(case, &mut self.solver, observer))?;
        Ok(Verdict::new(
            &self.problem,
            &self.partitions,
            &self.right,
            submission,
            mistakes,
        ))
    }

    /// Writes a PNG of a judged output. Missing cells are blue, extra ones orange, and right ones grey.
    pub fn draw_difference(&self, verdict: &Verdict, picture: Destination<'_>) -> Result<()> {
        let difference = Difference {
            right: &self.right.cells,
            given: &verdict.cells,
        };
        picture.write(|out| difference.draw(self.problem.grid, out))
    }

    fn read(&self, output: Source<'_>) -> Result<Submission> {
        let mut submission = output.read(|bytes| {
            let mut answer = Answer::open_limited(bytes, self.problem.grid, self.longest_output())?;
            let format = match self.output_format {
                Some(format) => format,
                None => answer.detect()?.unwrap_or(self.usual_format()),
            };
            let lacks_position = answer.lacks_position(format)?;
            let mut submission =
                Submission::read(answer, format, &self.problem.start, self.max_memory)?;
            if lacks_position {
                submission.place_like(&self.right.cells)?;
            }
            Ok(submission)
        })?;
        if self.is_bare_pairs(&submission) {
            submission.format = Format::Pairs;
        }
        Ok(submission)
    }

    /// The format of an output that shows none.
    fn usual_format(&self) -> Format {
        match self.job_format {
            Some(Format::Matrix | Format::Rows) => Format::Rows,
            _ => Format::Listing,
        }
    }

    /// Whether a listing may go without its statistics, which only a `coords` job asks for.
    fn is_bare_pairs(&self, submission: &Submission) -> bool {
        // With no cells, the result of a `pairs` job is an empty file.
        let may_be_empty = self.job_format == Some(Format::Pairs) && submission.remarks.count == 0;
        self.output_format.is_none()
            && self.job_format != Some(Format::Coords)
            && submission.format == Format::Listing
            && submission.statistics.is_empty()
            && (submission.cells.population() > 0 || may_be_empty)
    }

    fn longest_output(&self) -> u64 {
        let cells = self.problem.grid.area().cells();
        let printed_cells = if cells <= LARGEST_PRINTED_GRID {
            cells as u64
        } else {
            0
        };
        let live_cells = u64::try_from(self.right.counts.population).unwrap_or(u64::MAX);
        let bytes = live_cells.saturating_mul(BYTES_PER_LIVE_CELL);
        bytes.saturating_add(SPARE_BYTES + printed_cells * BYTES_PER_CELL)
    }
}
