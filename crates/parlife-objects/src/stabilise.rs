//! Running a pattern until only still lifes, oscillators and escaping ships remain.
//!
//! Nothing is guessed. A *survey* records the envelope for some generations, and looks up each of
//! its clusters. The pattern is *stable* if each repeats within those generations, and no ship will
//! ever come near anything else. What is left to choose is only when a survey is worth its time.

use std::mem;

use num_integer::Integer;
use parlife_model::Result;

use crate::ash::{Ash, REACH};
use crate::catalogue::{Catalogue, Sighting};
use crate::geometry::{Bounds, Cell};
use crate::orbit::CLOSELY_WATCHED;
use crate::plane::{PASS, Plane, Stride};
use crate::progress::Progress;
use crate::scout::{LookAhead, has_grown};
use crate::track::Track;

/// The population is sampled this often. Nearly every period in ash divides it.
const SAMPLE_SPACING: u64 = 120;

/// The generations of a survey for common objects.
const SHORT_SURVEY: u64 = 32;

/// From this generation on, a survey for rare periods comes each time that the generation doubles.
const FIRST_LONG_SURVEY: u64 = 8192;

/// With no more tiles and ships busy, the plane gets to the cap about as soon as a scout would.
const LOW_ACTIVITY: u64 = 48;

/// When to give up.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// The last generation.
    pub(crate) cap: u64,
    /// See [`Plane::activity`].
    pub(crate) most_activity: usize,
    pub(crate) longest_period: u64,
}

/// The clusters of one generation.
pub(crate) struct Survey {
    pub(crate) generation: u64,
    pub(crate) population: u64,
    /// The periodic ones. Those that flew outside the tiles come first.
    pub(crate) sightings: Vec<Sighting>,
    flying: usize,
    /// The number of others.
    pub(crate) restless: u64,
}

/// The generation that is being surveyed, apart from what its [`Ash`] holds.
struct Start {
    generation: u64,
    population: u64,
    /// The cells of each ship that flew outside the tiles.
    ships: Vec<Vec<Cell>>,
}

/// A plane, with what it takes to survey it.
pub(crate) struct Surveyor {
    pub(crate) plane: Plane,
    pub(crate) ash: Ash,
    pub(crate) catalogue: Catalogue,
}

impl Surveyor {
    /// Runs the plane until a survey shows it to be stable, or else to one of the limits. When its
    /// activity is first seen to keep growing, it may skip to the cap.
    pub(crate) fn stabilise(
        &mut self,
        limits: Limits,
        mut look_ahead: Option<LookAhead<'_>>,
        progress: &mut Progress<'_, '_>,
    ) -> Result<Option<Survey>> {
        let mut schedule = Schedule::new();
        loop {
            let generation = self.plane.generation();
            progress.generation = generation;
            if self.plane.activity() == 0 {
                return self.survey(PASS, true, progress).map(Some);
            }
            if generation >= limits.cap || self.plane.activity() > limits.most_activity {
                return Ok(None);
            }
            if schedule.has_seen_growth
                && let Some(look_ahead) = look_ahead.take()
                && let Some(cells) = look_ahead.cells_at_cap(&self.plane, limits.cap, progress)?
            {
                self.plane.skip_to(limits.cap, &cells)?;
                return Ok(None);
            }
            let Some(length) = schedule.survey_due(&self.plane, limits) else {
                self.plane
                    .step(Stride::within(limits.cap - generation), progress)?;
                continue;
            };
            let survey = self.survey(length, false, progress)?;
            if self.is_stable(&survey, length) {
                return Ok(Some(survey));
            }
        }
    }

    /// Surveys a plane that has reached the cap, and says whether it is stable after all.
    pub(crate) fn last_survey(
        &mut self,
        progress: &mut Progress<'_, '_>,
    ) -> Result<(Survey, bool)> {
        let start = self.start_survey()?;
        // A short envelope keeps more objects apart from what is still evolving.
        let short = self.extend_survey(&start, SHORT_SURVEY, true, progress)?;
        if self.is_stable(&short, SHORT_SURVEY) {
            return Ok((short, true));
        }
        let length = start
            .generation
            .clamp(SHORT_SURVEY, CLOSELY_WATCHED)
            .next_multiple_of(PASS);
        let long = self.extend_survey(&start, length, false, progress)?;
        if self.is_stable(&long, length) {
            return Ok((long, true));
        }
        Ok((short, false))
    }

    /// Whether the plane is stable from now on, as far as the next `length` generations show. It is
    /// advanced by those.
    pub(crate) fn proves_stable(
        &mut self,
        length: u64,
        progress: &mut Progress<'_, '_>,
    ) -> Result<bool> {
        let survey = self.survey(length, false, progress)?;
        Ok(self.is_stable(&survey, length))
    }

    /// Looks up the present clusters, which advances the plane by `length` generations. Unless it is
    /// to be `complete`, it ends at the first that does not repeat.
    fn survey(
        &mut self,
        length: u64,
        complete: bool,
        progress: &mut Progress<'_, '_>,
    ) -> Result<Survey> {
        let start = self.start_survey()?;
        let survey = self.extend_survey(&start, length, complete, progress)?;
        self.plane.end_envelope();
        Ok(survey)
    }

    fn start_survey(&mut self) -> Result<Start> {
        Ok(Start {
            generation: self.plane.generation(),
            population: self.plane.population(),
            ships: self.plane.start_envelope(&mut self.ash)?,
        })
    }

