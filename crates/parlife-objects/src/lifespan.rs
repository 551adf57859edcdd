//! Finding the generation at which a pattern became stable.
//!
//! A survey comes some time after that. Its objects can be run backwards as easily as forwards, so
//! the pattern is run again, and compared with where they would have been. A ship that brushes past
//! something can differ from that for a moment only, so a match proves nothing of the generations
//! after it. Only a survey does.

use num_integer::Integer;
use parlife_model::Result;
use rustc_hash::FxHashMap;

use crate::geometry::Cell;
use crate::plane::{PASS, Stride};
use crate::progress::Progress;
use crate::stabilise::{Survey, Surveyor};
use crate::track::Motion;

/// How a pattern ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lifespan {
    /// The generation from which only still lifes, oscillators and escaping ships remain.
    pub generation: u64,
    /// The live cells then, the ships' included.
    pub population: u64,
    /// The least common multiple of the periods of all that remains.
    pub period: u64,
}

/// All copies of one periodic cluster.
struct Copies {
    motion: Motion,
    phases: Vec<Vec<Cell>>,
    origins: Vec<Cell>,
}

/// The clusters of a survey, at any time.
struct Ending {
    generation: u64,
    clusters: Vec<Copies>,
}

impl Ending {
    /// For each kind of cluster, its phase at a generation and how far that has moved.
    fn at(&self, generation: u64) -> impl Iterator<Item = (&Copies, &[Cell], Cell)> {
        let elapsed = generation as i64 - self.generation as i64;
        self.clusters.iter().map(move |copies| {
            let (laps, phase) = elapsed.div_mod_floor(&(copies.motion.period as i64));
            let cells = copies.phases[phase as usize].as_slice();
            (copies, cells, copies.motion.displacement * laps)
        })
    }

    fn population_at(&self, generation: u64) -> u64 {
        let each = self.at(generation);
        each.map(|(copies, phase, _)| (copies.origins.len() * phase.len()) as u64)
            .sum()
    }

    fn cells_at(&self, generation: u64) -> Vec<Cell> {
        let mut cells = Vec::new();
        for (copies, phase, way) in self.at(generation) {
            for &origin in &copies.origins {
                cells.extend(phase.iter().map(|&cell| cell + origin + way));
            }
        }
        cells.sort_unstable();
        cells
    }
}

impl Surveyor {
    /// The lifespan of some cells that a survey has shown to become stable.
    pub(crate) fn lifespan(
        &mut self,
        cells: &[Cell],
        survey: &Survey,
        progress: &mut Progress<'_, '_>,
    ) -> Result<Lifespan> {
        let ending = self.ending(survey, progress)?;
        let plane = &mut self.plane;

        // Populations are cheap to compare, and rule out nearly all of the run.
        let mut last_mismatch = 0;
        plane.load(cells)?;
        while plane.generation() + PASS <= survey.generation {
            plane.step(Stride::Full, progress)?;
            if plane.population() != ending.population_at(plane.generation()) {
                last_mismatch = plane.generation();
            }
        }

        plane.load(cells)?;
        plane.advance_to(last_mismatch, progress)?;
        let end = self.earliest_proof(&ending, progress)?;

        let plane = &mut self.plane;
        let mut generation = 0;
        while plane.generation() < end {
            let now = plane.generation();
            progress.add_work(plane.population() as usize)?;
            if plane.population() != ending.population_at(now)
                || plane.cells() != ending.cells_at(now)
            {
                generation = now + 1;
            }
            plane.step(Stride::Single, progress)?;
        }
        let periods = ending.clusters.iter().map(|copies| copies.motion.period);
        Ok(Lifespan {
            generation,
            population: ending.population_at(generation),
            period: periods.fold(1, |all, period| {
                (all / all.gcd(&period)).saturating_mul(period)
            }),
        })
    }

    /// A generation from which the plane is stable, as soon after the present one as a few surveys
    /// can find. The plane is left as it is.
    fn earliest_proof(&mut self, ending: &Ending, progress: &mut Progress<'_, '_>) -> Result<u64> {
        let start = self.plane.generation();
        let periods = ending.clusters.iter().map(|copies| copies.motion.period);
        let length = periods.fold(PASS, u64::max).next_multiple_of(PASS);
        let mut attempt = start + PASS;
        if attempt + length >= ending.generation {
            return Ok(ending.generation);
        }
        let cells = self.plane.cells();
        while attempt < ending.generation {
            self.plane.advance_to(attempt, progress)?;
            if self.proves_stable(length, progress)? {
                break;
            }
            attempt += (attempt - start).max(length);
        }
        self.plane.skip_to(start, &cells)?;
        Ok(attempt.min(ending.generation))
    }

    fn ending(&mut self, survey: &Survey, progress: &mut Progress<'_, '_>) -> Result<Ending> {
        let mut origins_by_entry: FxHashMap<usize, Vec<Cell>> = FxHashMap::default();
        for sighting in &survey.sightings {
            origins_by_entry
                .entry(sighting.entry)
                .or_default()
                .push(sighting.origin);
        }
        let mut clusters = Vec::new();
        for (entry, origins) in origins_by_entry {
            clusters.push(Copies {
                motion: self.catalogue.motion(entry),
                phases: self.catalogue.phases(entry, progress)?,
                origins,
            });
        }
        Ok(Ending {
            generation: survey.generation,
            clusters,
        })
    }
}
