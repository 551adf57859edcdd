//! The choice between HashLife and the processor's other engines, which are all called tiles here.
//!
//! Tiles win on chaos, and HashLife wins on order, each by almost any factor. Nothing about a
//! pattern tells which it will be, so the engine that does not hold the cells gets a small share of
//! the time for *trials* on a copy of them. The cells move when it advances faster.
//!
//! The timing differs from run to run, and so may the choice. The cells never do.

use std::time::{Duration, Instant};

use parlife_hashlife::{HashLifeEngine, reach};
use parlife_model::engine::Engine;
use parlife_model::quadtree::Quadtree;
use parlife_model::{Edges, Grid, Rect, Result};

use super::trial::{
    Challenger, Course, LEAST_CLEARANCE, Lap, SHORTEST_JUMP, TRIAL_OF_TILES, Verdict, pace_of_tiles,
};

/// The part of the time so far that trials may take.
const SHARE_OF_THE_PAST: f64 = 0.01;
/// HashLife also gets a part of the time that is still to come. But a run may settle and end early,
/// so that is at most so many times the time so far.
const MOST_TIMES_THE_PAST: f64 = 5.0;
/// A trial has no time for anything in fewer seconds.
const SHORTEST_TRIAL: f64 = 300e-6;
/// A trial must not hold up the run's observer for more.
const LONGEST_TRIAL: f64 = 0.1;

/// The seconds in which a byte of tiles becomes a tree.
const COPYING_A_BYTE: f64 = 4e-9;
/// The bytes that a trial of HashLife needs for each byte of tiles.
const TRIAL_BYTES_PER_BYTE: u64 = 8;
/// The bytes that it may have, however few the tiles take.
const LEAST_TRIAL_MEMORY: u64 = 32 << 20;

/// The seconds on HashLife before the first trial of tiles.
const FIRST_TRIAL_OF_TILES: f64 = 0.01;
/// The seconds that a trial of tiles takes for each square of 64 × 64 cells that has live ones.
const TRYING_A_SQUARE: f64 = 4e-6;
/// No generation on tiles takes fewer seconds.
const QUICKEST_ON_TILES: f64 = 20e-9;

/// The part of a series with close rows that may go on its first trial of tiles.
const SHARE_OF_A_SERIES: f64 = 0.1;
/// With fewer generations to come, that trial would be too much of the work, so an estimate decides.
const SHORT_SERIES: u64 = 10 * TRIAL_OF_TILES;
/// HashLife's first rows are its slowest, so no more is staked than so many times the time so far.
const FORESIGHT: f64 = 20.0;

/// How many times as fast HashLife must be.
const LEAD_OF_HASHLIFE: f64 = 1.1;
/// The same for tiles.
const LEAD_OF_TILES: f64 = 3.0;

/// What the cells look like, which tells how likely HashLife is to win.
#[derive(Clone, Copy, PartialEq)]
enum Prospect {
    /// They cover a bounded grid. They will settle, and the rest of the run will be skipped.
    BoundedSoup,
    /// They began crowded, with room to spread. HashLife wins only long after they have settled.
    OpenSoup,
    Pattern,
}

impl Prospect {
    /// The seconds that HashLife may have, if tiles would take `total` seconds for the run.
    fn allowance(self, total: f64) -> f64 {
        /// Most patterns show their order in so many seconds, which nobody notices.
        const MOMENT: f64 = 0.014;

        match self {
            Self::BoundedSoup => 0.0,
            Self::OpenSoup => 0.01 * total,
            Self::Pattern if total < MOMENT => 0.0,
            Self::Pattern => MOMENT.min(total / 4.0) + 0.15 * total,
        }
    }
}

/// Decides when cells move to HashLife and back.
#[derive(Default)]
pub(super) struct Race {
    /// Whether the user wants HashLife wherever it can run.
    is_forced: bool,
    /// The seconds that the present engine has taken since the last move, and those of the trials.
    spent: f64,
    spent_on_trials: f64,
    /// The latest generations of the present engine.
    recent: Lap,
    /// What `spent` was when the cells were last copied or looked at.
    last_look: f64,
    /// Whether the cells looked like a soup when they were first asked about.
    began_as_soup: Option<bool>,
    challenger: Option<Challenger>,
    has_tried_tiles: bool,
}

