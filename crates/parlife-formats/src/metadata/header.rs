//! What a file says before its cells.

use parlife_model::{Edges, Grid, Result, Rule, refuse};

use crate::metadata::format::Format;

/// What a file says before its cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// The format.
    pub format: Format,
    /// The grid, if the file states one.
    pub grid: Option<Grid>,
    /// The rule, if the file or the caller states one.
    pub rule: Option<Rule>,
    pub(crate) rule_source: RuleSource,
    /// The states that cells may have: more than 2 under a History or a Super rule.
    pub(crate) states: u32,
    /// The generation that the cells belong to.
    pub generation: u64,
    /// The generations to advance, if the file states them.
    pub cycles: Option<u64>,
}

/// Who has stated the rule. Each overrules those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RuleSource {
    /// Nobody, or a comment such as `!Rule: B36/S23`.
    Comment,
    /// The field that the format has for it.
    Field,
    /// The caller, in [`ReadOptions::rule`](crate::ReadOptions::rule).
    Caller,
}

impl Header {
    pub(crate) fn new(format: Format, callers_rule: Option<Rule>) -> Self {
        Self {
            format,
            grid: None,
            rule: callers_rule,
            rule_source: match callers_rule {
                Some(_) => RuleSource::Caller,
                None => RuleSource::Comment,
            },
            states: 2,
            generation: 0,
            cycles: None,
        }
    }

    /// The grid to put the cells on. `size` and `edges` each override what the file says, and a
    /// side of 0 is unbounded. A grid wraps unless told otherwise; with no size it is the plane.
    pub fn resolve_grid(&self, size: Option<(u64, u64)>, edges: Option<Edges>) -> Result<Grid> {
        if edges == Some(Edges::Unbounded) {
            if size.is_some() {
                refuse!(
                    Invalid,
                    "the unbounded plane has no size: with --edges none, --size is for a soup"
                );
            }
            return Ok(Grid::PLANE);
        }
        let stated = self.grid.unwrap_or(Grid::PLANE);
        let stated_size = (stated.x.size().unwrap_or(0), stated.y.size().unwrap_or(0));
        let (width, height) = size.unwrap_or(stated_size);
        if edges.is_some() && (width, height) == (0, 0) {
            refuse!(
                Invalid,
                "the unbounded plane has no edges: give the grid a size"
            );
        }
        let edges = edges.or(stated.edges()).unwrap_or(Edges::Wrap);
        Grid::open_where_zero(width, height, edges)
    }

    /// The edges, if the file states them. A bare array has a size, and wraps only by default.
    pub fn stated_edges(&self) -> Option<Edges> {
        match self.format {
            Format::Rows | Format::Npy | Format::Pbm | Format::Pgm => None,
            _ => self.grid?.edges(),
        }
    }

    /// Whether the file spells out every cell of `grid`, so that cells are to be expected all
    /// over it.
    pub fn is_dense_on(&self, grid: Grid) -> bool {
        self.format.spells_out_grid() && self.grid.and_then(Grid::size) == grid.size()
    }
}
