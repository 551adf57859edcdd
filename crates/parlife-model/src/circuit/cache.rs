//! All of a rule's circuits, each of which is made once.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use parlife_simd::Program;

use super::birth_survival::BirthSurvival;
use super::selections::Selections;
use super::synthesis::{self, Basis};
use crate::Rule;

/// The circuits of the rules that were last asked for, the latest first. An ensemble makes thousands
/// of engines for one rule, and each may run for less time than a program takes to find.
static RECENT: Mutex<VecDeque<Arc<Circuits>>> = Mutex::new(VecDeque::new());

/// The most rules in [`RECENT`].
const REMEMBERED: usize = 16;

/// The circuits of a rule other than Life. Those that take time to make wait until they are needed.
#[derive(Debug)]
pub(super) struct Circuits {
    rule: Rule,
    /// Only a birth/survival rule has this.
    pub(super) birth_survival: Option<BirthSurvival>,
    selections: OnceLock<Selections>,
    // By basis.
    on_sums: [OnceLock<Program<10>>; 2],
    on_cells: [OnceLock<Program<12>>; 2],
}

impl Circuits {
    pub(super) fn of(rule: Rule) -> Arc<Self> {
        let mut recent = RECENT.lock().unwrap_or_else(PoisonError::into_inner);
        let place = recent.iter().position(|circuits| circuits.rule == rule);
        let known = place.and_then(|place| recent.remove(place));
        let circuits = known.unwrap_or_else(|| Arc::new(Self::new(rule)));
        recent.push_front(Arc::clone(&circuits));
        recent.truncate(REMEMBERED);
        circuits
    }

    fn new(rule: Rule) -> Self {
        Self {
            rule,
            birth_survival: rule.masks().map(|_| BirthSurvival::new(rule)),
            selections: OnceLock::new(),
            on_sums: Default::default(),
            on_cells: Default::default(),
        }
    }

    pub(super) fn selections(&self) -> &Selections {
        self.selections.get_or_init(|| Selections::new(self.rule))
    }

    /// The rule must be a birth/survival rule.
    pub(super) fn program_on_sums(&self, basis: Basis) -> &Program<10> {
        self.on_sums[basis as usize].get_or_init(|| synthesis::from_sums(self.rule, basis))
    }

    pub(super) fn program_on_cells(&self, basis: Basis) -> &Program<12> {
        self.on_cells[basis as usize].get_or_init(|| synthesis::from_cells(self.rule, basis))
    }
}