impl Race {
    pub(super) fn new(is_forced: bool) -> Self {
        Self {
            is_forced,
            ..Self::default()
        }
    }

    pub(super) fn is_forced(&self) -> bool {
        self.is_forced
    }

    /// The same race from its start, as after a move.
    pub(super) fn restarted(&self) -> Self {
        Self::new(self.is_forced)
    }

    /// Whether a tree that is loaded should stay one. A large soup's should not: it has no equal
    /// squares, and so takes as much memory as its cells would.
    pub(super) fn prefers_tree(&self, tree: &Quadtree) -> bool {
        const SMALL: u64 = 16 << 10;

        let is_mostly_leaves = 2 * size_of_val(tree.leaves()) as u64 > tree.memory();
        let may_be_soup = !self.is_forced && tree.memory() > SMALL && is_mostly_leaves;
        !may_be_soup || tree.expanded_memory() > 2 * u128::from(tree.memory())
    }

    /// Takes note of a lap on `tiles`. If the cells should move to HashLife, it gives an engine for
    /// them, whose own cells are out of date.
    pub(super) fn review_tiles(
        &mut self,
        tiles: &dyn Engine,
        lap: Lap,
        course: Course<'_>,
    ) -> Option<Box<HashLifeEngine>> {
        self.spent += lap.seconds;
        self.recent.generations /= 2.0;
        self.recent.seconds /= 2.0;
        self.recent.add(lap);
        if self.is_forced {
            return self.return_from_border(tiles, course);
        }
        if let Some(challenger) = &mut self.challenger {
            challenger.lag += lap.generations;
        }
        let is_too_soon = self.spent * MOST_TIMES_THE_PAST < SHORTEST_TRIAL;
        if is_too_soon || course.longest_jump < SHORTEST_JUMP || tiles.skips_repeats() {
            return None;
        }

        let bytes = tiles.usage().memory;
        let future = self.recent.pace() * course.remaining as f64;
        let prospect = self.prospect(tiles, course.grid);
        let for_the_future = prospect
            .allowance(self.spent + future)
            .min(MOST_TIMES_THE_PAST * self.spent);
        let allowance = for_the_future.max(SHARE_OF_THE_PAST * self.spent);
        let mut room = LEAST_TRIAL_MEMORY;
        if prospect != Prospect::BoundedSoup {
            room += 4 * TRIAL_BYTES_PER_BYTE * bytes;
        }
        let room = room.min(course.spare / 2);
        if TRIAL_BYTES_PER_BYTE * bytes > room {
            self.challenger = None;
            return None;
        }
        let copying = COPYING_A_BYTE * bytes as f64;
        let credit = allowance - self.spent_on_trials;
        let first_copy = if self.challenger.is_none() {
            2.0 * copying
        } else {
            0.0
        };
        if credit < SHORTEST_TRIAL.max(first_copy) || future < 4.0 * copying {
            return None;
        }

        let start = Instant::now();
        let deadline = start + Duration::from_secs_f64(credit.min(LONGEST_TRIAL + copying));
        let outcome = self.try_hashlife(tiles, course, room, credit > 2.0 * copying, deadline);
        self.spent_on_trials += start.elapsed().as_secs_f64();
        match outcome {
            Ok(Verdict::Ahead) => {
                return self.challenger.take().map(|challenger| challenger.engine);
            }
            Ok(Verdict::Behind) => {}
            Ok(Verdict::Stuck) | Err(_) => {
                self.challenger = None;
                self.spent_on_trials += allowance;
            }
        }
        None
    }

