//! The exact transient and period of a small grid, in little more than one pass.
//!
//! Every few generations the state is looked up in the run's [`Trail`], by fingerprint and then by
//! its cells, and a match proves that it lies on the cycle. One turn of the cycle gives the least
//! period. The transient ends between two snapshots, so it is found by replaying only that stretch,
//! beside a copy that is one period ahead.

use parlife_model::{Bitmap, Cycle, Result, Rule};

use super::layout::Layout;
use super::stepper::Stepper;
use super::trail::{Point, Trail};

/// The generations from one look at the trail to the next.
const LOOK_EVERY: u64 = 16;

/// The bytes of the largest state. Beyond it tiles are faster, because they skip the parts of a
/// grid that have settled.
const LARGEST_STATE: u128 = 300 << 10;

/// The most states that exist at once: the trail's, four of a search and its stepper's.
const MOST_STATES: u128 = Trail::CAPACITY as u128 + 4 + Stepper::STATES;

/// Follows runs of one rule on one small grid.
pub struct Orbits {
    stepper: Stepper,
    trail: Trail,
    count_births: bool,
}

impl Orbits {
    /// The most bytes that they take, or `None` if the grid is not small.
    pub fn memory(layout: Layout) -> Option<u64> {
        let bytes = layout.state_bytes();
        (bytes <= LARGEST_STATE).then(|| (MOST_STATES * bytes) as u64)
    }

    /// Prepares for runs on grids of this layout.
    pub fn new(layout: Layout, rule: Rule, count_births: bool) -> Self {
        Self {
            stepper: Stepper::new(layout, rule),
            trail: Trail::default(),
            count_births,
        }
    }

    /// The cycle of `cells` if it closes by generation `cap`, and the end of the transient or else
    /// the cap. An error from `go_on` stops the search.
    pub fn follow(
        &mut self,
        cells: &Bitmap,
        cap: u64,
        go_on: impl Fn() -> Result<()>,
    ) -> Result<(Option<Cycle>, Point)> {
        let start = Point {
            state: self.stepper.pack(cells),
            births: 0,
        };
        let search = Search {
            stepper: &mut self.stepper,
            trail: &mut self.trail,
            count_births: self.count_births,
            go_on,
        };
        search.run(start, cap)
    }

    /// The number of live cells.
    pub fn population(&self, point: &Point) -> u64 {
        self.stepper.population(&point.state)
    }

    /// The cells, unpacked.
    pub fn cells(&self, point: &Point) -> Bitmap {
        self.stepper.unpack(&point.state)
    }
}

/// The search along one run.
struct Search<'a, F> {
    stepper: &'a mut Stepper,
    trail: &'a mut Trail,
    count_births: bool,
    go_on: F,
}

impl<F: Fn() -> Result<()>> Search<'_, F> {
    fn run(mut self, mut point: Point, cap: u64) -> Result<(Option<Cycle>, Point)> {
        self.trail.restart(LOOK_EVERY);
        let mut generation = 0;
        let mut at_cap = None;
        // A cycle that closed by the cap comes round to a snapshot within one spacing more. A
        // leap could pass over that, so from the cap on every generation is looked up.
        while generation < cap + self.trail.spacing() {
            if generation == cap {
                at_cap = Some(point.clone());
            }
            let fingerprint = self.stepper.fingerprint(&point.state);
            if let Some(recurring) = self.trail.find(&point, fingerprint) {
                let period = self.period(point, recurring)?;
                let (transient, first) = self.transient(period, recurring)?;
                if transient + period > cap {
                    break;
                }
                return Ok((Some(Cycle { transient, period }), first));
            }
            self.trail.extend(generation, &point, fingerprint);
            let leap = cap.saturating_sub(generation).clamp(1, LOOK_EVERY);
            self.advance(&mut point, leap)?;
            generation += leap;
        }
        let at_cap = at_cap.expect("a cycle that closes after the cap is seen after it");
        Ok((None, at_cap))
    }

    /// The least period of a snapshot that recurs, given a copy of it.
    fn period(&mut self, mut copy: Point, recurring: usize) -> Result<u64> {
        let mut period = 0;
        loop {
            self.advance(&mut copy, 1)?;
            period += 1;
            if copy.has_cells_of(self.trail.snapshot(recurring)) {
                return Ok(period);
            }
        }
    }

    /// The first generation on the cycle, and its state. It follows the last snapshot that is not on it.
    fn transient(&mut self, period: u64, recurring: usize) -> Result<(u64, Point)> {
        for snapshot in (0..recurring as u64).rev() {
            let start = snapshot * self.trail.spacing();
            let mut behind = self.replay(start)?;
            let mut ahead = self.replay(start + period)?;
            let mut generation = start;
            while !behind.has_cells_of(&ahead) {
                self.advance(&mut behind, 1)?;
                self.advance(&mut ahead, 1)?;
                generation += 1;
            }
            if generation > start {
                return Ok((generation, behind));
            }
        }
        Ok((0, self.replay(0)?))
    }

    /// The state at a generation that the run has passed.
    fn replay(&mut self, generation: u64) -> Result<Point> {
        let spacing = self.trail.spacing();
        let mut point = self.trail.snapshot((generation / spacing) as usize).clone();
        self.advance(&mut point, generation % spacing)?;
        Ok(point)
    }

    fn advance(&mut self, point: &mut Point, mut generations: u64) -> Result<()> {
        while generations > 0 {
            (self.go_on)()?;
            let leap = generations.min(LOOK_EVERY);
            let births = self
                .stepper
                .advance(&mut point.state, leap, self.count_births);
            point.births += u128::from(births);
            generations -= leap;
        }
        Ok(())
    }
}
