//! What the engine holds, and how it makes room.

use std::collections::VecDeque;
use std::sync::{OnceLock, PoisonError, RwLock, RwLockReadGuard};
use std::time::Duration;

use parlife_model::quadtree::{Quadtree, Square};
use parlife_model::{ErrorKind, Grid, Result, Rule, Settings, U256, refuse};

use super::compare::Counted;
use super::edges::{self, Pattern};
use super::pace::Pace;
use super::repeats::RepeatSearch;
use crate::solver::{Clip, Solver};
use crate::store::{Keep, Store};

/// Holds a grid as a quadtree, and advances it by HashLife.
///
/// It has every rule without B0. It cannot compute cells beside a dead border: an advance stops
/// before they matter, whether or not it has a deadline. [`HashLifeEngine::reach`] tells when.
pub struct HashLifeEngine {
    pub(super) grid: Grid,
    pub(super) rule: Rule,
    pub(super) settings: Settings,
    /// The lock is for the solver's threads.
    pub(super) store: RwLock<Store>,
    pub(super) solver: Solver,
    pub(super) pattern: Pattern,
    /// The pattern without all the other nodes, once something has needed that.
    pub(super) tree: OnceLock<Quadtree>,
    /// A jump from the pattern that has been interrupted.
    pub(super) jump: Option<Jump>,
    pub(super) pace: Pace,
    pub(super) repeats: RepeatSearch,
    /// The states of the present advance that samples have yet to be compared with.
    pub(super) earlier: VecDeque<Moment>,
    /// A state that is not the pattern yet, and must outlast a collection.
    pub(super) next: Option<Pattern>,
    /// The state of the latest sample, until the next collection.
    pub(super) counted: Option<Counted>,
}

/// A jump under way.
pub(super) struct Jump {
    pub(super) generations: u64,
    pub(super) stage: Stage,
    pub(super) time: Duration,
    pub(super) collections: u32,
}

pub(super) enum Stage {
    Planned,
    /// This square is being solved.
    Solving(Square, Clip),
    /// This is its result, with these births.
    Solved(Square, U256),
}

/// A state of an advance. The generation and the births count from that advance's start.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub(super) generation: u64,
    pub(super) births: U256,
    pub(super) pattern: Pattern,
}

impl HashLifeEngine {
    /// An empty grid.
    pub fn new(grid: Grid, rule: Rule, settings: &Settings) -> Result<Self> {
        if rule.fills_empty_space() {
            refuse!(
                UnsupportedRule,
                "HashLife cannot run {rule}, which fills empty space"
            );
        }
        let store = Store::new(settings.count_births, store_limit(settings.max_memory))?;
        Ok(Self {
            grid,
            rule,
            settings: settings.clone(),
            store: RwLock::new(store),
            solver: Solver::new(rule, settings),
            pattern: Pattern::empty(grid),
            tree: OnceLock::new(),
            jump: None,
            pace: Pace::new(None),
            repeats: RepeatSearch::default(),
            earlier: VecDeque::new(),
            next: None,
            counted: None,
        })
    }

    /// The generations that it can surely advance before a dead border matters.
    pub fn reach(&self) -> u64 {
        (self.pattern.bounds).map_or(u64::MAX, |bounds| edges::reach(self.grid, bounds))
    }

    pub(super) fn store(&self) -> RwLockReadGuard<'_, Store> {
        self.store.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Goes on to a later generation.
    pub(super) fn move_to(&mut self, pattern: Pattern) {
        self.pattern = pattern;
        self.tree = OnceLock::new();
        self.jump = None;
    }

    /// Takes cells that do not follow from the present ones. The results in the store still hold.
    pub(super) fn replace(&mut self, pattern: Pattern) {
        self.move_to(pattern);
        self.pace = Pace::new(pattern.bounds);
        self.repeats = RepeatSearch::default();
    }

    /// Does something that adds nodes. If they do not fit, it is done again after a collection, so
    /// it must take its trees from the engine.
    pub(super) fn with_room<T>(&mut self, work: impl Fn(&mut Self) -> Result<T>) -> Result<T> {
        unlocked(&mut self.store).release();
        match work(self) {
            Err(error) if error.kind() == ErrorKind::Memory => {
                self.forget_all();
                work(self)
            }
            outcome => outcome,
        }
    }

    /// Collects garbage, but keeps all that helps with the pattern and with the present jump.
    pub(super) fn collect(&mut self) {
        let pending = self.solver.take_pending();
        self.collect_keeping(Keep::Results(&pending));
    }

    /// Keeps only the cells, and gives back the memory of all that it has learnt.
    pub fn forget_all(&mut self) {
        self.solver.take_pending();
        self.jump = None;
        self.repeats.bookmark = None;
        self.collect_keeping(Keep::Nothing);
    }

    fn collect_keeping(&mut self, keep: Keep<'_>) {
        self.counted = None;
        let mut roots = vec![&mut self.pattern.root];
        roots.extend(self.next.as_mut().map(|pattern| &mut pattern.root));
        roots.extend(
            self.earlier
                .iter_mut()
                .map(|moment| &mut moment.pattern.root),
        );
        roots.extend(&mut self.repeats.bookmark);
        match self.jump.as_mut().map(|jump| &mut jump.stage) {
            None | Some(Stage::Planned) => {}
            Some(Stage::Solving(square, clip)) => {
                clip.forget();
                roots.push(square);
            }
            Some(Stage::Solved(square, _)) => roots.push(square),
        }
        let store = unlocked(&mut self.store);
        store.release();
        store.collect(&mut roots, keep);
    }
}

/// The part of so many bytes that the store may fill. The rest is for reading and saving the cells.
pub(super) fn store_limit(bytes: u64) -> u64 {
    bytes - bytes / 4
}

/// The store, while no thread is solving.
pub(super) fn unlocked(store: &mut RwLock<Store>) -> &mut Store {
    store.get_mut().unwrap_or_else(PoisonError::into_inner)
}
