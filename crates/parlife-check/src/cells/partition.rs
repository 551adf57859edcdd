//! The ways in which programs share a grid among their ranks.

use std::fmt;

use super::area::{Area, Cell};

/// The most ranks that a program is suspected of having run on.
pub(crate) const MOST_RANKS: u64 = 16;

/// How many blocks a program cut the grid into, one for each rank. Ranks count along the rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blocks {
    /// The blocks from left to right. It is 1 for strips of rows.
    pub across: u64,
    /// The blocks from top to bottom.
    pub down: u64,
}

impl Blocks {
    /// The number of ranks.
    pub fn ranks(self) -> u64 {
        self.across * self.down
    }
}

/// Such as `4 ranks in strips of rows`.
impl fmt::Display for Blocks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ranks = self.ranks();
        match (self.across, self.down) {
            (1, _) => write!(f, "{ranks} ranks in strips of rows"),
            (_, 1) => write!(f, "{ranks} ranks in strips of columns"),
            (across, down) => write!(
                f,
                "{ranks} ranks in blocks ({across} across and {down} down)"
            ),
        }
    }
}

/// A grid cut into blocks.
#[derive(Clone, PartialEq)]
pub(crate) struct Partition {
    pub(crate) blocks: Blocks,
    /// The first column of each block, and then the grid's width.
    columns: Vec<i64>,
    /// The first row of each block, and then the grid's height.
    rows: Vec<i64>,
}

/// Who gets the rows that are left over when the ranks do not divide the grid.
#[derive(Clone, Copy)]
enum Remainder {
    OneEachToTheFirst,
    AllToTheLast,
    /// Rank r starts at ⌊r × rows / ranks⌋.
    Spread,
    /// Each gets ⌈rows / ranks⌉, while they last.
    RoundedUp,
}

impl Partition {
    /// The grid as one block.
    pub(crate) fn whole(size: (u64, u64)) -> Self {
        Self::new(size, Blocks { across: 1, down: 1 }, Remainder::Spread)
    }

    /// Every partition among 2 to [`MOST_RANKS`] ranks, with the fewest ranks first, and strips of
    /// rows before the others.
    pub(crate) fn all(size: (u64, u64)) -> Vec<Self> {
        use Remainder::*;

        let mut all: Vec<Self> = Vec::new();
        for ranks in 2..=MOST_RANKS {
            for across in (1..=ranks).filter(|across| ranks % across == 0) {
                let down = ranks / across;
                for remainder in [OneEachToTheFirst, AllToTheLast, Spread, RoundedUp] {
                    let partition = Self::new(size, Blocks { across, down }, remainder);
                    let areas = || partition.areas().map(|(_, area)| area);
                    let is_same = |known: &Self| known.areas().map(|(_, area)| area).eq(areas());
                    if areas().count() > 1 && !all.iter().any(is_same) {
                        all.push(partition);
                    }
                }
            }
        }
        all
    }

    fn new((width, height): (u64, u64), blocks: Blocks, remainder: Remainder) -> Self {
        Self {
            blocks,
            columns: cuts(width, blocks.across, remainder),
            rows: cuts(height, blocks.down, remainder),
        }
    }

    /// Each rank that has any cells, and its block.
    pub(crate) fn areas(&self) -> impl Iterator<Item = (u64, Area)> {
        let areas = self.rows.windows(2).flat_map(|rows| {
            self.columns.windows(2).map(|columns| Area {
                left: columns[0],
                top: rows[0],
                right: columns[1] - 1,
                bottom: rows[1] - 1,
            })
        });
        (0..)
            .zip(areas)
            .filter(|(_, area)| area.left <= area.right && area.top <= area.bottom)
    }

    /// The lines between the blocks, and the grid's own edges where they are asked for.
    pub(crate) fn seams(&self, with_left_and_right: bool, with_top_and_bottom: bool) -> Seams {
        let lines = |cuts: &[i64], with_edges: bool| {
            let length = cuts[cuts.len() - 1];
            let mut lines = cuts.to_vec();
            lines.retain(|&cut| with_edges || cut != 0 && cut != length);
            lines.dedup();
            lines
        };
        Seams {
            columns: lines(&self.columns, with_left_and_right),
            rows: lines(&self.rows, with_top_and_bottom),
        }
    }
}

fn cuts(length: u64, parts: u64, remainder: Remainder) -> Vec<i64> {
    let start = |part: u64| match remainder {
        Remainder::OneEachToTheFirst => part * (length / parts) + part.min(length % parts),
        Remainder::AllToTheLast => part * (length / parts),
        Remainder::Spread => part * length / parts,
        Remainder::RoundedUp => length.min(part * length.div_ceil(parts)),
    };
    let starts = (0..parts).map(start);
    starts.chain([length]).map(|cut| cut as i64).collect()
}

/// Lines between cells, each named by the column to its right or the row below it.
pub(crate) struct Seams {
    pub(crate) columns: Vec<i64>,
    pub(crate) rows: Vec<i64>,
}

/// Where on some seams a mistake is made.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Site {
    /// All along them.
    Lines,
    /// Where they cross.
    Corners,
}

impl Seams {
    /// The fewest generations in which a mistake can reach a cell: 1 if it is beside the site.
    pub(crate) fn distance(&self, site: Site, (x, y): Cell) -> u64 {
        let to_nearest = |lines: &[i64], position: i64| {
            let distances = lines.iter().map(|&line| {
                let is_beyond = position >= line;
                position.abs_diff(line).saturating_add(is_beyond.into())
            });
            distances.min().unwrap_or(u64::MAX)
        };
        let (across, down) = (to_nearest(&self.columns, x), to_nearest(&self.rows, y));
        match site {
            Site::Lines => across.min(down),
            Site::Corners => across.max(down),
        }
    }
}
