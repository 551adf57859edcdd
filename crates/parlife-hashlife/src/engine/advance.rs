//! An advance, as jumps from one sample to the next.

use std::time::Instant;

use parlife_model::engine::{Request, Sample, Tally};
use parlife_model::{ErrorKind, Result, U256};

use super::compare::{Counted, compare};
use super::edges::Pattern;
use super::jump::Landing;
use super::state::{HashLifeEngine, Moment, unlocked};

impl HashLifeEngine {
    pub(super) fn run(&mut self, request: Request<'_>) -> Result<Tally> {
        let mut tally = Tally::default();
        let outcome = self.run_into(request, &mut tally);
        let outcome = outcome.and_then(|()| self.sample_ahead(request, &mut tally));
        match outcome {
            Ok(()) => {}
            Err(error) if error.kind() == ErrorKind::Memory => {
                tally.out_of_memory = true;
                self.go_back_to_last_whole(request, &mut tally);
            }
            Err(error) => return Err(error),
        }
        self.earlier.clear();
        self.next = None;
        Ok(tally)
    }

    /// Advances up to the request's end, its deadline or a dead border.
    fn run_into(&mut self, request: Request<'_>, tally: &mut Tally) -> Result<()> {
        while tally.generations < request.generations {
            let now = tally.generations;
            let untaken = &request.sample_at[tally.samples.len()..];
            // A sample's activity needs the state two generations before it.
            if untaken.iter().take(2).any(|&at| at == now + 2) {
                self.earlier.push_back(Moment {
                    generation: now,
                    births: tally.births,
                    pattern: self.pattern,
                });
            }
            let stops = untaken
                .iter()
                .take(3)
                .flat_map(|&at| [at, at.saturating_sub(2)]);
            let stop = stops
                .filter(|&stop| stop > now)
                .fold(request.generations, u64::min);
            // The generation after the last must be within reach too, if it may be sampled.
            let reach = self.reach().saturating_sub(u64::from(!untaken.is_empty()));
            if reach == 0 {
                break;
            }
            let Some(landing) = self.step(stop - now, reach, request.deadline)? else {
                break;
            };

            let (generation, births) = (now + landing.generations, tally.births + landing.births);
            self.next = Some(landing.pattern);
            if untaken.first() == Some(&generation) {
                tally.samples.push(self.sample_next(generation, births)?);
            }
            let pattern = self.next.take().expect("it has just been put there");
            self.move_to(pattern);
            let store = unlocked(&mut self.store);
            (self.repeats).note(store, pattern, landing.generations, landing.births);
            tally.generations = generation;
            tally.births = births;
            if request.deadline.is_some_and(|time| Instant::now() >= time) {
                break;
            }
        }
        Ok(())
    }

    /// Skips whole periods, up to `most` generations, or else jumps no further than `reach`.
    fn step(
        &mut self,
        most: u64,
        reach: u64,
        deadline: Option<Instant>,
    ) -> Result<Option<Landing>> {
        let (Some(repeat), Some(bounds)) = (self.repeats.found, self.pattern.bounds) else {
            return self.jump(most.min(reach), deadline);
        };
        let periods = (most / repeat.generations).min(repeat.most_periods(self.grid, bounds));
        if periods == 0 {
            return self.jump(most.min(reach), deadline);
        }
        let pattern = self.with_room(|engine| {
            repeat.apply(
                unlocked(&mut engine.store),
                engine.grid,
                engine.pattern.root,
                periods,
            )
        })?;
        Ok(Some(Landing {
            generations: periods * repeat.generations,
            births: repeat.births * u128::from(periods),
            pattern,
        }))
    }

    /// Whether the generation after the tally's last has a sample that has not been taken.
    fn lacks_sample_ahead(request: Request<'_>, tally: &Tally) -> bool {
        let next = request.sample_at.get(tally.samples.len());
        tally.generations > 0 && next == Some(&(tally.generations + 1))
    }

    /// Takes the sample after the last generation, if there is one.
    fn sample_ahead(&mut self, request: Request<'_>, tally: &mut Tally) -> Result<()> {
        if Self::lacks_sample_ahead(request, tally) {
            let landing = self.jump(1, None)?.expect("there is no deadline");
            self.next = Some(landing.pattern);
            let sample = self.sample_next(tally.generations + 1, tally.births + landing.births)?;
            tally.samples.push(sample);
        }
        Ok(())
    }

    /// With no memory for the sample after the last generation, the advance must end earlier. The
    /// state before is still there, for that very sample.
    fn go_back_to_last_whole(&mut self, request: Request<'_>, tally: &mut Tally) {
        if Self::lacks_sample_ahead(request, tally) {
            let moment = self.earlier[0];
            self.replace(moment.pattern);
            tally.generations = moment.generation;
            tally.births = moment.births;
            if tally.generations == 0 {
                tally.samples.clear();
            }
        }
    }

    /// The sample of the next state, which is at this generation of the advance.
    fn sample_next(&mut self, generation: u64, births: U256) -> Result<Sample> {
        let has_activity = generation >= 2;
        let (population, activity) = self.with_room(|engine| {
            let next = engine.next.expect("there is a next state");
            let earlier = if has_activity {
                engine.earlier[0].pattern
            } else {
                next
            };
            let counted = engine.counted.unwrap_or(Counted {
                pattern: Pattern::empty(engine.grid),
                population: 0,
            });
            compare(unlocked(&mut engine.store), counted, earlier, next)
        })?;
        if has_activity {
            self.earlier.pop_front();
        }
        self.counted = self.next.map(|pattern| Counted {
            pattern,
            population,
        });
        Ok(Sample {
            population,
            births,
            activity,
        })
    }
}
