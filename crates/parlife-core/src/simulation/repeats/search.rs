//! An unfinished search for the cycle.

use std::collections::BTreeSet;
use std::sync::{Arc, Weak};

use super::history::History;
use crate::simulation::state::Bookmark;

/// What a search needs in order to go on from any generation that it has reached.
pub(in crate::simulation) struct Search {
    pub(in crate::simulation) start: Arc<Bookmark>,
    pub(in crate::simulation) history: History,
    /// Those of the generations in the history.
    pub(in crate::simulation) populations: BTreeSet<u128>,
    /// The copy of the cap, while the search has one. It is saved in place of any later generation,
    /// from which the only way back to the cap would be from the start.
    pub(in crate::simulation) at_cap: Weak<Bookmark>,
}

impl Search {
    pub(in crate::simulation) fn new(start: Bookmark) -> Self {
        Self {
            start: start.into(),
            history: History::default(),
            populations: BTreeSet::new(),
            at_cap: Weak::new(),
        }
    }

    /// The generations that an engine may count on after this one. A search may end at any of its
    /// looks. But one that has outlasted the soups will probably get to another.
    pub(in crate::simulation) fn likely_generations_after(&self, generation: u64) -> u64 {
        const LIFE_OF_A_SOUP: u64 = 1 << 16;

        let length = generation.saturating_sub(self.start.generation);
        if length < LIFE_OF_A_SOUP {
            return 0;
        }
        self.history.next_gap(0, 1)
    }
}
