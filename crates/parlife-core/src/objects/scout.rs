//! The engines, as a classifier's scout.

use std::num::NonZeroUsize;

use parlife_model::{Grid, Result, Rule, Settings};
use parlife_objects::{Cell, Classifier, Scout};

use crate::simulation::Simulation;

/// A classifier that looks ahead with the processor's engines, on so many threads.
pub(super) fn classifier_with_scout(
    rule: Rule,
    settings: &Settings,
    threads: NonZeroUsize,
) -> Result<Classifier> {
    let isa = settings.isa;
    let new_scout = move |cells: &[Cell], max_memory| {
        let settings = Settings {
            threads,
            max_memory,
            isa,
            ..Settings::default()
        };
        let origin = cells.first().copied().unwrap_or_default();
        let mut life = Simulation::new(Grid::PLANE, rule, &settings)?;
        life.set_centred(
            cells
                .iter()
                .map(|&cell| (cell.x - origin.x, cell.y - origin.y)),
        )?;
        Ok(Box::new(EngineScout { life, origin }) as Box<dyn Scout>)
    };
    Ok(Classifier::new(rule, settings)?.with_scout(Box::new(new_scout)))
}

struct EngineScout {
    life: Simulation,
    /// The classifier's cell that is at the centre of the simulation.
    origin: Cell,
}

impl Scout for EngineScout {
    fn advance(
        &mut self,
        generations: u64,
        on_progress: &mut dyn FnMut() -> Result<()>,
    ) -> Result<()> {
        self.life
            .advance_observed(generations, |_, _| on_progress())
    }

    fn population(&self) -> u64 {
        self.life.population().try_into().unwrap_or(u64::MAX)
    }

    fn side(&self) -> u64 {
        let bounds = self.life.bounds();
        bounds.map_or(0, |bounds| bounds.width.max(bounds.height))
    }

    fn cells(&self) -> Result<Vec<Cell>> {
        let cells = self.life.centred_cells()?.into_iter();
        Ok(cells.map(|(x, y)| self.origin + Cell { x, y }).collect())
    }
}
