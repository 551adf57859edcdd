//! The right result, and the results of mistakes, each worked out once.
//!
//! A mistake can turn a quick job into an endless one: under another rule a glider explodes, and
//! against a dead border it no longer repeats. So a mistaken run has an allowance of work, past which
//! it is given up. Work is reckoned from counts of cells and never from the clock, so that a verdict
//! is the same on every machine.

use std::num::NonZeroUsize;

use parlife_core::job::Observer;
use parlife_core::{
    Axis, Edges, EngineChoice, ErrorKind, Grid, Result, Rule, Settings, Simulation,
};

use super::births::Births;
use super::corners;
use super::in_place;
pub(crate) use super::in_place::Order;
use super::outcome::{Counts, Outcome};
use super::problem::Problem;
use super::runner::Runner;
use crate::cells::area::{Area, Cell};
use crate::cells::partition::Partition;
use crate::cells::set::CellSet;

/// The work that any mistaken run may take, beyond that of the job. It is a fraction of a second.
const SPARE_WORK: u128 = 1 << 28;
/// The most work in a job that is run again for each of many mistakes. It is about a second.
const MODEST_WORK: u128 = 1 << 33;
/// The most work in a job that is run a generation at a time.
const STEPWISE_WORK: u128 = 1 << 29;
/// The most words that are updated in place, over all generations.
const IN_PLACE_WORDS: u128 = 1 << 26;

/// How many of the job's generations count towards the allowance on another grid, of which there
/// are few, and towards that of any other mistake.
const LONG_RUN: u64 = 1 << 20;
const SHORT_RUN: u64 = 1 << 15;
/// The most generations that are run one at a time.
const STEPWISE_RUN: u64 = 10_000;
/// A grid of up to this many cells may well settle, however many generations the job has.
const SMALL_GRID: u128 = 1 << 20;

/// A grid of up to this many cells gains little from threads, and if it is well filled, goes a
/// generation at a time fastest in one piece.
const ONE_THREAD_GRID: u128 = 1 << 22;

/// A way to do the job wrongly.
#[derive(Clone, PartialEq)]
pub(crate) enum Trial {
    /// On another grid.
    Grid(Grid),
    /// Under another rule.
    Rule(Rule),
    /// One block alone, with these edges at its left and right, and at its top and bottom.
    Block(Area, [Edges; 2]),
    /// On this grid, with the corners of these blocks blind to their diagonal neighbours.
    WithoutCorners(Grid, Partition),
    /// With one copy of the grid.
    InPlace(Order),
}

/// The right result, and what else its run has passed.
pub(crate) struct Solution {
    pub(crate) cells: CellSet,
    pub(crate) counts: Counts,
    /// The generation before the last, if there is one.
    pub(crate) before: Option<Outcome>,
    /// The generation after the last, if it can be reached.
    pub(crate) after: Option<Outcome>,
}

impl Solution {
    pub(crate) fn new(
        problem: &Problem,
        settings: &Settings,
        observer: &mut dyn Observer,
    ) -> Result<Self> {
        let mut runner = Runner {
            problem,
            settings,
            observer,
        };
        let mut simulation = runner.start(problem.grid, problem.rule)?;
        let mut before = None;
        if problem.generations > 0 {
            runner.advance(&mut simulation, problem.generations - 1)?;
            before = runner.outcome(&simulation, (0, 0)).ok();
            runner.advance(&mut simulation, 1)?;
        }
        let cells = runner.cells(&simulation, (0, 0))?;
        let counts = Counts::of(&simulation);
        let after = simulation.advance(1);
        let after = after.and_then(|()| runner.outcome(&simulation, (0, 0)));
        Ok(Self {
            cells,
            counts,
            before,
            after: after.ok(),
        })
    }
}

/// Makes mistakes, and remembers how each ended.
pub(crate) struct Solver {
    settings: Settings,
    /// For the runs that go a generation at a time.
    stepwise_settings: Settings,
    /// The work of one of the job's generations, with room for its population to vary.
    generation_work: u128,
    /// `None` for a run that does not apply to the job, or was given up.
    outcomes: Vec<(Trial, Option<Outcome>)>,
    births: Lazy<Births>,
}

enum Lazy<T> {
    Untried,
    GivenUp,
    Done(T),
}

impl Solver {
    pub(crate) fn new(problem: &Problem, right: &Solution, settings: &Settings) -> Self {
        let population = u128::max(
            problem.start.population().into(),
            right.counts.population.unsigned_abs(),
        );
        // Most mistaken runs are short, and some have grids that a device does not take.
        let mut settings = Settings {
            engine: EngineChoice::Auto,
            device: None,
            ..settings.clone()
        };
        let mut stepwise_engine = EngineChoice::Tiles;
        let cells = problem.grid.area().cells();
        if cells <= ONE_THREAD_GRID {
            settings.threads = NonZeroUsize::MIN;
            if population >= cells / 1000 {
                stepwise_engine = EngineChoice::OnePiece;
            }
        }
        Self {
            stepwise_settings: Settings {
                engine: stepwise_engine,
                ..settings.clone()
            },
            settings,
            generation_work: generation_work(problem.grid, population.saturating_mul(4)),
            outcomes: Vec::new(),
            births: Lazy::Untried,
        }
    }

