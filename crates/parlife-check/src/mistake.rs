//! The mistakes that have a name.

use parlife_core::Edges;

use crate::problem::Problem;

/// A slip that accounts for a wrong output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mistake {
    /// Cells are printed as y, x.
    SwappedCoordinates,
    /// The top-left cell is printed as 1, 1.
    CountedFromOne,
    /// The output is the generation before the last.
    OneGenerationTooFew,
    /// The output is the generation after the last.
    OneGenerationTooMany,
    /// The program used these edges, and the job has the others.
    OtherEdges(Edges),
    /// The width was taken for the height.
    SwappedSides,
    /// The first cells were counted as births.
    InitialCellsAsBirths,
    /// The births are given as the deaths.
    SwappedTotals,
}

impl Mistake {
    /// A sentence for the program's author.
    pub(crate) fn explain(self, problem: &Problem) -> String {
        let sentence = match self {
            Self::SwappedCoordinates => "x and y are swapped: x is the column, and y is the row.",
            Self::CountedFromOne => "Coordinates count from 1: the top-left cell should be 0, 0.",
            Self::OneGenerationTooFew => &format!(
                "One generation too few: the output matches generation {}.",
                problem.generations - 1
            ),
            Self::OneGenerationTooMany => &format!(
                "One generation too many: the output matches generation {}.",
                problem.generations + 1
            ),
            Self::OtherEdges(Edges::Dead | Edges::Unbounded) => {
                "The edges do not wrap around: the output matches a grid with a dead border."
            }
            Self::OtherEdges(Edges::Wrap) => {
                "The edges wrap around: cells beyond the border should always be dead."
            }
            Self::SwappedSides => "The width and the height are swapped: the width comes first.",
            Self::InitialCellsAsBirths => &format!(
                "The births include the {}, which should not count.",
                counted(problem.start.population(), "initial cell")
            ),
            Self::SwappedTotals => "The births and the deaths are swapped.",
        };
        sentence.into()
    }
}

/// A number and a noun that agrees with it.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    match count {
        1 => format!("1 {noun}"),
        _ => format!("{count} {noun}s"),
    }
}
