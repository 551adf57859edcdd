//! Comparing a submission with the right solution, in words for the program's author.

use parlife_core::formats::answer::Statistic;
use parlife_core::{Edges, Format};

use crate::cell_set::CellSet;
use crate::mistake::{Mistake, counted};
use crate::problem::Problem;
use crate::solver::Solution;
use crate::submission::{Lines, SHOWN, Stated, Submission};

/// Whether an output is right, and if not, what is wrong with it.
#[derive(Clone, Debug)]
pub struct Verdict {
    is_right: bool,
    mistakes: Vec<Mistake>,
    /// What the output should be, such as `the grid after 3 generations on a 5 x 5 grid`.
    expected: String,
    /// Paragraphs, each a heading and the lines under it.
    details: String,
}

impl Verdict {
    pub(crate) fn new(
        problem: &Problem,
        submission: &Submission,
        right: &Solution,
        mistakes: Vec<Mistake>,
    ) -> Self {
        let causes = mistakes.iter().map(|mistake| mistake.explain(problem));
        let faults = submission.faults.values().chain([&submission.repeats]);
        let mut details = paragraph("Likely cause", causes);
        details += &paragraph("Lines at fault", faults.flat_map(abridged));
        if submission.format != Format::Summary {
            details += &paragraph(
                "Wrong cells, as x, y from 0",
                wrong_cells(submission, right),
            );
        }
        details += &paragraph("Wrong statistics", wrong_statistics(submission, right));
        let is_right = details.is_empty();
        details += &paragraph("Lines passed over", abridged(&submission.remarks));
        Self {
            is_right,
            mistakes,
            expected: expected(problem, submission.format),
            details,
        }
    }

    /// Whether the cells and the statistics are right, and no line is at fault.
    pub fn is_right(&self) -> bool {
        self.is_right
    }

    /// The mistakes that best account for a wrong output, if any does.
    pub fn mistakes(&self) -> &[Mistake] {
        &self.mistakes
    }

    /// The whole verdict, in lines of text that call the output `name`.
    pub fn describe(&self, name: &str) -> String {
        let Self {
            expected, details, ..
        } = self;
        if self.is_right {
            format!("Right: {name} is {expected}.\n{details}")
        } else {
            format!("Wrong: {name} is not {expected}.\n{details}")
        }
    }
}

fn expected(problem: &Problem, format: Format) -> String {
    let noun = match format {
        Format::Rows => "grid",
        other => other.name(),
    };
    let generations = counted(problem.generations, "generation");
    let grid = problem.grid;
    let edges = match grid.edges() {
        Some(Edges::Wrap) => " that wraps around",
        Some(Edges::Dead) => " with a dead border",
        Some(Edges::Unbounded) | None => "",
    };
    format!("the {noun} after {generations} on {grid}{edges}")
}

/// A heading and its lines, or nothing if there are no lines.
fn paragraph(heading: &str, lines: impl IntoIterator<Item = String>) -> String {
    let body: String = lines
        .into_iter()
        .map(|line| format!("  {line}\n"))
        .collect();
    if body.is_empty() {
        body
    } else {
        format!("\n{heading}:\n{body}")
    }
}

fn abridged(lines: &Lines) -> Vec<String> {
    let mut shown = lines.first.clone();
    let rest = lines.count - shown.len() as u64;
    if rest > 0 {
        shown.push(format!("and {} of that kind", counted(rest, "more line")));
    }
    shown
}

fn wrong_cells(submission: &Submission, right: &Solution) -> impl Iterator<Item = String> {
    let missing = only_in(
        &right.cells,
        &submission.cells,
        "missing, which should be alive",
    );
    let extra = only_in(
        &submission.cells,
        &right.cells,
        "extra, which should be dead",
    );
    missing.into_iter().chain(extra)
}

/// A line about the `cells` that `others` lacks, if there are any.
fn only_in(cells: &CellSet, others: &CellSet, kind: &str) -> Option<String> {
    let (count, first) = cells.without(others, SHOWN);
    if count == 0 {
        return None;
    }
    let mut line = format!("{count} {kind}:");
    for (x, y) in &first {
        line += &format!(" ({x}, {y})");
    }
    if count > first.len() as u64 {
        line += " ...";
    }
    Some(line)
}

fn wrong_statistics(submission: &Submission, right: &Solution) -> Vec<String> {
    let mut lines = Vec::new();
    for (name, &expected) in &right.statistics {
        let label = match name {
            Statistic::Cycles => "the number of cycles",
            Statistic::Width => "the grid's width",
            Statistic::Height => "the grid's height",
            Statistic::Population => "the number of cells alive at the end",
            Statistic::Deaths => "the total of cell deaths",
            Statistic::Births => "the total of cell births",
        };
        match submission.statistics.get(name) {
            Some(stated) if stated.value == expected => {}
            Some(Stated { value, line }) => {
                lines.push(format!(
                    "line {line}: {label} is {value}, and should be {expected}"
                ));
            }
            None => lines.push(format!("{label} is missing, and should be {expected}")),
        }
    }
    lines
}
