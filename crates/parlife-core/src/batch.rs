//! Advancing dense arrays: bytes in, and bytes out.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::Mutex;

use parlife_cluster::{Cancellation, Cluster};
use parlife_cpu::stacked::{Stack, Strips};
use parlife_model::{Error, ErrorKind, Grid, MAX_GENERATIONS, Result, Rule, Settings};
use parlife_model::{machine, refuse};

use crate::engine::policy::{self, BatchMethod};
use crate::simulation::Simulation;

/// The fewest cell updates that are worth waking threads for: about a millisecond's.
const WORTH_THREADS: u128 = 1 << 27;
/// Reading and writing a cell takes as long as this many updates.
const UPDATES_A_COPY: u128 = 8;

/// Any number of grids of one size, as an array with a byte for each cell: 0 for dead and 1 for
/// alive, row after row and grid after grid.
///
/// For a few generations, or for many small grids, this is several times as fast as a [`Simulation`].
///
/// ```
/// use parlife_core::{Batch, Edges, Grid, Rule, Settings};
///
/// let blinker = Batch {
///     cells: &[0, 0, 0, 1, 1, 1, 0, 0, 0],
///     grid: Grid::new(3, 3, Edges::Dead)?,
///     rule: Rule::LIFE,
/// };
/// let mut after = [0; 9];
/// blinker.step(1, &mut after, &Settings::default(), |_| Ok(()))?;
/// assert_eq!(after, [0, 1, 0, 0, 1, 0, 0, 1, 0]);
/// # Ok::<(), parlife_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    /// The cells of all grids.
    pub cells: &'a [u8],
    /// What each grid is. It must be bounded.
    pub grid: Grid,
    /// The rule.
    pub rule: Rule,
}

impl Batch<'_> {
    /// Writes to `after` what the cells are so many generations later.
    ///
    /// `observe` is called on this thread, at least several times a second, with the generations that
    /// the grids have advanced on average. An error from it stops the work.
    pub fn step(
        &self,
        generations: u64,
        after: &mut [u8],
        settings: &Settings,
        mut observe: impl FnMut(u64) -> Result<()>,
    ) -> Result<()> {
        let grids = self.count_grids(after)?;
        if generations > MAX_GENERATIONS {
            refuse!(Limit, "the generation count is above the limit of 2^63 - 1");
        }
        if grids == 0 {
            return Ok(());
        }
        let work = Work::new(*self, grids, generations, settings);
        let outcome = if work.workers == 1 {
            work.on_this_thread(after, &mut observe)
        } else {
            work.on_workers(after, &mut observe)
        };
        // Whichever bad element a thread met, the first one is reported.
        outcome.map_err(|error| match error.kind() {
            ErrorKind::Invalid => self.first_bad_element().unwrap_or(error),
            _ => error,
        })
    }

    fn count_grids(&self, after: &[u8]) -> Result<usize> {
        let (grid, length) = (self.grid, self.cells.len());
        if grid.size().is_none() {
            refuse!(
                Invalid,
                "an array cannot hold {grid}: its edges must wrap or be dead"
            );
        }
        let cells = grid.area().cells();
        if !(length as u128).is_multiple_of(cells) {
            refuse!(
                Invalid,
                "{length} bytes cannot be divided among copies of {grid}"
            );
        }
        if after.len() != length {
            refuse!(
                Invalid,
                "the result takes {length} bytes, and its array has {}",
                after.len()
            );
        }
        Ok((length as u128 / cells) as usize)
    }

    fn first_bad_element(&self) -> Option<Error> {
        let index = self.cells.iter().position(|&byte| byte > 1)?;
        let area = self.grid.area();
        let (row, x) = (index as u64 / area.width, index as u64 % area.width);
        let (grid, y) = (row / area.height, row % area.height);
        let byte = self.cells[index];
        let cause =
            format!("the element in grid {grid}, row {y}, column {x} is {byte}, not 0 or 1");
        Some(Error::new(ErrorKind::Invalid, cause))
    }
}

/// A step of a batch, divided into *parts* that can be done in any order. A part is a group of
/// [`Strips`], or else a grid.
struct Work<'a> {
    batch: Batch<'a>,
    generations: u64,
    strips: Option<Strips>,
    parts: usize,
    workers: usize,
    /// One worker's share.
    settings: Settings,
}

