//! What one pattern is.

use parlife_model::{Cycle, Grid, Result, refuse};
use parlife_objects::{Cell, Identity, OnProgress};

use super::cells::{default_cap, on_root};
use crate::simulation::Simulation;

/// The longest period of a pattern on a bounded grid that is sought on the plane.
const LONGEST_PERIOD_OFF_GRID: u64 = 1024;

/// Writing an apgcode cannot be stopped, so a breeder or an explosion must be refused this soon.
const CAP_FOR_WRITING: u64 = 4096;

impl Simulation {
    /// What the present cells are, as far as `cap` more generations show. With `None` that is the
    /// [default](default_cap). The simulation stays as it is.
    ///
    /// On a bounded grid, cells that repeat just as they would on the plane are that object, even
    /// across a seam. Any others are followed until the whole grid repeats.
    ///
    /// ```
    /// use parlife_core::{Input, Settings};
    ///
    /// let glider = Input::text("bo$2bo$3o!").load(&Settings::default())?.identify(None)?;
    /// assert_eq!((glider.period, glider.displacement), (Some(4), Some((1, 1))));
    /// assert_eq!(glider.speed.as_deref(), Some("c/4 diagonal"));
    /// # Ok::<(), parlife_core::Error>(())
    /// ```
    pub fn identify(&self, cap: Option<u64>) -> Result<Identity> {
        self.identify_observed(cap, |_| Ok(()))
    }

    /// Like [`Simulation::identify`], but calls `progress` several times a second with the
    /// generations that have been looked at. An error from it stops the work.
    pub fn identify_observed(
        &self,
        cap: Option<u64>,
        mut progress: impl FnMut(u64) -> Result<()>,
    ) -> Result<Identity> {
        let cap = cap.unwrap_or(default_cap(self.grid()));
        if self.grid() == Grid::PLANE {
            let cells = self.cells_on_plane()?;
            return on_root(self.cluster(), || {
                self.classifier()?.identify(&cells, cap, &mut progress)
            });
        }
        if !self.rule().fills_empty_space()
            && let Some(identity) = self.identify_off_grid(cap, &mut progress)?
        {
            return Ok(identity);
        }
        let population = self.population() as u64;
        let mut life = self.try_clone()?;
        Ok(match life.settle_within(cap, &mut progress)? {
            Some(Cycle {
                transient: 0,
                period,
            }) => Identity::periodic_on_grid(population, period),
            Some(cycle) => Identity::evolving(
                population,
                Some((cycle.transient, life.population() as u64)),
            ),
            None => Identity::evolving(population, None),
        })
    }

    /// The object that the cells are on the plane, if they repeat likewise on their own grid.
    fn identify_off_grid(
        &self,
        cap: u64,
        progress: &mut OnProgress<'_>,
    ) -> Result<Option<Identity>> {
        let cells = self.cells_on_plane()?;
        let cap = cap.min(LONGEST_PERIOD_OFF_GRID);
        let identity = on_root(self.cluster(), || {
            self.classifier()?.identify_periodic(&cells, cap, progress)
        })?;
        let Some(period) = identity.as_ref().and_then(|identity| identity.period) else {
            return Ok(None);
        };
        let mut later = self.try_clone()?;
        later.advance(period)?;
        let has_changed = !have_same_shape(&cells, &later.cells_on_plane()?);
        Ok(identity.filter(|_| !self.cluster().any(has_changed)))
    }

    /// The apgcode of the present cells. It is an error if they have none.
    /// The rule must have been checked.
    pub(crate) fn apgcode(&self) -> Result<String> {
        let cells = self.cells_on_plane()?;
        on_root(self.cluster(), || {
            let identity =
                self.classifier()?
                    .identify_periodic(&cells, CAP_FOR_WRITING, &mut |_| Ok(()))?;
            match identity.and_then(|identity| identity.apgcode) {
                Some(apgcode) if apgcode.starts_with('x') => Ok(apgcode),
                Some(_) => refuse!(
                    UnfitFormat,
                    "the object is too large for an apgcode: use rle"
                ),
                None => refuse!(
                    UnfitFormat,
                    "only a still life, an oscillator or a spaceship has an apgcode, \
                     and these cells do not come back in {CAP_FOR_WRITING} generations: use rle"
                ),
            }
        })
    }
}

/// Whether two sorted lists of cells differ only in their place.
fn have_same_shape(first: &[Cell], second: &[Cell]) -> bool {
    let is_alike = |(&a, &b): (&Cell, &Cell)| a - first[0] == b - second[0];
    first.len() == second.len() && first.iter().zip(second).all(is_alike)
}
