//! The exact transient and period of a small grid, in little more than one pass.
//!
//! The run leaves a *trail* of evenly spaced snapshots. When the trail is full, every other one
//! is dropped and the spacing doubles. Every few generations the state is looked up in the trail,
//! by fingerprint and then by its cells, and a match proves that it lies on the cycle. One turn
//! of the cycle gives the least period. The transient ends between two snapshots, so it is found
//! by replaying only that stretch, beside a copy that is one period ahead.

use super::Cycle;
use crate::ringless::{Bitmap, Layout, State, Stepper};
use crate::{Grid, Result, Rule, Settings};

/// The generations from one look at the trail to the next.
const STRIDE: u64 = 16;

/// The most snapshots in a trail.
const SNAPSHOTS: usize = 64;

/// The bytes of the largest state. Beyond it tiles are faster, because they skip the parts of a
/// grid that have settled.
const LARGEST_STATE: u128 = 300 << 10;

/// The most states that exist at once: the trail's, three of a search and its stepper's.
const MOST_STATES: u128 = SNAPSHOTS as u128 + 3 + Stepper::STATES;

/// Follows runs of one rule on one small grid.
pub(crate) struct Orbits {
    stepper: Stepper,
    trail: Trail,
}

impl Orbits {
    /// The most bytes that they take, or `None` if the grid is not small.
    pub(crate) fn memory(layout: Layout) -> Option<u64> {
        (layout.state_bytes() <= LARGEST_STATE).then(|| (MOST_STATES * layout.state_bytes()) as u64)
    }

    /// The layout of a grid that is small, if the settings allow it to be followed here.
    pub(crate) fn layout(grid: Grid, settings: &Settings) -> Option<Layout> {
        let fits = |&layout: &Layout| Self::memory(layout).is_some_and(|bytes| bytes <= settings.max_memory);
        Layout::of(grid, settings.isa).filter(|layout| settings.device.is_none() && fits(layout))
    }

    pub(crate) fn new(layout: Layout, rule: Rule) -> Self {
        Self { stepper: Stepper::new(layout, rule), trail: Trail::default() }
    }

    /// The cycle of `cells` if it closes by generation `cap`, and the population at the end of the
    /// transient or else at the cap. An error from `go_on` stops the search.
    pub(crate) fn follow(
        &mut self,
        cells: &Bitmap,
        cap: u64,
        go_on: impl Fn() -> Result<()>,
    ) -> Result<(Option<Cycle>, u64)> {
        let start = self.stepper.pack(cells);
        Search { stepper: &mut self.stepper, trail: &mut self.trail, go_on }.fate(start, cap)
    }
}

/// Snapshots of generations 0, `spacing`, 2 × `spacing` and so on. One trail serves run after
/// run, because allocating it takes longer than filling it.
#[derive(Default)]
struct Trail {
    /// One for each fingerprint, and then some that are only kept for their memory.
    snapshots: Vec<State>,
    fingerprints: Vec<u32>,
    spacing: u64,
}

impl Trail {
    /// The first snapshot that equals `state`.
    fn find(&self, state: &State, fingerprint: u32) -> Option<usize> {
        // Nearly always there is none, which this tells without a branch.
        if !self.fingerprints.iter().fold(false, |any, &known| any | (known == fingerprint)) {
            return None;
        }
        let mut trail = self.fingerprints.iter().zip(&self.snapshots);
        trail.position(|(&known, snapshot)| known == fingerprint && same(snapshot, state))
    }

    /// Takes a snapshot, if one is due.
    fn extend(&mut self, generation: u64, state: &State, fingerprint: u32) {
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
            Some(unused) => unused.clone_from(state),
            None => self.snapshots.push(state.clone()),
        }
        self.fingerprints.push(fingerprint);
    }
}

/// The search along one run.
struct Search<'a, F> {
    stepper: &'a mut Stepper,
    trail: &'a mut Trail,
    go_on: F,
}

impl<F: Fn() -> Result<()>> Search<'_, F> {
    fn fate(mut self, mut state: State, cap: u64) -> Result<(Option<Cycle>, u64)> {
        self.trail.fingerprints.clear();
        self.trail.spacing = STRIDE;
        let (mut generation, mut population_at_cap) = (0, 0);
        // A cycle that closed by the cap comes round to a snapshot within one spacing more. A
        // stride could step over that, so from the cap on every generation is looked up.
        while generation < cap + self.trail.spacing {
            if generation == cap {
                population_at_cap = self.stepper.population(&state);
            }
            let fingerprint = self.stepper.fingerprint(&state);
            if let Some(recurring) = self.trail.find(&state, fingerprint) {
                let period = self.period(state, recurring)?;
                let (transient, first) = self.transient(period, recurring)?;
                if transient + period > cap {
                    break;
                }
                return Ok((Some(Cycle { transient, period }), self.stepper.population(&first)));
            }
            self.trail.extend(generation, &state, fingerprint);
            let stride = cap.saturating_sub(generation).clamp(1, STRIDE);
            self.advance(&mut state, stride)?;
            generation += stride;
        }
        Ok((None, population_at_cap))
    }

    /// The least period of a snapshot that recurs, given a copy of it.
    fn period(&mut self, mut copy: State, recurring: usize) -> Result<u64> {
        let mut period = 0;
        while period == 0 || !same(&copy, &self.trail.snapshots[recurring]) {
            self.advance(&mut copy, 1)?;
            period += 1;
        }
        Ok(period)
    }

    /// The first generation on the cycle, and its state.
    fn transient(&mut self, period: u64, recurring: usize) -> Result<(u64, State)> {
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
    fn replay(&mut self, generation: u64) -> Result<State> {
        let mut state = self.trail.snapshots[(generation / self.trail.spacing) as usize].clone();
        self.advance(&mut state, generation % self.trail.spacing)?;
        Ok(state)
    }

    fn advance(&mut self, state: &mut State, mut generations: u64) -> Result<()> {
        while generations > 0 {
            (self.go_on)()?;
            let stride = generations.min(STRIDE);
            self.stepper.advance(state, stride);
            generations -= stride;
        }
        Ok(())
    }
}

fn same(one: &State, other: &State) -> bool {
    bytemuck::cast_slice::<_, u8>(one) == bytemuck::cast_slice::<_, u8>(other)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Edges, Isa, Span};

    #[test]
    fn an_equal_fingerprint_is_no_match_without_equal_cells() {
        let grid = Grid::new(9, 9, Edges::Wrap).unwrap();
        let stepper = Stepper::new(Layout::of(grid, Isa::best()).unwrap(), Rule::LIFE);
        let [first, second] = [1, 2].map(|x| {
            let mut cells = Bitmap::new(grid.area());
            cells.insert(Span::cell(x, 0));
            stepper.pack(&cells)
        });
        let mut trail = Trail { spacing: STRIDE, ..Trail::default() };
        trail.extend(0, &first, 7);
        assert_eq!(trail.find(&second, 7), None);
        trail.extend(STRIDE, &second, 7);
        assert_eq!(trail.find(&second, 7), Some(1));
    }
}
