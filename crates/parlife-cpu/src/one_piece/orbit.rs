//! The exact transient and period of a small grid, in little more than one pass.
//!
//! The run leaves a *trail* of evenly spaced snapshots. When the trail is full, every other one
//! is dropped and the spacing doubles. Every few generations the state is looked up in the trail,
//! by fingerprint and then by its cells, and a match proves that it lies on the cycle. One turn
//! of the cycle gives the least period. The transient ends between two snapshots, so it is found
//! by replaying only that stretch, beside a copy that is one period ahead.

use parlife_model::{Bitmap, Cycle, Result, Rule};

use crate::one_piece::{Layout, State, Stepper};

/// The generations from one look at the trail to the next.
const STRIDE: u64 = 16;

/// The most snapshots in a trail.
const SNAPSHOTS: usize = 64;

/// The bytes of the largest state. Beyond it tiles are faster, because they skip the parts of a
/// grid that have settled.
const LARGEST_STATE: u128 = 300 << 10;

/// The most states that exist at once: the trail's, four of a search and its stepper's.
const MOST_STATES: u128 = SNAPSHOTS as u128 + 4 + Stepper::STATES;

/// Follows runs of one rule on one small grid.
pub struct Orbits {
    stepper: Stepper,
    trail: Trail,
    count_births: bool,
}

/// One generation of a run.
#[derive(Clone)]
pub struct Point {
    state: State,
    /// Those since the start, or 0 if they are not counted.
    pub births: u128,
}

impl Orbits {
    /// The most bytes that they take, or `None` if the grid is not small.
    pub fn memory(layout: Layout) -> Option<u64> {
        (layout.state_bytes() <= LARGEST_STATE).then(|| (MOST_STATES * layout.state_bytes()) as u64)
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
        let Self {
            stepper,
            trail,
            count_births,
        } = self;
        let start = Point {
            state: stepper.pack(cells),
            births: 0,
        };
        Search {
            stepper,
            trail,
            count_births: *count_births,
            go_on,
        }
        .fate(start, cap)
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

/// Snapshots of generations 0, `spacing`, 2 × `spacing` and so on. One trail serves run after
/// run, because allocating it takes longer than filling it.
#[derive(Default)]
struct Trail {
    /// One for each fingerprint, and then some that are only kept for their memory.
    snapshots: Vec<Point>,
    fingerprints: Vec<u32>,
    spacing: u64,
}

impl Trail {
    /// The first snapshot that has the cells of `point`.
    fn find(&self, point: &Point, fingerprint: u32) -> Option<usize> {
        // Nearly always there is none, which this tells without a branch.
        if !self
            .fingerprints
            .iter()
            .fold(false, |any, &known| any | (known == fingerprint))
        {
            return None;
        }
        let mut trail = self.fingerprints.iter().zip(&self.snapshots);
        trail.position(|(&known, snapshot)| known == fingerprint && same(snapshot, point))
    }

    /// Takes a snapshot, if one is due.
    fn extend(&mut self, generation: u64, point: &Point, fingerprint: u32) {
        if generation != self.fingerprints.len() as u64 * self.spacing {
            return;
        }
        if self.fingerprints.len() == SNAPSHOTS {
            for kept in 0..SNAPSHOTS / 2 {
                self.snapshots.swap(kept, 2 * kept);
                self.fingerprints.swap(kept, 2 * kept);
            }
            self.fingerprints.truncate(SNAPSHOTS / 2);
            self.spacing *= 2;
        }
        match self.snapshots.get_mut(self.fingerprints.len()) {
            Some(unused) => {
                unused.state.clone_from(&point.state);
                unused.births = point.births;
            }
            None => self.snapshots.push(point.clone()),
        }
        self.fingerprints.push(fingerprint);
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
    fn fate(mut self, mut point: Point, cap: u64) -> Result<(Option<Cycle>, Point)> {
        self.trail.fingerprints.clear();
        self.trail.spacing = STRIDE;
        let (mut generation, mut at_cap) = (0, None);
        // A cycle that closed by the cap comes round to a snapshot within one spacing more. A
        // stride could step over that, so from the cap on every generation is looked up.
        while generation < cap + self.trail.spacing {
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
            let stride = cap.saturating_sub(generation).clamp(1, STRIDE);
            self.advance(&mut point, stride)?;
            generation += stride;
        }
        Ok((
            None,
            at_cap.expect("a cycle that closes after the cap is seen after it"),
        ))
    }

    /// The least period of a snapshot that recurs, given a copy of it.
    fn period(&mut self, mut copy: Point, recurring: usize) -> Result<u64> {
        let mut period = 0;
        while period == 0 || !same(&copy, &self.trail.snapshots[recurring]) {
            self.advance(&mut copy, 1)?;
            period += 1;
        }
        Ok(period)
    }

    /// The first generation on the cycle, and its state.
    fn transient(&mut self, period: u64, recurring: usize) -> Result<(u64, Point)> {
        for snapshot in (0..recurring as u64).rev() {
            let start = snapshot * self.trail.spacing;
            let (mut behind, mut ahead) = (self.replay(start)?, self.replay(start + period)?);
            let mut generation = start;
            while !same(&behind, &ahead) {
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
        let mut point = self.trail.snapshots[(generation / self.trail.spacing) as usize].clone();
        self.advance(&mut point, generation % self.trail.spacing)?;
        Ok(point)
    }

    fn advance(&mut self, point: &mut Point, mut generations: u64) -> Result<()> {
        while generations > 0 {
            (self.go_on)()?;
            let stride = generations.min(STRIDE);
            match self.count_births {
                true => {
                    point.births +=
                        u128::from(self.stepper.advance_counting(&mut point.state, stride))
                }
                false => self.stepper.advance(&mut point.state, stride),
            }
            generations -= stride;
        }
        Ok(())
    }
}

fn same(one: &Point, other: &Point) -> bool {
    bytemuck::cast_slice::<_, u8>(&one.state) == bytemuck::cast_slice::<_, u8>(&other.state)
}

#[cfg(test)]
mod tests {
    use parlife_model::{Edges, Grid, Span};
    use parlife_simd::Isa;

    use super::*;

    #[test]
    fn an_equal_fingerprint_is_no_match_without_equal_cells() {
        let grid = Grid::new(9, 9, Edges::Wrap).unwrap();
        let stepper = Stepper::new(Layout::of(grid, Isa::best()).unwrap(), Rule::LIFE);
        let [first, second] = [1, 2].map(|x| {
            let mut cells = Bitmap::new(grid.area());
            cells.insert(Span::cell(x, 0));
            Point {
                state: stepper.pack(&cells),
                births: 0,
            }
        });
        let mut trail = Trail {
            spacing: STRIDE,
            ..Trail::default()
        };
        trail.extend(0, &first, 7);
        assert_eq!(trail.find(&second, 7), None);
        trail.extend(STRIDE, &second, 7);
        assert_eq!(trail.find(&second, 7), Some(1));
    }
}
