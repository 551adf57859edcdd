//! Counting the objects that a pattern ends in.

use parlife_model::{Edges, Grid, Result};
use parlife_objects::{
    Ash, AshCount, Census, Classifier, NEEDS_EDGES, OnProgress, UNSTABILISED, check_apgcodes,
};

use super::cells::{default_cap, on_root};
use crate::simulation::Simulation;

/// The generations of an envelope, in turn. A long one holds a slow oscillator together, and a short
/// one keeps a ship apart from what it passes.
const ENVELOPE_LENGTHS: [u64; 4] = [4, 32, 256, 2048];

/// A ship on a torus may be brushing past something, so several moments are tried.
const MOMENTS_ON_A_TORUS: usize = 8;

impl Simulation {
    /// Runs a copy of the present cells until they are stable, and counts the objects. After `cap`
    /// generations, or with `None` the [default](default_cap), it counts those that there are, and
    /// the rest as [`UNSTABILISED`].
    ///
    /// ```
    /// use parlife_core::{Input, Settings};
    ///
    /// let census = Input::soup(0.5, (100, 100), 1).load(&Settings::default())?.census(None)?;
    /// assert!(census.is_stable());
    /// assert!(census.to_string().starts_with("apgcode,name,count\n"));
    /// # Ok::<(), parlife_core::Error>(())
    /// ```
    pub fn census(&self, cap: Option<u64>) -> Result<Census> {
        self.census_observed(cap, |_| Ok(()))
    }

    /// Like [`Simulation::census`], but calls `progress` several times a second with the
    /// generations that have been run. An error from it stops the work.
    pub fn census_observed(
        &self,
        cap: Option<u64>,
        mut progress: impl FnMut(u64) -> Result<()>,
    ) -> Result<Census> {
        self.try_clone()?.into_census(cap, &mut progress)
    }

    pub(super) fn into_census(
        mut self,
        cap: Option<u64>,
        progress: &mut OnProgress<'_>,
    ) -> Result<Census> {
        let cap = cap.unwrap_or(default_cap(self.grid()));
        check_apgcodes(self.rule())?;
        let mut classifier = self.classifier()?;
        if self.grid() == Grid::PLANE {
            let cells = self.cells_on_plane()?;
            return on_root(self.cluster(), || classifier.census(&cells, cap, progress));
        }

        let cycle = self.settle_within(cap, progress)?;
        let reached = cycle.map_or(cap, |cycle| cycle.transient);
        let progress = &mut |_| progress(reached);
        let Some(cycle) = cycle else {
            let mut count = self.count_ash(&mut classifier, ENVELOPE_LENGTHS[1], progress)?;
            // If each cluster repeats, it is a ship that has not yet been shown to be free.
            count
                .census
                .add(UNSTABILISED, count.restless_clusters.max(1));
            return Ok(count.census);
        };

        let mut best = self.count_ash(&mut classifier, cycle.period, progress)?;
        let may_have_ships =
            self.grid().edges() == Some(Edges::Wrap) && cycle.period > ENVELOPE_LENGTHS[1];
        for _ in 1..MOMENTS_ON_A_TORUS {
            if best.restless_cells == 0 || !may_have_ships {
                break;
            }
            self.advance(cycle.period / MOMENTS_ON_A_TORUS as u64 + 1)?;
            best = better(
                best,
                self.count_ash(&mut classifier, cycle.period, progress)?,
            );
        }
        best.census.add(NEEDS_EDGES, best.restless_clusters);
        Ok(best.census)
    }

    /// Counts the present objects, with an envelope of up to `longest` generations. That advances the cells.
    fn count_ash(
        &mut self,
        classifier: &mut Classifier,
        longest: u64,
        progress: &mut OnProgress<'_>,
    ) -> Result<AshCount> {
        let mut ash = Ash::new(self.grid(), self.spare_memory());
        let mut recorded = 0;
        let mut best: Option<AshCount> = None;
        for length in ENVELOPE_LENGTHS.map(|length| length.min(longest)) {
            let areas = match &best {
                Some(count) => count.areas_within_reach(self.grid(), length),
                None => vec![self.grid().area()],
            };
            while recorded < length {
                for &area in &areas {
                    self.for_each_span(area, &mut |span| ash.add_span(span, recorded == 0))?;
                }
                self.advance(1)?;
                recorded += 1;
                progress(0)?;
            }
            let count = on_root(self.cluster(), || {
                classifier.count_ash(&mut ash, length, progress)
            })?;
            let is_last = count.restless_cells == 0 || length == longest;
            best = best.into_iter().chain([count]).reduce(better);
            if is_last {
                break;
            }
        }
        Ok(best.expect("there is an envelope"))
    }
}

/// The count that explains more cells, or else the first.
fn better(first: AshCount, second: AshCount) -> AshCount {
    if second.restless_cells < first.restless_cells {
        second
    } else {
        first
    }
}