    fn extend_survey(
        &mut self,
        start: &Start,
        length: u64,
        complete: bool,
        progress: &mut Progress<'_, '_>,
    ) -> Result<Survey> {
        self.plane.advance_to(start.generation + length, progress)?;
        self.plane.read_envelope(&mut self.ash)?;
        let mut survey = Survey {
            generation: start.generation,
            population: start.population,
            sightings: Vec::with_capacity(64),
            flying: start.ships.len(),
            restless: 0,
        };
        for ship in &start.ships {
            survey
                .sightings
                .extend(self.catalogue.look_up(&mut ship.clone(), PASS, progress)?);
        }
        let mut clusters = self.ash.clusters();
        while let Some(cluster) = clusters.next()? {
            // The trail of a ship that has landed meanwhile has no cells of that generation.
            if cluster.population() == 0 {
                continue;
            }
            match self.catalogue.look_up_cluster(cluster, length, progress)? {
                Some(sighting) => survey.sightings.push(sighting),
                None => survey.restless += 1,
            }
            if survey.restless > 0 && !complete {
                break;
            }
        }
        Ok(survey)
    }

    /// Whether all clusters of a survey of this length go on for ever as they would alone.
    fn is_stable(&self, survey: &Survey, length: u64) -> bool {
        if survey.restless > 0 {
            return false;
        }
        let tracks = |sightings: &[Sighting]| -> Vec<Track> {
            sightings
                .iter()
                .map(|&sighting| self.catalogue.track(sighting))
                .collect()
        };
        let (flying, in_tiles) = survey.sightings.split_at(survey.flying);
        let flying = tracks(flying);
        // The envelopes of these are complete, so they never touch each other.
        let (stationary, sailing): (Vec<_>, Vec<_>) = tracks(in_tiles)
            .into_iter()
            .partition(|track| track.motion.is_stationary());
        let all_stationary = stationary
            .iter()
            .map(|track| track.bounds)
            .reduce(Bounds::union);

        let meets_any =
            |ship: &Track, others: &[Track]| others.iter().any(|other| ship.meets(other, REACH));
        let meets_stationary = |ship: &Track| {
            all_stationary.is_some_and(|all| ship.meets(&Track::stationary(all), REACH))
                && meets_any(ship, &stationary)
        };
        let collide = |first: &Track, second: &Track| {
            let were_seen_in_all_phases = first.motion.has_velocity_of(second.motion)
                && first.motion.period.lcm(&second.motion.period) <= length;
            !were_seen_in_all_phases && first.meets(second, REACH)
        };
        let is_free = |(index, ship): (usize, &Track)| {
            !meets_any(ship, &flying) && !sailing[..index].iter().any(|other| collide(ship, other))
        };
        !flying.iter().chain(&sailing).any(meets_stationary)
            && sailing.iter().enumerate().all(is_free)
    }
}

/// Chooses when to survey a plane that does not fall asleep by itself.
struct Schedule {
    /// The generation of the next sample.
    next_sample: u64,
    /// The last sample, and how many before it were the same.
    population: u64,
    equal_samples: u64,
    /// So many equal samples call for a survey. It doubles with each survey.
    patience: u64,
    next_long_survey: u64,
    /// The largest sample so far, and as it was when the last long survey was due.
    peak: u64,
    earlier_peak: u64,
    /// The same for the activity, and whether that has ever risen much in between.
    peak_activity: u64,
    earlier_peak_activity: u64,
    has_seen_growth: bool,
}

impl Schedule {
    fn new() -> Self {
        Self {
            next_sample: SAMPLE_SPACING,
            population: 0,
            equal_samples: 0,
            patience: 2,
            next_long_survey: FIRST_LONG_SURVEY,
            peak: 0,
            earlier_peak: u64::MAX,
            peak_activity: 0,
            earlier_peak_activity: u64::MAX,
            has_seen_growth: false,
        }
    }

    /// The length of the survey that is due, if one is.
    #[inline]
    fn survey_due(&mut self, plane: &Plane, limits: Limits) -> Option<u64> {
        let generation = plane.generation();
        if generation < self.next_sample {
            return None;
        }
        self.next_sample = (generation + 1).next_multiple_of(SAMPLE_SPACING);
        if plane.population() == self.population {
            self.equal_samples += 1;
        } else {
            self.population = plane.population();
            self.equal_samples = 0;
        }
        self.peak = self.peak.max(self.population);
        self.peak_activity = self.peak_activity.max(plane.activity() as u64);

        let length = if generation >= self.next_long_survey {
            self.next_long_survey = self.next_long_survey.saturating_mul(2);
            let earlier = mem::replace(&mut self.earlier_peak_activity, self.peak_activity);
            self.has_seen_growth |= has_grown(self.peak_activity, earlier.max(LOW_ACTIVITY));
            // What is still growing can wait, and its survey would be a costly one.
            if self.population > mem::replace(&mut self.earlier_peak, self.peak) {
                return None;
            }
            (generation / 8)
                .min(limits.longest_period)
                .next_multiple_of(PASS)
        } else if self.equal_samples >= self.patience {
            self.patience *= 2;
            SHORT_SURVEY
        } else {
            return None;
        };
        (generation + length <= limits.cap).then_some(length)
    }
}
