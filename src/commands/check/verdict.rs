//! Comparing a submission with the right outcome, in words for the program's author.

use parlife_core::Edges;
use parlife_core::formats::Format;
use parlife_core::formats::answer::Statistic;

use super::SHOWN;
use super::job::{Job, Outcome};
use super::mistakes::Mistake;
use super::submission::{Lines, Submission};

/// Paragraphs, each a heading and the lines under it.
#[derive(Default)]
struct Paragraphs(Vec<String>);

impl Paragraphs {
    fn add(&mut self, heading: &str, lines: impl IntoIterator<Item = String>) {
        let body: String = lines
            .into_iter()
            .map(|line| format!("  {line}\n"))
            .collect();
        if !body.is_empty() {
            self.0.push(format!("\n{heading}:\n{body}"));
        }
    }
}

pub(super) struct Verdict {
    pub(super) is_right: bool,
    pub(super) text: String,
}

impl Verdict {
    pub(super) fn new(
        name: &str,
        job: &Job,
        submission: &Submission,
        right: &Outcome,
        mistakes: &[Mistake],
    ) -> Self {
        let mut paragraphs = Paragraphs::default();
        paragraphs.add(
            "Likely cause",
            mistakes.iter().map(|&mistake| explain(mistake, job)),
        );
        let malformed = submission.faults.values().chain([&submission.repeats]);
        paragraphs.add("Lines at fault", malformed.flat_map(abridged));
        if submission.format != Format::Summary {
            paragraphs.add(
                "Wrong cells, as x, y from 0",
                wrong_cells(submission, right),
            );
        }
        paragraphs.add("Wrong statistics", wrong_statistics(submission, right));
        let is_right = paragraphs.0.is_empty();
        paragraphs.add("Lines passed over", abridged(&submission.remarks));

        let (judgement, verb) = if is_right {
            ("Right", "is")
        } else {
            ("Wrong", "is not")
        };
        let edges = match job.grid.edges() {
            Some(Edges::Wrap) => " that wraps around",
            Some(Edges::Dead) => " with a dead border",
            None => "",
        };
        let text = format!(
            "{judgement}: {name} {verb} the {} after {} on {}{edges}.\n{}",
            if submission.format == Format::Rows {
                "grid"
            } else {
                submission.format.name()
            },
            counted(job.generations, "generation"),
            job.grid,
            paragraphs.0.concat()
        );
        Self { is_right, text }
    }
}

fn explain(mistake: Mistake, job: &Job) -> String {
    let generations = job.generations;
    match mistake {
        Mistake::SwappedCoordinates => {
            "x and y are swapped: x is the column, and y is the row.".into()
        }
        Mistake::CountedFromOne => {
            "Coordinates count from 1: the top-left cell should be 0, 0.".into()
        }
        Mistake::OneGenerationTooFew => {
            format!(
                "One generation too few: the output matches generation {}.",
                generations - 1
            )
        }
        Mistake::OneGenerationTooMany => {
            format!(
                "One generation too many: the output matches generation {}.",
                generations + 1
            )
        }
        Mistake::OtherEdges(Edges::Dead) => {
            "The edges do not wrap around: the output matches a grid with a dead border.".into()
        }
        Mistake::OtherEdges(Edges::Wrap) => {
            "The edges wrap around: cells beyond the border should always be dead.".into()
        }
        Mistake::SwappedSides => {
            "The width and the height are swapped: the width comes first.".into()
        }
        Mistake::InitialCellsAsBirths => {
            format!(
                "The births include the {}, which should not count.",
                counted(job.start.population(), "initial cell")
            )
        }
        Mistake::SwappedTotals => "The births and the deaths are swapped.".into(),
    }
}

fn abridged(lines: &Lines) -> impl Iterator<Item = String> {
    let rest = lines.count - lines.first.len() as u64;
    lines
        .first
        .iter()
        .cloned()
        .chain((rest > 0).then(|| format!("and {} of that kind", counted(rest, "more line"))))
}

fn wrong_cells(submission: &Submission, right: &Outcome) -> impl Iterator<Item = String> {
    let missing = (
        right.cells.without(&submission.cells, SHOWN),
        "missing, which should be alive",
    );
    let extra = (
        submission.cells.without(&right.cells, SHOWN),
        "extra, which should be dead",
    );
    [missing, extra]
        .into_iter()
        .filter(|((count, _), _)| *count > 0)
        .map(|((count, first), kind)| {
            let cells: String = first.iter().map(|(x, y)| format!(" ({x}, {y})")).collect();
            format!(
                "{count} {kind}:{cells}{}",
                if count > first.len() as u64 {
                    " ..."
                } else {
                    ""
                }
            )
        })
}

fn wrong_statistics(submission: &Submission, right: &Outcome) -> impl Iterator<Item = String> {
    right.statistics.iter().filter_map(|&(name, value)| {
        let label = match name {
            Statistic::Cycles => "the number of cycles",
            Statistic::Width => "the grid's width",
            Statistic::Height => "the grid's height",
            Statistic::Population => "the number of cells alive at the end",
            Statistic::Deaths => "the total of cell deaths",
            Statistic::Births => "the total of cell births",
        };
        match submission.statistics.get(&name) {
            Some(&(stated, _)) if stated == value => None,
            Some((stated, line)) => Some(format!(
                "line {line}: {label} is {stated}, and should be {value}"
            )),
            None => Some(format!("{label} is missing, and should be {value}")),
        }
    })
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
