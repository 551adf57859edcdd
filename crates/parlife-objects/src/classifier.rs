//! The way in.

use std::ops::RangeInclusive;

use num_integer::Integer;
use parlife_model::circuit::CompiledRule;
use parlife_model::{Grid, Result, Rule, Settings, refuse};

use crate::apgcode::{apgcode, check_apgcodes};
use crate::ash::Ash;
use crate::ash_count::AshCount;
use crate::catalogue::{Catalogue, Sighting};
use crate::census::{Census, Tally, UNSTABILISED};
use crate::geometry::Cell;
use crate::identity::Identity;
use crate::lifespan::Lifespan;
use crate::orbit::{CLOSELY_WATCHED, find_motion};
use crate::plane::{PASS, Plane};
use crate::progress::{OnProgress, Progress};
use crate::scout::{LookAhead, NewScout};
use crate::soup::haul_soup;
use crate::stabilise::{Limits, Survey, Surveyor};
use crate::track::Motion;

/// A soup of a haul is given up once it keeps this many tiles and ships busy, as an explosion does.
const MOST_ACTIVITY_IN_A_HAUL: usize = 1024;

/// Identifies and counts the objects of one rule, on one thread. It remembers those that it has seen.
///
/// Cells are on the plane. They are given sorted, and each once.
pub struct Classifier {
    rule: Rule,
    surveyor: Surveyor,
    new_scout: Option<Box<NewScout>>,
    /// By species, for the census that is being taken.
    tallies: Vec<Tally>,
}

/// What became of a pattern by the cap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Only objects remained.
    Stable(Lifespan),
    /// It was still evolving.
    Unstabilised {
        /// The live cells at the cap.
        population: u64,
    },
}

impl Classifier {
    /// It is an error if the rule fills empty space.
    pub fn new(rule: Rule, settings: &Settings) -> Result<Self> {
        if rule.fills_empty_space() {
            refuse!(
                UnsupportedRule,
                "rule {rule} has B0, which would fill the unbounded plane"
            );
        }
        let circuit = CompiledRule::new(rule);
        let surveyor = Surveyor {
            plane: Plane::new(&circuit, settings),
            ash: Ash::new(Grid::PLANE, settings.max_memory),
            catalogue: Catalogue::new(rule, Plane::new(&circuit, settings)),
        };
        Ok(Self {
            rule,
            surveyor,
            new_scout: None,
            tallies: Vec::new(),
        })
    }

    /// Lets it look ahead to the cap, which saves time if a pattern keeps growing.
    #[must_use]
    pub fn with_scout(mut self, new_scout: Box<NewScout>) -> Self {
        self.new_scout = Some(new_scout);
        self
    }

