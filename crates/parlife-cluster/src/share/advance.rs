//! Advancing all blocks together, and stopping them at one generation if memory runs out.

use std::time::{Duration, Instant};

use parlife_model::engine::{Request, Sample, Tally};
use parlife_model::{Error, Result, U256, refuse, wide_integer};
use serde::{Deserialize, Serialize};

use super::{Held, Share};

/// The most generations that ranks with changing cells go without comparing their memory.
const LONGEST_STRETCH: u64 = 720;
/// A rank is short of memory once it has less left than it uses, or less than this.
const LEAST_HEADROOM: u64 = 32 << 20;

/// What the cells are good for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Health {
    Sound,
    /// They outgrew a rank's limit, and stopped at one generation on all ranks. They can be read.
    OutOfMemory {
        limit: u64,
    },
    /// Something failed halfway, and the other ranks may not know.
    Lost,
}

/// What all ranks did in one call of [`Share::advance`].
#[derive(Serialize, Deserialize)]
pub struct Stretch {
    /// As many as were asked for, unless memory ran out.
    pub generations: u64,
    /// The births, or 0 if they are not counted.
    #[serde(with = "wide_integer")]
    pub births: U256,
    /// One for each generation that was asked about.
    pub samples: Vec<Sample>,
    /// The longest that any rank took.
    pub time: Duration,
    /// Whether the last pass changed no cell.
    pub settled: bool,
    work: u128,
    most_work: u128,
    most_stored: u64,
    is_short_of_memory: bool,
    /// If ranks stopped for lack of memory: the fewest bytes that one had left, and its limit.
    stop: Option<(u64, u64)>,
}

impl Stretch {
    fn combine(self, other: Self) -> Self {
        let add = |(a, b): (Sample, Sample)| Sample {
            population: a.population + b.population,
            births: a.births + b.births,
            activity: a.activity + b.activity,
        };
        Self {
            generations: self.generations.min(other.generations),
            births: self.births + other.births,
            samples: self
                .samples
                .into_iter()
                .zip(other.samples)
                .map(add)
                .collect(),
            time: self.time.max(other.time),
            settled: self.settled && other.settled,
            work: self.work + other.work,
            most_work: self.most_work.max(other.most_work),
            most_stored: self.most_stored.max(other.most_stored),
            is_short_of_memory: self.is_short_of_memory || other.is_short_of_memory,
            stop: self.stop.into_iter().chain(other.stop).min(),
        }
    }
}

impl Share {
    /// Advances as [`Engine::advance`](parlife_model::engine::Engine::advance) does. Once the caller has
    /// taken note of how far that got, it calls [`Share::conclude`].
    pub fn advance(&mut self, request: Request<'_>) -> Result<Stretch> {
        self.check_sound()?;
        let start = Instant::now();
        let exchange_before = self.halo.time;
        if self.needs_lockstep() {
            self.halo.begin_lockstep();
        }
        self.leave_room_for_copies();
        self.health = Health::Lost;
        let own = self.advance_block(request)?;
        let compute_time = own.time.saturating_sub(self.halo.time - exchange_before);
        self.halo.end_lockstep(self.engine.is_some());
        self.done.compute_time += compute_time;
        self.done.work += own.work;

        let all = self.cluster.all_reduce(own, Stretch::combine);
        self.health = match all.stop {
            Some((_, limit)) => Health::OutOfMemory { limit },
            None => Health::Sound,
        };
        if self.cluster.ranks > 1 {
            self.placed = true;
            self.settled = all.settled;
            self.is_short_of_memory = Some(all.is_short_of_memory);
            self.done.exchange_time += start.elapsed().saturating_sub(compute_time);
        }
        Ok(all)
    }

    /// Fails if memory ran out in the stretch. Otherwise it moves the cuts, if that has become worth its cost.
    pub fn conclude(&mut self, stretch: &Stretch) -> Result<()> {
        self.check_sound()?;
        let excess = stretch.most_work - stretch.work / self.cluster.ranks as u128;
        if self.imbalance.is_worth_a_move(excess, stretch.most_stored) {
            let start = Instant::now();
            self.rebalance()?;
            self.done.exchange_time += start.elapsed();
        }
        Ok(())
    }

    fn advance_block(&mut self, request: Request<'_>) -> Result<Stretch> {
        let start = Instant::now();
        let (generations, at) = (request.generations, request.sample_at);
        let mut tally = Tally {
            generations,
            samples: vec![Sample::default(); at.len()],
            ..Tally::default()
        };
        let mut settled = true;
        let mut work = 0;
        let mut skipped = 0;
        if let Some(engine) = &mut self.engine {
            let work_before = engine.usage().work;
            // Full passes over a settled grid change no halo, so the engine may skip them all.
            if self.settled
                && at.is_empty()
                && request
                    .sample_spacing
                    .is_none_or(|spacing| engine.stride_with_samples(spacing) == engine.stride())
            {
                skipped = generations - generations % engine.stride();
            }
            let asleep = engine.advance(Request::new(skipped))?;
            if asleep.out_of_memory {
                return Err(Error::past_limit(self.settings.max_memory));
            }
            let rest = Request {
                generations: generations - skipped,
                ..request
            };
            tally = match (&mut *engine, self.halo.if_needed()) {
                (Held::Block(block), Some(exchange)) => block.advance_with(rest, exchange)?,
                (engine, _) => engine.advance(rest)?,
            };
            tally.births += asleep.births;
            settled = engine.skips_repeats();
            work = engine.usage().work - work_before;
        }
        let limit = self.settings.max_memory;
        Ok(Stretch {
            generations: skipped + tally.generations,
            births: tally.births,
            samples: tally.samples,
            time: start.elapsed(),
            settled,
            work,
            most_work: work,
            most_stored: self.stored_bytes(),
            is_short_of_memory: self.is_own_memory_short(),
            stop: tally.out_of_memory.then(|| (self.spare_memory(), limit)),
        })
    }

    /// The most generations that the next call of [`Share::advance`] should ask for.
    pub fn longest_stretch(&self) -> u64 {
        if self.uncut || self.settled || self.is_on_device() {
            u64::MAX
        } else {
            LONGEST_STRETCH
        }
    }

    fn needs_lockstep(&self) -> bool {
        if self.uncut || self.is_on_device() {
            return false;
        }
        self.is_short_of_memory.unwrap_or_else(|| {
            self.cluster
                .all_reduce(self.is_own_memory_short(), |a, b| a || b)
        })
    }

    fn is_own_memory_short(&self) -> bool {
        self.spare_memory() < self.used_memory().max(LEAST_HEADROOM)
    }

    /// Whether the cells are all there, and at one generation. It needs no other rank.
    pub fn is_intact(&self) -> bool {
        self.health != Health::Lost
    }

    /// Fails if the cells are lost.
    pub fn check_intact(&self) -> Result<()> {
        if !self.is_intact() {
            refuse!(
                Invalid,
                "the cells are lost, because an earlier step failed partway"
            );
        }
        Ok(())
    }

    fn check_sound(&self) -> Result<()> {
        match self.health {
            Health::OutOfMemory { limit } => Err(Error::past_limit(limit)),
            Health::Sound | Health::Lost => self.check_intact(),
        }
    }
}
