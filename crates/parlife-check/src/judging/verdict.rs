//! Comparing a submission with the right solution, in words for the program's author.

use parlife_core::formats::answer::Statistic;
use parlife_core::{Edges, Format};

use super::difference::Difference;
use super::location;
use super::mistake::Mistake;
use super::submission::{Lines, SHOWN, Stated, Submission};
use super::wording::counted;
use crate::cells::partition::Partition;
use crate::cells::set::{CellSet, Word, first_cells};
use crate::runs::problem::Problem;
use crate::runs::solver::Solution;

/// Whether an output is right, and if not, what is wrong with it. It holds the output's cells.
pub struct Verdict {
    pub(crate) cells: CellSet,
    missing: u64,
    extra: u64,
    has_faulty_lines: bool,
    are_statistics_right: bool,
    mistakes: Vec<Mistake>,
    cause: String,
    /// What the output should be, such as `the grid after 3 generations on a 5 x 5 grid`.
    expected: String,
    /// Paragraphs, each a heading and the lines under it.
    details: String,
}

impl Verdict {
    pub(crate) fn new(
        problem: &Problem,
        partitions: &[Partition],
        right: &Solution,
        submission: Submission,
        mistakes: Vec<Mistake>,
    ) -> Self {
        let difference = Difference {
            right: &right.cells,
            given: match submission.format {
                Format::Summary => &right.cells,
                _ => &submission.cells,
            },
        };
        let missing = difference.missing().map(Word::population).sum();
        let extra = difference.extra().map(Word::population).sum();

        let causes: Vec<_> = mistakes.iter().map(|one| one.explain(problem)).collect();
        let faults = submission.faults.values().chain([&submission.repeats]);
        let faults: Vec<_> = faults.flat_map(abridged).collect();
        let statistics = wrong_statistics(problem, &submission, right);
        let location = if submission.is_silent() && missing > 0 {
            Some("The output has no cells.".into())
        } else if causes.is_empty() {
            location::describe(difference, problem.grid.size(), partitions)
        } else {
            None
        };
        let caveat = (submission.is_shape && missing + extra == 0)
            .then(|| caveat_on_shape(&problem.start, &right.cells));
        let cause = if causes.is_empty() {
            let finding = faults.first().or(location.as_ref()).or(statistics.first());
            finding.or(caveat.as_ref()).cloned().unwrap_or_default()
        } else {
            causes.join(" Or: ")
        };

        let wrong_cells = [
            some_of(
                difference.missing(),
                missing,
                "missing, which should be alive",
            ),
            some_of(difference.extra(), extra, "extra, which should be dead"),
            location,
        ];
        let has_faulty_lines = !faults.is_empty();
        let are_statistics_right = statistics.is_empty();
        let details = [
            paragraph("Likely cause", causes),
            paragraph("Lines at fault", faults),
            paragraph(
                "Wrong cells, as x, y from 0",
                wrong_cells.into_iter().flatten(),
            ),
            paragraph("Wrong statistics", statistics),
            paragraph("Caveat", caveat),
            paragraph("Lines passed over", abridged(&submission.remarks)),
        ];
        Self {
            expected: expected(problem, &submission),
            cells: submission.cells,
            missing,
            extra,
            has_faulty_lines,
            are_statistics_right,
            mistakes,
            cause,
            details: details.concat(),
        }
    }

    /// Whether the cells and the statistics are right.
    pub fn is_right(&self) -> bool {
        self.are_cells_right() && self.are_statistics_right
    }

    /// Whether no cell is missing or extra, and no line is at fault.
    pub fn are_cells_right(&self) -> bool {
        self.missing == 0 && self.extra == 0 && !self.has_faulty_lines
    }

    /// Whether the statistics are right, and all there if the output's format calls for them.
    pub fn are_statistics_right(&self) -> bool {
        self.are_statistics_right
    }

    /// The number of cells that should be alive, and are dead in the output.
    pub fn missing(&self) -> u64 {
        self.missing
    }

    /// The number of cells that should be dead, and are alive in the output.
    pub fn extra(&self) -> u64 {
        self.extra
    }

    /// The mistakes that best account for a wrong output, if any does.
    pub fn mistakes(&self) -> &[Mistake] {
        &self.mistakes
    }

    /// One line on a wrong output: its mistakes, or else the first faulty line, where the wrong cells
    /// lie, or the first wrong statistic. It is empty for a right one, unless only its shape could be compared.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// The whole verdict, in lines of text that call the output `name`.
    pub fn describe(&self, name: &str) -> String {
        let Self {
            expected, details, ..
        } = self;
        if self.is_right() {
            format!("Right: {name} is {expected}.\n{details}")
        } else {
            format!("Wrong: {name} is not {expected}.\n{details}")
        }
    }
}

fn expected(problem: &Problem, submission: &Submission) -> String {
    let noun = match submission.format {
        _ if submission.is_shape => "shape of the pattern",
        format if format.shows_births() => format.name(),
        _ => "grid",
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

/// What a right shape leaves open.
fn caveat_on_shape(start: &CellSet, right: &CellSet) -> String {
    let is_start_moved = start
        .bounds()
        .zip(right.bounds())
        .is_some_and(|(from, to)| {
            let (across, down) = (
                to.left.wrapping_sub(from.left),
                to.top.wrapping_sub(from.top),
            );
            let moved = |(x, y): (i64, i64)| (x.wrapping_add(across), y.wrapping_add(down));
            (across, down) != (0, 0) && start.becomes(right, moved)
        });
    let caveat = if is_start_moved {
        "Only the shape was compared, which proves nothing: the input has the same shape in another place."
    } else {
        "Only the shape was compared, as the output does not say where its cells are."
    };
    caveat.into()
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

/// A line about `count` wrong cells of one kind, if there are any.
fn some_of(cells: impl Iterator<Item = Word>, count: u64, kind: &str) -> Option<String> {
    if count == 0 {
        return None;
    }
    let mut line = format!("{count} {kind}:");
    for (x, y) in first_cells(cells, SHOWN) {
        line += &format!(" ({x}, {y})");
    }
    if count > SHOWN as u64 {
        line += " ...";
    }
    Some(line)
}

/// A listing must have its statistics, and rows may.
pub(crate) fn may_have_statistics(format: Format) -> bool {
    format.shows_births() || format == Format::Rows
}

fn wrong_statistics(problem: &Problem, submission: &Submission, right: &Solution) -> Vec<String> {
    use Statistic::*;

    if !may_have_statistics(submission.format) {
        return Vec::new();
    }
    let (grid, counts) = (problem.grid, right.counts);
    let figures = [
        (
            Cycles,
            "the number of cycles",
            Some(problem.generations.into()),
        ),
        (Width, "the grid's width", grid.x.size().map(i128::from)),
        (Height, "the grid's height", grid.y.size().map(i128::from)),
        (
            Population,
            "the number of cells alive at the end",
            Some(counts.population),
        ),
        (Deaths, "the total of cell deaths", Some(counts.deaths)),
        (Births, "the total of cell births", Some(counts.births)),
    ];
    let lines = figures.into_iter().filter_map(|(name, label, expected)| {
        let expected = expected?;
        match submission.statistics.get(&name) {
            Some(stated) if stated.value == expected => None,
            Some(Stated { value, line }) => Some(format!(
                "line {line}: {label} is {value}, and should be {expected}"
            )),
            None if !submission.format.shows_births() => None,
            None => Some(format!("{label} is missing, and should be {expected}")),
        }
    });
    lines.collect()
}