    /// What the cells are, as far as generation `cap` shows.
    pub fn identify(
        &mut self,
        cells: &[Cell],
        cap: u64,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<Identity> {
        if let Some(identity) =
            self.identify_periodic(cells, cap.min(CLOSELY_WATCHED), on_progress)?
        {
            return Ok(identity);
        }
        let population = cells.len() as u64;
        let (limit, end) = match self.outcome(cells, cap, on_progress)? {
            Outcome::Stable(lifespan) if lifespan.generation > 0 => {
                let end = (lifespan.generation, lifespan.population);
                return Ok(Identity::evolving(population, Some(end)));
            }
            // Each part repeats, which a survey can show before the cap. The whole may repeat too.
            Outcome::Stable(Lifespan { period, .. }) if period <= CLOSELY_WATCHED => {
                (cap.max(period), Some((0, population)))
            }
            // It is evolving only if the whole has had the time to be seen coming back.
            Outcome::Stable(Lifespan { period, .. }) => {
                let has_time = u128::from(period).lcm(&PASS.into()) <= u128::from(cap);
                (cap, has_time.then_some((0, population)))
            }
            Outcome::Unstabilised { .. } if self.surveyor.plane.last_return() > CLOSELY_WATCHED => {
                (cap, None)
            }
            Outcome::Unstabilised { .. } => return Ok(Identity::evolving(population, None)),
        };
        let identity = self.identify_periodic(cells, limit, on_progress)?;
        Ok(identity.unwrap_or_else(|| Identity::evolving(population, end)))
    }

    /// What the cells are, if they are seen to come back by generation `cap`.
    pub fn identify_periodic(
        &mut self,
        cells: &[Cell],
        cap: u64,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<Option<Identity>> {
        if cells.is_empty() {
            return Ok(Some(Identity::periodic(
                0,
                Motion::STILL,
                Some("xs0_0".into()),
            )));
        }
        let progress = &mut Progress::new(on_progress);
        let plane = &mut self.surveyor.plane;
        let Some(motion) = find_motion(plane, cells, cap, progress)? else {
            return Ok(None);
        };
        let has_apgcode = self.rule.is_isotropic();
        let apgcode = has_apgcode.then(|| apgcode(plane, cells, motion, progress));
        Ok(Some(Identity::periodic(
            cells.len() as u64,
            motion,
            apgcode.transpose()?,
        )))
    }

    /// The lifespan of the cells, if they are stable by generation `cap`.
    pub fn outcome(
        &mut self,
        cells: &[Cell],
        cap: u64,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<Outcome> {
        let progress = &mut Progress::new(on_progress);
        let (survey, is_stable) = self.run(cells, cap, progress)?;
        Ok(if is_stable {
            Outcome::Stable(self.surveyor.lifespan(cells, &survey, progress)?)
        } else {
            Outcome::Unstabilised {
                population: survey.population,
            }
        })
    }

    /// Runs the cells until they are stable, or else to generation `cap`, and counts the objects.
    pub fn census(
        &mut self,
        cells: &[Cell],
        cap: u64,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<Census> {
        check_apgcodes(self.rule)?;
        let progress = &mut Progress::new(on_progress);
        let (survey, is_stable) = self.run(cells, cap, progress)?;
        self.tallies.clear();
        self.count(&survey.sightings, None, progress)?;
        let mut census = self.counted(None);
        if !is_stable {
            // If each cluster repeats, it is a collision that is still to come.
            census.add(UNSTABILISED, survey.restless.max(1));
        }
        Ok(census)
    }

    /// The last survey of a run, and whether it showed the cells to be stable.
    fn run(
        &mut self,
        cells: &[Cell],
        cap: u64,
        progress: &mut Progress<'_, '_>,
    ) -> Result<(Survey, bool)> {
        let limits = Limits {
            cap,
            most_activity: usize::MAX,
            longest_period: u64::MAX,
        };
        let new_scout = self.new_scout.as_deref();
        let look_ahead = new_scout.map(|new_scout| LookAhead::Pattern(new_scout, cells));
        self.surveyor.plane.load(cells)?;
        match self.surveyor.stabilise(limits, look_ahead, progress)? {
            Some(survey) => Ok((survey, true)),
            None => self.surveyor.last_survey(progress),
        }
    }

    /// The census of some soups of a haul. One that does not stabilise counts as nothing but that.
    pub fn haul(
        &mut self,
        root: &str,
        seeds: RangeInclusive<u64>,
        cap: u64,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<Census> {
        check_apgcodes(self.rule)?;
        let limits = Limits {
            cap,
            most_activity: MOST_ACTIVITY_IN_A_HAUL,
            // Longer periods could be found or not, depending on what the catalogue has seen.
            longest_period: CLOSELY_WATCHED,
        };
        let progress = &mut Progress::new(on_progress);
        self.surveyor.catalogue.forget_if_large();
        self.tallies.clear();
        let mut soups = 0;
        for seed in seeds {
            match self.run_soup(haul_soup(root, seed), limits, progress)? {
                Some(survey) => self.count(&survey.sightings, Some(seed), progress)?,
                None => {
                    let species = self.surveyor.catalogue.species_of(UNSTABILISED);
                    count_one(&mut self.tallies, species, Some(seed));
                }
            }
            soups += 1;
        }
        Ok(self.counted(Some(soups)))
    }

    /// The survey that shows a soup of a haul to be stable, if one does within the limits.
    fn run_soup(
        &mut self,
        soup: [u16; 16],
        limits: Limits,
        progress: &mut Progress<'_, '_>,
    ) -> Result<Option<Survey>> {
        let surveyor = &mut self.surveyor;
        let mut run = |look_ahead| {
            surveyor.plane.load_square(soup);
            let survey = surveyor.stabilise(limits, look_ahead, progress)?;
            if survey.is_some() || surveyor.plane.generation() != limits.cap {
                return Ok(survey);
            }
            let (last, is_stable) = surveyor.last_survey(progress)?;
            Ok(is_stable.then_some(last))
        };
        match run(self.new_scout.as_deref().map(LookAhead::Soup))? {
            // A scout does not see whether the activity kept to its limit on the way.
            Some(survey) if survey.generation == limits.cap => run(None),
            survey => Ok(survey),
        }
    }

    /// Counts the objects in ash from any grid, whose envelope covers so many generations.
    pub fn count_ash(
        &mut self,
        ash: &mut Ash,
        generations: u64,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<AshCount> {
        check_apgcodes(self.rule)?;
        let progress = &mut Progress::new(on_progress);
        self.tallies.clear();
        self.surveyor.catalogue.set_max_memory(ash.spare_memory());
        let mut found = AshCount::default();
        let mut clusters = ash.clusters();
        while let Some(cluster) = clusters.next()? {
            let (population, bounds) = (cluster.population(), cluster.bounds());
            let catalogue = &mut self.surveyor.catalogue;
            let Some(sighting) = catalogue.look_up_cluster(cluster, generations, progress)? else {
                found.restless_clusters += 1;
                found.restless_cells += population;
                found.disturbances.push(bounds);
                continue;
            };
            if !catalogue.motion(sighting.entry).is_stationary() {
                found.disturbances.push(bounds);
            }
            self.count(&[sighting], None, progress)?;
        }
        found.census = self.counted(None);
        Ok(found)
    }

    fn count(
        &mut self,
        sightings: &[Sighting],
        seed: Option<u64>,
        progress: &mut Progress<'_, '_>,
    ) -> Result<()> {
        for sighting in sightings {
            for &species in self.surveyor.catalogue.species(sighting.entry, progress)? {
                count_one(&mut self.tallies, species, seed);
            }
        }
        Ok(())
    }

    /// The census of all that has been counted.
    fn counted(&self, soups: Option<u64>) -> Census {
        let mut census = Census::new(soups);
        for (species, &tally) in self.tallies.iter().enumerate() {
            if tally.count > 0 {
                census.add_tally(self.surveyor.catalogue.apgcode(species), tally);
            }
        }
        census
    }
}

fn count_one(tallies: &mut Vec<Tally>, species: usize, seed: Option<u64>) {
    if species >= tallies.len() {
        tallies.resize(species + 1, Tally::default());
    }
    let tally = &mut tallies[species];
    tally.count += 1;
    tally.first_seed = tally.first_seed.or(seed);
}
