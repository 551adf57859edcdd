//! Advancing all blocks together, and stopping them at one generation if memory runs out.
//!
//! An advance is made of *rounds*. Within one, only the halos keep the ranks in step. After it, the
//! ranks add up their counts, compare their memory and their work, and decide how to go on.

use std::time::Instant;

use parlife_model::engine::{BlockEngine, Engine, Exchange, Request, Sample, Tally};
use parlife_model::{Error, Result};
use serde::{Deserialize, Serialize};

use super::holding::Holding;
use super::state::ClusterEngine;

/// The most generations that ranks with changing cells go without comparing their memory.
const LONGEST_ROUND: u64 = 720;
/// A rank is short of memory once it has less left than it uses, or less than this.
const LEAST_HEADROOM: u64 = 32 << 20;

/// What one rank did in a round, or what several did together.
#[derive(Serialize, Deserialize)]
struct Round {
    tally: Tally,
    stride: u64,
    is_settled: bool,
    is_short_of_memory: bool,
    work: u128,
    /// The work of the busiest rank.
    most_work: u128,
    /// The bytes that the fullest rank stores.
    most_stored: u64,
}

impl Round {
    fn combine(self, other: Self) -> Self {
        Self {
            tally: side_by_side(self.tally, other.tally),
            stride: self.stride.max(other.stride),
            is_settled: self.is_settled && other.is_settled,
            is_short_of_memory: self.is_short_of_memory || other.is_short_of_memory,
            work: self.work + other.work,
            most_work: self.most_work.max(other.most_work),
            most_stored: self.most_stored.max(other.most_stored),
        }
    }
}

impl ClusterEngine {
    pub(super) fn advance_in_rounds(&mut self, request: Request<'_>) -> Result<Tally> {
        let mut tally = Tally::default();
        while tally.generations < request.generations && !tally.out_of_memory {
            let done = tally.generations;
            let generations = (request.generations - done).min(self.longest_round());
            // A round also samples the generation after its last, which the next then leaves out.
            let untaken = &request.sample_at[tally.samples.len()..];
            let sample_at: Vec<u64> = untaken
                .iter()
                .map(|generation| generation - done)
                .take_while(|&generation| generation <= generations + 1)
                .collect();
            let round = self.run_round(Request {
                generations,
                sample_at: &sample_at,
                sample_spacing: request.sample_spacing,
                ..Request::default()
            })?;
            append(&mut tally, round);
        }
        Ok(tally)
    }

    fn longest_round(&self) -> u64 {
        if self.distribution.needs_memory_watched() && !self.is_settled {
            LONGEST_ROUND.next_multiple_of(self.stride)
        } else {
            u64::MAX
        }
    }

    fn run_round(&mut self, request: Request<'_>) -> Result<Tally> {
        let start = Instant::now();
        if self.imbalance.take_move() {
            self.rebalance()?;
        }
        if self.needs_lockstep() {
            self.halo.begin_lockstep();
        }

        let compute_start = Instant::now();
        let halo_time_before = self.halo.time;
        let own = self.advance_own(request)?;
        let halo_time = self.halo.time - halo_time_before;
        let compute_time = compute_start.elapsed().saturating_sub(halo_time);
        self.halo.end_lockstep(self.own().is_some());
        self.done.compute_time += compute_time;
        self.done.work += own.work;

        let all = self.cluster.all_reduce(own, Round::combine);
        self.stride = all.stride;
        self.is_placed = true;
        self.is_settled = all.is_settled;
        self.is_short_of_memory = Some(all.is_short_of_memory);
        let mean_work = all.work / self.cluster.ranks() as u128;
        self.imbalance
            .record(all.most_work - mean_work, all.most_stored);
        self.done.exchange_time += start.elapsed().saturating_sub(compute_time);
        Ok(all.tally)
    }

    fn advance_own(&mut self, request: Request<'_>) -> Result<Round> {
        let work_before = self.own_usage().work;
        let (tally, is_settled) = match &mut self.holding {
            Holding::Nothing => (nothing_counted(request), true),
            Holding::Grid(engine) => {
                let tally = engine.advance(request)?;
                // One that jumps skips repeats whether or not there are any.
                (tally, engine.skips_repeats() && !engine.meets_deadlines())
            }
            Holding::Block(block) => {
                let skipped = if self.is_settled {
                    skippable(&**block, request)
                } else {
                    0
                };
                let mut tally = block.advance(Request::new(skipped))?;
                if tally.out_of_memory {
                    return Err(Error::past_limit(self.settings.max_memory));
                }
                let rest = Request {
                    generations: request.generations - skipped,
                    ..request
                };
                append(
                    &mut tally,
                    advance_block(&mut **block, rest, self.halo.if_needed())?,
                );
                (tally, block.is_settled())
            }
        };
        let work = self.own_usage().work - work_before;
        Ok(Round {
            tally,
            stride: self.own().map_or(1, Engine::stride),
            is_settled,
            is_short_of_memory: self.is_own_memory_short(),
            work,
            most_work: work,
            most_stored: self.stored_bytes(),
        })
    }

    fn needs_lockstep(&self) -> bool {
        if !self.distribution.needs_memory_watched() {
            return false;
        }
        self.is_short_of_memory
            .unwrap_or_else(|| self.cluster.any(self.is_own_memory_short()))
    }

    fn is_own_memory_short(&self) -> bool {
        let used = self.own_usage().memory + self.set_aside;
        self.settings.max_memory.saturating_sub(used) < used.max(LEAST_HEADROOM)
    }
}

fn advance_block(
    block: &mut dyn BlockEngine,
    request: Request<'_>,
    exchange: Option<&mut dyn Exchange>,
) -> Result<Tally> {
    match exchange {
        Some(exchange) => block.advance_with(request, exchange),
        None => block.advance(request),
    }
}

/// The generations of a request that a settled grid can go with no exchange. Full passes over it
/// change no halo.
fn skippable(block: &dyn BlockEngine, request: Request<'_>) -> u64 {
    let full_pass = block.halo_depth();
    let stride = match request.sample_spacing {
        Some(spacing) => block.stride_with_samples(spacing),
        None => block.stride(),
    };
    if request.sample_at.is_empty() && stride.is_multiple_of(full_pass) {
        request.generations - request.generations % full_pass
    } else {
        0
    }
}

/// The tally of a rank that has no cells.
fn nothing_counted(request: Request<'_>) -> Tally {
    Tally {
        generations: request.generations,
        samples: vec![Sample::default(); request.sample_at.len()],
        ..Tally::default()
    }
}

/// The tally of two parts of the grid, over the same generations.
fn side_by_side(one: Tally, other: Tally) -> Tally {
    let add = |(a, b): (Sample, Sample)| Sample {
        population: a.population + b.population,
        births: a.births + b.births,
        activity: a.activity + b.activity,
    };
    Tally {
        generations: one.generations.min(other.generations),
        births: one.births + other.births,
        samples: one
            .samples
            .into_iter()
            .zip(other.samples)
            .map(add)
            .collect(),
        out_of_memory: one.out_of_memory || other.out_of_memory,
    }
}

/// Extends a tally by the one for the generations after it.
fn append(tally: &mut Tally, next: Tally) {
    for mut sample in next.samples {
        sample.births += tally.births;
        tally.samples.push(sample);
    }
    tally.generations += next.generations;
    tally.births += next.births;
    tally.out_of_memory = next.out_of_memory;
}