    fn prospect(&mut self, tiles: &dyn Engine, grid: Grid) -> Prospect {
        /// A grid with no more cells than this for each byte of tiles is mostly covered by them.
        const CELLS_PER_BYTE: u128 = 64;
        /// A young soup has a live cell for every so many bytes. A machine has a tenth as many.
        const BYTES_PER_LIVE_CELL: u128 = 5;
        const SMALLEST_SOUP: u128 = 1 << 14;

        let bytes = u128::from(tiles.usage().memory);
        if grid.area().cells() <= CELLS_PER_BYTE * bytes {
            return Prospect::BoundedSoup;
        }
        let is_soup = || tiles.population() > SMALLEST_SOUP.max(bytes / BYTES_PER_LIVE_CELL);
        if *self.began_as_soup.get_or_insert_with(is_soup) {
            Prospect::OpenSoup
        } else {
            Prospect::Pattern
        }
    }

    /// Gives an engine once a forced run has got well clear of the dead border.
    fn return_from_border(
        &mut self,
        tiles: &dyn Engine,
        course: Course<'_>,
    ) -> Option<Box<HashLifeEngine>> {
        if self.spent < 2.0 * self.last_look {
            return None;
        }
        self.last_look = self.spent;
        if !is_clear_of_borders(course.grid, tiles) {
            return None;
        }
        let engine = HashLifeEngine::new(course.grid, course.rule, course.settings);
        engine.ok().map(Box::new)
    }

    /// Advances the challenger, in `room` bytes, until it is ahead or the deadline has passed.
    fn try_hashlife(
        &mut self,
        tiles: &dyn Engine,
        course: Course<'_>,
        room: u64,
        may_copy: bool,
        deadline: Instant,
    ) -> Result<Verdict> {
        // Chaos that the tiles have left behind would hold the challenger back.
        let is_out_of_date = |challenger: &Challenger| {
            may_copy && challenger.lag > 0.0 && self.spent > 4.0 * self.last_look
        };
        let needs_cells = self.challenger.as_ref().is_none_or(is_out_of_date);
        if needs_cells && !is_clear_of_borders(course.grid, tiles) {
            return Ok(Verdict::Stuck);
        }
        let challenger = match &mut self.challenger {
            Some(challenger) => challenger,
            None => self.challenger.insert(Challenger::new(course)?),
        };
        (challenger.engine).set_aside(course.settings.max_memory - room);
        if needs_cells {
            challenger.start_from(tiles, course.grid, room)?;
            self.last_look = self.spent;
        }
        challenger.run(
            self.recent.pace() / LEAD_OF_HASHLIFE,
            course.longest_jump,
            deadline,
        )
    }

    /// Takes note of a lap on `hashlife`, and tells whether the cells should move to tiles.
    pub(super) fn review_hashlife(
        &mut self,
        hashlife: &HashLifeEngine,
        lap: Lap,
        course: Course<'_>,
    ) -> bool {
        self.spent += lap.seconds;
        self.recent.add(lap);
        if self.is_forced || self.spent < FIRST_TRIAL_OF_TILES.max(2.0 * self.last_look) {
            return false;
        }
        self.last_look = self.spent;
        // A jump under way may be about to end.
        let mut recent = std::mem::take(&mut self.recent);
        recent.generations += hashlife.unfinished_jump() as f64;
        let pace_to_beat = recent.pace() / LEAD_OF_TILES;
        let is_far_out = |bounds| !is_admitted(course.grid, bounds);
        if pace_to_beat < QUICKEST_ON_TILES || hashlife.bounds().is_none_or(is_far_out) {
            return false;
        }

        let start = Instant::now();
        // With close rows HashLife will take no longer jumps, so its pace tells the time to come.
        let future = course
            .close_rows()
            .map(|_| recent.pace() * course.remaining as f64);
        let would_fit = |generations, share_of_the_future: f64| {
            future.is_some_and(|future| {
                let seconds = (share_of_the_future * future).min(FORESIGHT * self.spent);
                fits_on_tiles(hashlife, course, generations, seconds)
            })
        };
        if course.remaining < SHORT_SERIES && would_fit(course.remaining, 1.0) {
            return true;
        }
        let credit = 2.0 * SHARE_OF_THE_PAST * self.spent - self.spent_on_trials;
        let most_squares = (credit / TRYING_A_SQUARE) as u64;
        let is_affordable = hashlife.occupied_squares(most_squares).is_some()
            || (!self.has_tried_tiles && would_fit(TRIAL_OF_TILES, SHARE_OF_A_SERIES));
        self.has_tried_tiles |= is_affordable;
        let pace = is_affordable.then(|| pace_of_tiles(hashlife, course));
        self.spent_on_trials += start.elapsed().as_secs_f64();
        let Some(Ok(pace)) = pace else { return false };
        // HashLife would be given this much time anyway, if the cells were on tiles.
        let is_still_learning = course.longest_jump >= SHORTEST_JUMP
            && self.spent < Prospect::Pattern.allowance(pace * course.remaining as f64);
        pace < pace_to_beat && !is_still_learning
    }
}

