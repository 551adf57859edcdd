//! The mistakes that have a name.

use parlife_core::{Edges, Rule};

use super::wording::{counted, listed};
use crate::cells::partition::{Blocks, MOST_RANKS};
use crate::runs::problem::Problem;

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
    /// The output is the input.
    NeverAdvanced,
    /// The program used these edges, and the job has the others.
    OtherEdges(Edges),
    /// The left and right edges wrap around, and the top and bottom do not.
    WrapsOnlyLeftAndRight,
    /// The top and bottom edges wrap around, and the left and right do not.
    WrapsOnlyTopAndBottom,
    /// The edges wrap around, but opposite corners of the grid are not neighbours.
    WrapsWithoutCorners,
    /// The width was taken for the height.
    SwappedSides,
    /// Each block was advanced as if it were alone.
    NoHaloExchange(Blocks),
    /// The blocks traded their sides, but not their corners.
    HalosWithoutCorners(Blocks),
    /// The output has the cells of one block alone.
    OnlyOneRank {
        /// Whose block it is.
        rank: u64,
        /// How the grid was shared.
        blocks: Blocks,
    },
    /// Each cell is counted from the corner of its block.
    LocalCoordinates(Blocks),
    /// The rows that were left over after an equal share for each rank belong to none.
    RemainderDropped {
        /// How many there are.
        rows: u64,
    },
    /// New states were written over old ones that were still needed.
    UpdatedInPlace,
    /// A live cell is one of its own neighbours.
    CountsItself,
    /// The program used this rule, which is one count away from the job's.
    OtherRule(Rule),
    /// The first cells were counted as births.
    InitialCellsAsBirths,
    /// The births are given as the deaths.
    SwappedTotals,
    /// The births and deaths are those of the last generation alone.
    LastGenerationTotals,
    /// The births and deaths are those of one block alone.
    OneRankTotals {
        /// Whose block it is.
        rank: u64,
        /// How the grid was shared.
        blocks: Blocks,
    },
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
            Self::NeverAdvanced => "The cells never advance: the output matches the input.",
            Self::OtherEdges(Edges::Dead | Edges::Unbounded) => {
                "The edges do not wrap around: the output matches a grid with a dead border."
            }
            Self::OtherEdges(Edges::Wrap) => {
                "The edges wrap around: cells beyond the border should always be dead."
            }
            Self::WrapsOnlyLeftAndRight => {
                "The left and right edges wrap around, and the top and bottom do not."
            }
            Self::WrapsOnlyTopAndBottom => {
                "The top and bottom edges wrap around, and the left and right do not."
            }
            Self::WrapsWithoutCorners => {
                "The edges wrap around without the corners: a corner cell misses the opposite one."
            }
            Self::SwappedSides => "The width and the height are swapped: the width comes first.",
            Self::NoHaloExchange(blocks) => &format!(
                "No halo exchange: the output matches {blocks} that never see each other's cells."
            ),
            Self::HalosWithoutCorners(blocks) => &format!(
                "The halos lack their corners: the output matches {blocks} that trade only their sides."
            ),
            Self::OnlyOneRank { rank, blocks } => &format!(
                "Only one rank's part is printed: the output matches rank {rank} of {blocks}."
            ),
            Self::LocalCoordinates(blocks) => &format!(
                "The coordinates are rank-local: each of {blocks} counts from its own corner."
            ),
            Self::RemainderDropped { rows } => &explain_remainder(rows, problem),
            Self::UpdatedInPlace => {
                "The grid is updated in place: cells see their neighbours' new states, not the old ones."
            }
            Self::CountsItself => "A cell counts itself among its neighbours.",
            Self::OtherRule(rule) => &format!(
                "Another rule: the output matches {rule}, and the job has {}.",
                problem.rule
            ),
            Self::InitialCellsAsBirths => &format!(
                "The births include the {}, which should not count.",
                counted(problem.start.population(), "initial cell")
            ),
            Self::SwappedTotals => "The births and the deaths are swapped.",
            Self::LastGenerationTotals => {
                "The births and deaths are those of the last generation only, not of the whole run."
            }
            Self::OneRankTotals { rank, blocks } => &format!(
                "The totals are those of one rank only: they match rank {rank} of {blocks}."
            ),
        };
        sentence.into()
    }
}

fn explain_remainder(rows: u64, problem: &Problem) -> String {
    let height = problem.grid.y.size().unwrap_or_default();
    let ranks = (2..=MOST_RANKS).filter(|ranks| height % ranks == rows);
    let ranks: Vec<_> = ranks.map(|ranks| ranks.to_string()).collect();
    if rows == height {
        return "The remainder rows are dropped: with more ranks than rows, that is all of them."
            .into();
    }
    format!(
        "The remainder rows are dropped: {height} rows among {} ranks leave {rows} over.",
        listed(&ranks, "or")
    )
}
