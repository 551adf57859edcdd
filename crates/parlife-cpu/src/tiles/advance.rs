//! Advancing pass by pass, and stopping between two of them if memory runs out.
//!
//! Tiles advance in place, so a pass cannot be undone. But visiting tiles takes no memory. All
//! that does comes before the visits or after them, and changes no cell: landing ships, storing
//! the tiles that cells are about to enter, and changing scale. So when any of that fails, the
//! cells are at one generation.
//!
//! The exception is a halo that arrives while the block's interior is already being visited.
//! Blocks that are short of memory therefore go in lockstep, and wait for their halos first.

use std::num::NonZeroU64;

use parlife_model::engine::{Exchange, Request, Tally};
use parlife_model::{ErrorKind, Result};

use super::TiledEngine;
use crate::kernel::{Errand, HALO};

/// The generations in a pass that also samples the generation after it. Its halo must last for that one too.
const SHORT_PASS: u64 = HALO - 2;

/// The generations in each pass of a series whose samples are so far apart.
///
/// A spacing that shares no factor with a full pass puts some samples just after one. If these come
/// often, all passes are short, since each change of length wakes every tile.
pub(super) fn pass_for_series(spacing: NonZeroU64) -> u64 {
    let spacing = spacing.get();
    let shares_a_factor = spacing.is_multiple_of(2) || spacing.is_multiple_of(3);
    if spacing <= 20 * HALO && !shares_a_factor {
        SHORT_PASS
    } else {
        HALO
    }
}

/// The generations in each pass of a request, but for its last.
fn pass_for(request: Request<'_>) -> u64 {
    let follows_a_pass = |&generation: &u64| generation % HALO == 1 && generation > 1;
    if request.sample_at.iter().any(follows_a_pass) {
        return SHORT_PASS;
    }
    request.sample_spacing.map_or(HALO, pass_for_series)
}

impl TiledEngine {
    /// Does the work of [`Engine::advance`](parlife_model::engine::Engine::advance).
    pub(super) fn run_passes(
        &mut self,
        request: Request<'_>,
        exchange: Option<&mut dyn Exchange>,
    ) -> Result<Tally> {
        self.end_loading()?;
        let can_stop = exchange
            .as_ref()
            .is_none_or(|exchange| exchange.is_in_lockstep());
        let crew = self.crew.clone();
        let (tiles, cost) = (self.board.awake.len(), self.board.tiling.cost());
        let mut tally = Tally::default();
        let outcome = crew.workers.enter(tiles, cost, || {
            self.try_passes(request, exchange, &mut tally)
        });
        self.fleet.free_scratch();
        match outcome {
            Ok(()) => (),
            Err(error) if error.kind() == ErrorKind::Memory && can_stop => {
                tally.out_of_memory = true
            }
            Err(error) => return Err(error),
        }
        Ok(tally)
    }

    fn try_passes(
        &mut self,
        request: Request<'_>,
        mut exchange: Option<&mut dyn Exchange>,
        tally: &mut Tally,
    ) -> Result<()> {
        let (generations, mut at) = (request.generations, request.sample_at);
        let full = pass_for(request);
        while tally.generations < generations {
            let done = tally.generations;
            let length = full.min(generations - done);
            self.prepare_pass(length)?;

            let due_count = at.partition_point(|&generation| generation <= done + length + 1);
            let due = &at[..due_count];
            at = &at[due_count..];
            if self.is_asleep() && exchange.is_none() && due.is_empty() {
                let end = at
                    .first()
                    .map_or(generations, |next| generations.min(next - 2));
                let passes = (end - done) / length;
                tally.births += u128::from(passes) * u128::from(self.board.births);
                tally.generations += passes * length;
            } else {
                let exchange = exchange
                    .as_mut()
                    .map(|exchange| &mut **exchange as &mut dyn Exchange);
                self.run_pass(length, due, exchange, tally)?;
                self.board.conclude_pass()?;
            }
            self.review_while_advancing();
        }
        Ok(())
    }

    /// Readies the ships and the tiles for a pass of so many generations.
    fn prepare_pass(&mut self, length: u64) -> Result<()> {
        let mut edited = self.dispatch_ships()?;
        if std::mem::take(&mut self.edited) {
            self.board.pass(&self.crew, Errand::default(), None)?;
            self.board.conclude_pass()?;
        } else if !edited.is_empty() {
            self.board.publish(&self.crew, &mut edited)?;
        }
        if self.last_pass != length {
            self.last_pass = length;
            self.board.wake_all();
        }
        Ok(())
    }

    /// Advances the tiles and the ships by one pass, with a census at each generation that is `due`.
    fn run_pass(
        &mut self,
        length: u64,
        due: &[u64],
        exchange: Option<&mut dyn Exchange>,
        tally: &mut Tally,
    ) -> Result<()> {
        let start = tally.generations;
        let moments = due.iter().map(|generation| generation - start);
        let errand = Errand {
            generations: length as usize,
            census: moments.clone().map(|moment| moment as usize).collect(),
        };
        let mut passed = self.board.pass(&self.crew, errand, exchange)?;
        let ship_births = self.fleet.fly(length, passed.counts.as_mut());
        self.work += u128::from(length * passed.cells);

        if let Some(counts) = passed.counts {
            let samples = moments.map(|moment| counts.at(moment, tally.births));
            tally.samples.extend(samples);
        }
        tally.births += u128::from(self.board.births + ship_births);
        tally.generations += length;
        Ok(())
    }
}
