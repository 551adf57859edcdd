//! What a writer is told before the cells.

use parlife_model::{Grid, Rect, Rule, Totals};

/// What a file may say about its cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Description {
    /// The grid.
    pub grid: Grid,
    /// The rule.
    pub rule: Rule,
    /// The generation that the cells belong to, counted from the pattern's very first.
    pub generation: u64,
    /// The generations that a summary says were run, or that `coords` and `matrix` ask for.
    pub cycles: u64,
    /// The number of live cells. Used only where [`Format::shows_births`](crate::Format::shows_births).
    pub population: u128,
    /// The births and deaths. Required where [`Format::shows_births`](crate::Format::shows_births).
    pub totals: Option<Totals>,
    /// The smallest rectangle around the live cells, or `None` if there are none. Used only
    /// where [`Format::needs_bounds`](crate::Format::needs_bounds).
    pub bounds: Option<Rect>,
}

impl Description {
    /// An empty grid under Life, at generation 0.
    pub fn new(grid: Grid) -> Self {
        Self {
            grid,
            rule: Rule::LIFE,
            generation: 0,
            cycles: 0,
            population: 0,
            totals: None,
            bounds: None,
        }
    }

    /// The bounds, which for no cells are an empty rectangle at the origin.
    pub(crate) fn bounds_or_origin(&self) -> Rect {
        self.bounds.unwrap_or(Rect {
            x: self.grid.x.origin(),
            y: self.grid.y.origin(),
            width: 0,
            height: 0,
        })
    }
}