impl<'a> Work<'a> {
    fn new(batch: Batch<'a>, grids: usize, generations: u64, whole: &Settings) -> Self {
        let mut settings = Settings {
            count_births: false,
            ..whole.clone()
        };
        let (strips, parts) = match policy::batch_method(batch.grid, grids, generations, whole) {
            BatchMethod::Stacked(strips) => (Some(strips), strips.groups()),
            BatchMethod::Simulated(engine) => {
                settings.engine = engine;
                (None, grids)
            }
        };
        let mut workers = 1;
        let updates = batch.cells.len() as u128 * (u128::from(generations) + UPDATES_A_COPY);
        if updates >= WORTH_THREADS {
            let threads = machine::usable_threads(whole.threads);
            let room = policy::room_for_searches(batch.grid, whole);
            workers = (threads.min(parts) as u64).min(room).max(1) as usize;
            settings.threads = NonZeroUsize::new(threads / workers).unwrap_or(NonZeroUsize::MIN);
            settings.max_memory /= workers as u64;
        }
        Self {
            batch,
            generations,
            strips,
            parts,
            workers,
            settings,
        }
    }

    fn on_this_thread(
        &self,
        after: &mut [u8],
        observe: &mut dyn FnMut(u64) -> Result<()>,
    ) -> Result<()> {
        let mut stack = self.new_stack();
        for part in 0..self.parts {
            let after = &mut after[self.cells_of(part)];
            self.do_part(part, stack.as_mut(), after, &mut |generations| {
                observe(self.average(part as u64, generations))
            })?;
        }
        Ok(())
    }

    fn on_workers(
        &self,
        mut after: &mut [u8],
        observe: &mut dyn FnMut(u64) -> Result<()>,
    ) -> Result<()> {
        let mut stretches = Vec::with_capacity(self.parts);
        for part in 0..self.parts {
            let (stretch, rest) = after.split_at_mut(self.cells_of(part).len());
            stretches.push(Mutex::new(stretch));
            after = rest;
        }
        let new_worker = || {
            let mut stack = self.new_stack();
            let stretches = &stretches;
            move |part: u64, cancellation: &Cancellation| {
                let part = part as usize;
                let mut after = stretches[part].lock().expect("a part is done once");
                self.do_part(part, stack.as_mut(), &mut after, &mut |_| {
                    cancellation.check()
                })
            }
        };
        Cluster::solo().farm_observed(
            self.parts as u64,
            self.workers,
            new_worker,
            |first, results| observe(self.average(first + results.len() as u64, 0)),
        )
    }

    fn new_stack(&self) -> Option<Stack> {
        Some(Stack::new(self.strips?, self.batch.rule, self.settings.isa))
    }

    /// Writes a part's cells to `after`, and tells `observe` how many generations it has advanced.
    fn do_part(
        &self,
        part: usize,
        stack: Option<&mut Stack>,
        after: &mut [u8],
        observe: &mut dyn FnMut(u64) -> Result<()>,
    ) -> Result<()> {
        let Batch { cells, grid, rule } = self.batch;
        if let Some(stack) = stack {
            if !stack.advance(cells, part, after) {
                refuse!(Invalid, "an element is neither 0 nor 1");
            }
            return observe(self.generations);
        }
        let mut life = Simulation::new(grid, rule, &self.settings)?;
        life.write_bytes(grid.area(), &cells[self.cells_of(part)])?;
        life.advance_observed(self.generations, |life, _| observe(life.generation()))?;
        life.read_bytes(grid.area(), after)
    }

    fn cells_of(&self, part: usize) -> Range<usize> {
        match self.strips {
            Some(strips) => strips.cells_of(part),
            None => {
                let cells = self.batch.cells.len() / self.parts;
                part * cells..(part + 1) * cells
            }
        }
    }

    /// The mean generation, when some parts are done and one more has advanced so far.
    fn average(&self, parts_done: u64, generations: u64) -> u64 {
        let sum = u128::from(parts_done) * u128::from(self.generations) + u128::from(generations);
        (sum / self.parts as u128) as u64
    }
}
