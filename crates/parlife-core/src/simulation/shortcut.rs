//! Finding the cycle of a small grid in a moment, as an ensemble does.

use std::time::Instant;

use parlife_cpu::one_piece::{Layout, Orbits};
use parlife_model::{Bitmap, Cycle, Result};

use super::Simulation;

// Times are in the unit of `Layout::cost`.

/// The longest generation that is worth it for any cells, and for a crowd.
const LONGEST_GENERATION: [u128; 2] = [1 << 17, 600_000];
/// What tiles would take for each live cell of a crowd that is settling.
const TIME_A_CELL: u128 = 64;
/// When to give up. Nothing is observed or saved meanwhile, so it is under a tenth of a second.
const PATIENCE: u128 = 1 << 33;

impl Simulation {
    /// Does all of [`Simulation::find_cycle`], if the grid is small and the run is short. Otherwise
    /// it changes nothing and gives `None`.
    pub(super) fn find_cycle_at_once(
        &mut self,
        cap: u64,
        rewind: bool,
    ) -> Result<Option<Option<Cycle>>> {
        let (start, first, area) = (Instant::now(), self.generation, self.grid.area());
        let Some(layout) = self.layout_for_shortcut().filter(|_| first <= cap) else {
            return Ok(None);
        };
        self.end_of(cap - first)?;
        let mut cells = Bitmap::new(area);
        self.for_each_span(area, &mut |span| {
            cells.insert(span);
            Ok(())
        })?;
        let reach = (cap - first).min((PATIENCE / layout.cost()) as u64);
        let mut orbits = Orbits::new(layout, self.rule, self.births.is_some() && !rewind);
        let (cycle, end) = orbits.follow(&cells, reach, || Ok(()))?;
        if cycle.is_none() && first + reach < cap {
            return Ok(None);
        }
        let generations = cycle.map_or(reach, |cycle| cycle.transient);
        self.share
            .credit(u128::from(generations) * area.cells(), start.elapsed());
        if !rewind && generations > 0 {
            self.share
                .replace(|sink| orbits.cells(&end).for_each_span(area, sink))?;
            self.generation += generations;
            self.births = self.births.map(|births| births + end.births);
            self.series
                .iter_mut()
                .for_each(|series| series.next_activity = None);
        }
        Ok(Some(cycle.map(|cycle| Cycle {
            transient: first + cycle.transient,
            ..cycle
        })))
    }

    fn layout_for_shortcut(&self) -> Option<Layout> {
        let layout = Orbits::layout(self.grid, self.share.solo_settings()?)
            .filter(|_| self.search.is_none())?;
        let [for_any, for_a_crowd] = LONGEST_GENERATION;
        let longest = for_a_crowd.min(for_any + TIME_A_CELL * self.population());
        (layout.cost() <= longest).then_some(layout)
    }
}
