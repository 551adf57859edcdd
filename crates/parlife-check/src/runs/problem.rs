//! What a program was asked to do.

use parlife_core::{Grid, Rule};

use crate::cells::set::CellSet;

/// A job, in a form that can be run any number of times.
pub(crate) struct Problem {
    pub(crate) grid: Grid,
    pub(crate) rule: Rule,
    pub(crate) generations: u64,
    /// The input's cells, kept because a pipe cannot be read twice.
    pub(crate) start: CellSet,
    /// Whether they lie all over the grid.
    pub(crate) is_dense: bool,
    /// Whether the statistics alone are judged, so that a result may have too many cells to hold.
    pub(crate) is_summary: bool,
}

/// A birth/survival rule: bit `n` of each mask says what `n` live neighbours do.
#[derive(Clone, Copy)]
pub(crate) struct Masks {
    pub(crate) birth: u16,
    pub(crate) survival: u16,
}

impl Problem {
    /// The rule, if it only counts neighbours. Mistakes in that count mean nothing under another.
    pub(crate) fn masks(&self) -> Option<Masks> {
        let mask = |is_alive| {
            let bits = (0..=8).map(|count| u16::from(self.rule.next(is_alive, count)) << count);
            bits.sum()
        };
        let masks = Masks {
            birth: mask(false),
            survival: mask(true),
        };
        (masks.rule() == self.rule).then_some(masks)
    }
}

impl Masks {
    pub(crate) fn rule(self) -> Rule {
        Rule::from_masks(self.birth, self.survival)
    }

    pub(super) fn next(self, is_alive: bool, neighbours: usize) -> bool {
        let mask = if is_alive { self.survival } else { self.birth };
        mask >> neighbours & 1 == 1
    }
}
