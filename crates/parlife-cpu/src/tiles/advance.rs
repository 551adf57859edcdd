//! Advancing pass by pass, and stopping between two of them if memory runs out.
//!
//! Tiles advance in place, so a pass cannot be undone. But visiting tiles takes no memory. All
//! that does comes before the visits or after them, and changes no cell: landing ships, storing
//! the tiles that cells are about to enter, and changing scale. So when any of that fails, the
//! cells are at one generation.
//!
//! The exception is a halo that arrives while the block's interior is already being visited.
//! Blocks that are short of memory therefore go in lockstep, and wait for their halos first.

use parlife_model::engine::{Exchange, HALO, Tally};
use parlife_model::{ErrorKind, Result};

use super::CpuEngine;
use crate::kernel::Errand;

/// How far a call has come.
#[derive(Default)]
struct Progress {
    generations: u64,
    tally: Tally,
}

impl CpuEngine {
    /// Does the work of [`Engine::advance`](parlife_model::engine::Engine::advance).
    pub(super) fn run_passes(
        &mut self,
        generations: u64,
        at: &[u64],
        exchange: Option<&mut dyn Exchange>,
    ) -> Result<Tally> {
        let can_stop = exchange
            .as_ref()
            .is_none_or(|exchange| exchange.is_in_lockstep());
        let mut progress = Progress::default();
        match self.try_passes(generations, at, exchange, &mut progress) {
            Ok(()) => Ok(progress.tally),
            Err(error) if error.kind() == ErrorKind::Memory && can_stop => Ok(Tally {
                stopped_after: Some(progress.generations),
                ..progress.tally
            }),
            Err(error) => Err(error),
        }
    }

    fn try_passes(
        &mut self,
        generations: u64,
        mut at: &[u64],
        mut exchange: Option<&mut dyn Exchange>,
        progress: &mut Progress,
    ) -> Result<()> {
        // A census just after a pass is taken by that pass, whose ring must then last a generation longer.
        let looks_past = at
            .iter()
            .any(|&generation| generation % HALO == 1 && generation > 1);
        let full = if looks_past { HALO - 2 } else { HALO };
        while progress.generations < generations {
            let done = progress.generations;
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
                progress.tally.births += u128::from(passes) * u128::from(self.board.births);
                progress.generations += passes * length;
            } else {
                let exchange = exchange
                    .as_mut()
                    .map(|exchange| &mut **exchange as &mut dyn Exchange);
                self.run_pass(length, due, exchange, progress)?;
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
        progress: &mut Progress,
    ) -> Result<()> {
        let moments = due
            .iter()
            .map(|generation| generation - progress.generations);
        let errand = Errand {
            generations: length as usize,
            census: moments.clone().map(|moment| moment as usize).collect(),
        };
        let mut passed = self.board.pass(&self.crew, errand, exchange)?;
        let ship_births = self.fleet.fly(length, passed.counts.as_mut());
        self.work += u128::from(length * passed.cells);

        let tally = &mut progress.tally;
        if let Some(counts) = passed.counts {
            let censuses = moments.map(|moment| counts.at(moment, tally.births));
            tally.censuses.extend(censuses);
        }
        tally.births += u128::from(self.board.births + ship_births);
        progress.generations += length;
        Ok(())
    }
}
