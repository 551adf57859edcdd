//! Timing an engine on a copy of the cells.

use std::num::NonZeroU64;
use std::time::Instant;

use parlife_hashlife::HashLifeEngine;
use parlife_model::engine::{Engine, Request};
use parlife_model::quadtree::Point;
use parlife_model::{Grid, Result, Rule, Settings};

use super::form::{Form, Kind};

/// A caller that looks at the cells this often leaves HashLife nothing to gain.
pub(super) const SHORTEST_JUMP: u64 = 64;
/// HashLife is not tried on cells that are closer to a dead border. Short jumps can still pay, by
/// finding a repeat.
pub(super) const LEAST_CLEARANCE: u64 = 8;
/// The generations in which tiles fall asleep and launch ships, and those that are then timed.
const TRIAL_GENERATIONS: u64 = 48;
/// Both together.
pub(super) const TRIAL_OF_TILES: u64 = 2 * TRIAL_GENERATIONS;

/// The run that a trial is for.
#[derive(Clone, Copy)]
pub(super) struct Course<'a> {
    pub(super) grid: Grid,
    pub(super) rule: Rule,
    pub(super) settings: &'a Settings,
    /// The bytes that the limit leaves for a second engine.
    pub(super) spare: u64,
    /// The generations that are known to be still to come.
    pub(super) remaining: u64,
    /// The most of them that can be one jump.
    pub(super) longest_jump: u64,
    /// The generations between the rows of its series, if it has one.
    pub(super) sample_spacing: Option<NonZeroU64>,
}

impl Course<'_> {
    /// The spacing of the rows to come, if it is too short for HashLife to gain by jumping.
    pub(super) fn close_rows(self) -> Option<NonZeroU64> {
        let is_close = |spacing: &NonZeroU64| spacing.get() < SHORTEST_JUMP.min(self.remaining);
        self.sample_spacing.filter(is_close)
    }
}

/// Some generations, and the seconds that they took.
#[derive(Clone, Copy, Default)]
pub(super) struct Lap {
    pub(super) generations: f64,
    pub(super) seconds: f64,
}

impl Lap {
    pub(super) fn since(start: Instant, generations: u64) -> Self {
        Self {
            generations: generations as f64,
            seconds: start.elapsed().as_secs_f64(),
        }
    }

    pub(super) fn add(&mut self, other: Self) {
        self.generations += other.generations;
        self.seconds += other.seconds;
    }

    /// The seconds for a generation.
    pub(super) fn pace(self) -> f64 {
        self.seconds / self.generations
    }
}

/// HashLife on trial. It keeps what it has learnt from one trial to the next.
pub(super) struct Challenger {
    pub(super) engine: Box<HashLifeEngine>,
    /// The generations that it is being timed on. They double each time.
    jump: u64,
    /// What it has done of those.
    lap: Lap,
    /// Its pace in the jump before.
    last_pace: Option<f64>,
    /// The generations by which it is behind the tiles.
    pub(super) lag: f64,
}

/// How a trial of HashLife ends.
pub(super) enum Verdict {
    Ahead,
    /// Its time was up first.
    Behind,
    /// It lacks memory, or has come to a dead border.
    Stuck,
}

impl Challenger {
    pub(super) fn new(course: Course<'_>) -> Result<Self> {
        let affordable_jump = (course.longest_jump / 32).next_power_of_two();
        Ok(Self {
            engine: HashLifeEngine::new(course.grid, course.rule, course.settings)?.into(),
            jump: affordable_jump.clamp(SHORTEST_JUMP, 4 * SHORTEST_JUMP),
            lap: Lap::default(),
            last_pace: None,
            lag: 0.0,
        })
    }

    /// Takes the present cells of `tiles`, as [`copy_cells`] does.
    pub(super) fn start_from(&mut self, tiles: &dyn Engine, grid: Grid, room: u64) -> Result<()> {
        self.lap = Lap::default();
        self.lag = 0.0;
        copy_cells(tiles, &mut self.engine, grid, room)
    }

    /// Takes ever longer jumps, until there is a verdict.
    pub(super) fn run(
        &mut self,
        pace_to_beat: f64,
        longest_jump: u64,
        deadline: Instant,
    ) -> Result<Verdict> {
        loop {
            let generations = self.jump - self.lap.generations as u64;
            let start = Instant::now();
            let tally = self.engine.advance(Request {
                deadline: Some(deadline),
                ..Request::new(generations)
            })?;
            self.lap.add(Lap::since(start, tally.generations));
            self.lag -= tally.generations as f64;
            if tally.out_of_memory || self.engine.reach() < LEAST_CLEARANCE {
                return Ok(Verdict::Stuck);
            }
            if tally.generations == generations && self.next_lap(longest_jump) < pace_to_beat {
                return Ok(Verdict::Ahead);
            }
            if Instant::now() >= deadline {
                return Ok(Verdict::Behind);
            }
        }
    }

    /// Ends a lap, doubles the jump if the run has room for that, and gives the likely pace in the next.
    fn next_lap(&mut self, longest_jump: u64) -> f64 {
        let pace = std::mem::take(&mut self.lap).pace();
        let last_pace = self.last_pace.replace(pace).unwrap_or(pace);
        if self.jump > longest_jump / 2 {
            return pace;
        }
        self.jump *= 2;
        // It is likely to gain as much by this doubling as by the last.
        pace * (pace / last_pace).clamp(0.5, 1.0)
    }
}

/// Replaces the cells of `hashlife` with those of `tiles`, by way of a tree of at most `room` bytes.
pub(super) fn copy_cells(
    tiles: &dyn Engine,
    hashlife: &mut HashLifeEngine,
    grid: Grid,
    room: u64,
) -> Result<()> {
    hashlife.clear(grid.area())?;
    hashlife.load_tree(&tiles.tree(Point::centre_of(grid), room)?)
}

/// The seconds that a generation of these cells takes on tiles. It is infinite if they would have
/// little room to grow there.
pub(super) fn pace_of_tiles(hashlife: &HashLifeEngine, course: Course<'_>) -> Result<f64> {
    let settings = Settings {
        max_memory: course.spare,
        ..course.settings.clone()
    };
    let mut form = Form::new(Kind::Tiles, course.grid, course.rule, &settings)?;
    let tiles = form.engine_mut();
    tiles.load(Box::new(|sink| {
        hashlife.for_each_span(course.grid.area(), sink)
    }))?;
    // Close rows are much of the work, so the trial takes them too.
    let sample_spacing = course.close_rows();
    let stride = sample_spacing.map_or(1, |spacing| tiles.stride_with_samples(spacing));
    let generations = TRIAL_GENERATIONS.next_multiple_of(stride);
    let has_row =
        |&generation: &u64| sample_spacing.is_some_and(|spacing| generation % spacing == 0);
    let sample_at: Vec<u64> = (1..=generations).filter(has_row).collect();
    let request = Request {
        sample_at: &sample_at,
        sample_spacing,
        ..Request::new(generations)
    };
    let mut lap = Lap::default();
    for _ in ["settling", "timed"] {
        let start = Instant::now();
        if tiles.advance(request)?.out_of_memory {
            return Ok(f64::INFINITY);
        }
        lap = Lap::since(start, generations);
    }
    if tiles.usage().memory > course.settings.max_memory / 2 {
        return Ok(f64::INFINITY);
    }
    Ok(lap.pace())
}