/// Whether tiles can take these cells and advance them in so many seconds, with room to grow. It
/// is an estimate for a bad case, in which nothing sleeps.
fn fits_on_tiles(
    hashlife: &HashLifeEngine,
    course: Course<'_>,
    generations: u64,
    seconds: f64,
) -> bool {
    /// In seconds, for each square of 64 × 64 cells that has live ones.
    const LOADING: f64 = 4e-6;
    const A_GENERATION: f64 = 200e-9;
    /// Two small tiles, which is more than scattered squares take on average.
    const BYTES: u64 = 8 << 10;

    let in_time = (seconds / (LOADING + A_GENERATION * generations as f64)) as u64;
    let in_memory = course.spare.min(course.settings.max_memory / 2) / BYTES;
    hashlife.occupied_squares(in_time.min(in_memory)).is_some()
}

/// Whether HashLife could jump some way from these cells.
pub(super) fn is_clear_of_borders(grid: Grid, tiles: &dyn Engine) -> bool {
    let has_borders = [grid.x.edges(), grid.y.edges()].contains(&Some(Edges::Dead));
    !has_borders || (tiles.bounds()).is_none_or(|bounds| reach(grid, bounds) >= LEAST_CLEARANCE)
}

/// Whether cells are far enough from the end of the plane for tiles, which do not look out for it.
fn is_admitted(grid: Grid, bounds: Rect) -> bool {
    let columns = [bounds.x, bounds.right() - 1];
    let rows = [bounds.y, bounds.bottom() - 1];
    columns.into_iter().all(|x| grid.x.admits(x)) && rows.into_iter().all(|y| grid.y.admits(y))
}

#[cfg(test)]
mod tests {
    use parlife_model::quadtree::{Point, Square, TreeBuilder};
    use parlife_model::{Rule, Settings};

    use super::*;

    /// Whether 65,536 squares leave HashLife after two generations in a tenth of a second. No trial
    /// fits in that, so the answer does not depend on this machine's speed.
    fn leaves(remaining: u64, spacing: u64, max_memory: u64) -> Result<bool> {
        let (grid, rule) = (Grid::PLANE, Rule::LIFE);
        let settings = &Settings {
            max_memory,
            ..Settings::default()
        };
        let mut builder = TreeBuilder::new(1 << 20);
        let mut node = builder.add_leaf([1; 16])?;
        for level in 5..=14 {
            node = builder.add_branch(level, [node; 4])?;
        }
        let mut hashlife = HashLifeEngine::new(grid, rule, settings)?;
        hashlife.load_tree(&builder.finish(Square::around(Point::centre_of(grid), 14, node))?)?;
        let lap = Lap {
            generations: 2.0,
            seconds: 0.1,
        };
        let course = Course {
            grid,
            rule,
            settings,
            spare: max_memory,
            remaining,
            longest_jump: spacing.min(remaining),
            sample_spacing: spacing.try_into().ok(),
        };
        Ok(Race::new(false).review_hashlife(&hashlife, lap, course))
    }

    #[test]
    fn close_rows_go_to_tiles_at_once_if_that_will_pay() -> Result<()> {
        const AMPLE: u64 = 4 << 30;

        assert!(leaves(100, 1, AMPLE)?);
        assert!(!leaves(3, 1, AMPLE)?, "the end is near");
        assert!(!leaves(100, 1, 512 << 20)?, "tiles may not fit");
        assert!(!leaves(100, 64, AMPLE)?, "the rows are far apart");
        assert!(!leaves(250, 1, AMPLE)?, "HashLife may yet learn");
        Ok(())
    }
}