    /// How a mistaken run ends, unless it does not apply to the job or takes too much.
    pub(crate) fn outcome(
        &mut self,
        problem: &Problem,
        trial: Trial,
        observer: &mut dyn Observer,
    ) -> Result<Option<Outcome>> {
        if let Some((_, outcome)) = self.outcomes.iter().find(|(known, _)| *known == trial) {
            return Ok(*outcome);
        }
        let settings = match trial {
            Trial::WithoutCorners(..) => &self.stepwise_settings,
            _ => &self.settings,
        };
        let mut runner = Runner {
            problem,
            settings,
            observer,
        };
        let outcome = unless_failed(self.run(&mut runner, &trial))?.flatten();
        drop(runner);
        self.outcomes.push((trial, outcome));
        Ok(outcome)
    }

    /// The births inside a block in the right run, unless counting them takes too much.
    pub(crate) fn births_within(
        &mut self,
        problem: &Problem,
        block: Area,
        observer: &mut dyn Observer,
    ) -> Result<Option<i128>> {
        if matches!(self.births, Lazy::Untried) && self.can_go_stepwise(problem) {
            let births = Births::count(&mut Runner {
                problem,
                settings: &self.stepwise_settings,
                observer,
            });
            self.births = unless_failed(births)?.map_or(Lazy::GivenUp, Lazy::Done);
        }
        Ok(match &self.births {
            Lazy::Done(births) => Some(births.within(block)),
            Lazy::Untried | Lazy::GivenUp => None,
        })
    }

    fn run(&self, runner: &mut Runner<'_>, trial: &Trial) -> Result<Option<Outcome>> {
        let problem = runner.problem;
        let may_end = problem.generations <= SHORT_RUN || problem.grid.area().cells() <= SMALL_GRID;
        let is_modest = may_end && self.work_up_to(SHORT_RUN, problem) <= MODEST_WORK;
        match (trial, problem.rule.masks(), problem.grid.size()) {
            (&Trial::Grid(grid), ..) => {
                let simulation = runner.start(grid, problem.rule)?;
                self.finish(runner, simulation, (0, 0), LONG_RUN)
            }
            (&Trial::Rule(rule), ..) if is_modest => {
                let simulation = runner.start(problem.grid, rule)?;
                self.finish(runner, simulation, (0, 0), SHORT_RUN)
            }
            (&Trial::Block(area, edges), ..) if may_end => self.run_block(runner, area, edges),
            (Trial::WithoutCorners(grid, partition), ..) if self.can_go_stepwise(problem) => {
                corners::run(runner, *grid, partition).map(Some)
            }
            (&Trial::InPlace(order), Some(masks), Some(size @ (3.., 3..)))
                if order.words(size) <= IN_PLACE_WORDS / u128::from(problem.generations + 1) =>
            {
                in_place::run(problem, size, masks, order, self.settings.max_memory).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn run_block(
        &self,
        runner: &mut Runner<'_>,
        block: Area,
        [x_edges, y_edges]: [Edges; 2],
    ) -> Result<Option<Outcome>> {
        let Problem { start, rule, .. } = runner.problem;
        if start.population_in(block) == 0 && !rule.fills_empty_space() {
            return Ok(Some(Outcome::default()));
        }
        let (width, height) = block.size();
        let grid = Grid {
            x: Axis::bounded("width", width, x_edges)?,
            y: Axis::bounded("height", height, y_edges)?,
        };
        let simulation = runner.start_part(block, block.corner(), grid, *rule)?;
        self.finish(runner, simulation, block.corner(), SHORT_RUN)
    }

    /// Runs to the end, within the work of the job's first `allowed` generations.
    fn finish(
        &self,
        runner: &mut Runner<'_>,
        mut simulation: Simulation,
        corner: Cell,
        allowed: u64,
    ) -> Result<Option<Outcome>> {
        let end = runner.problem.generations;
        let mut allowance = SPARE_WORK + self.work_up_to(allowed, runner.problem);
        while simulation.generation() < end {
            // Each leg doubles the run, so a pattern that explodes is seen to in time.
            let generation = simulation.generation();
            let leg = generation.max(48).min(end - generation);
            let leg_work = generation_work(simulation.grid(), simulation.population());
            if let Some(rest) = allowance.checked_sub(leg_work.saturating_mul(leg.into())) {
                allowance = rest;
                runner.advance(&mut simulation, leg)?;
                continue;
            }
            // What repeats can be taken to any generation for next to nothing.
            let has_grown = leg_work > self.generation_work;
            let cap = generation + leg.min(SHORT_RUN);
            let observe = |now: &Simulation| runner.observe(now);
            if has_grown || simulation.find_cycle(cap, false, observe)?.is_none() {
                return Ok(None);
            }
            let rest = end - simulation.generation();
            runner.advance(&mut simulation, rest)?;
        }
        runner.outcome(&simulation, corner).map(Some)
    }

    fn can_go_stepwise(&self, problem: &Problem) -> bool {
        problem.generations <= STEPWISE_RUN
            && self.work_up_to(STEPWISE_RUN, problem) <= STEPWISE_WORK
    }

    /// The work of the job's first generations.
    fn work_up_to(&self, generations: u64, problem: &Problem) -> u128 {
        let generations = generations.min(problem.generations);
        self.generation_work
            .saturating_mul(generations.into())
            .min(u128::MAX - SPARE_WORK)
    }
}

/// The work of a generation, in live cells. A sixteenth of the cells keep a whole grid busy, and
/// even an empty one takes some time.
fn generation_work(grid: Grid, population: u128) -> u128 {
    const OVERHEAD: u128 = 1 << 12;
    OVERHEAD + population.min(grid.area().cells() / 16)
}

/// A mistaken run may fail, when the cells do not fit on its grid or in memory. The verdict then
/// only goes without that cause.
fn unless_failed<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::Stopped => Err(error),
        result => Ok(result.ok()),
    }
}
