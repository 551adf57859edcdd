//! One pass: a visit to every awake tile, and an exchange with the other blocks.

use parlife_model::engine::Exchange;
use parlife_model::{Error, Result};

use super::record::Slot;
use super::store::TileMap;
use crate::kernel::Visit;
use crate::tiles::sums::SampleSums;

impl TileMap {
    /// Visits every awake tile, and returns the number of cells in these.
    /// [`TileMap::conclude_pass`] must follow before the next pass.
    pub(crate) fn pass(
        &mut self,
        visit: Visit,
        exchange: Option<&mut dyn Exchange>,
    ) -> Result<u64> {
        match exchange {
            None => self.visit_awake(visit),
            Some(exchange) if exchange.is_in_lockstep() => {
                self.exchange_in_lockstep(exchange)?;
                self.visit_awake(visit);
            }
            Some(exchange) => self.visit_while_exchanging(visit, exchange)?,
        }
        Ok(self.record_visits())
    }

    /// The samples of all tiles, between a pass that took any and its conclusion.
    pub(crate) fn sample_sums(&self) -> SampleSums {
        let mut sums = self.sleeping_sums.clone();
        for &slot in &self.awake {
            if let Some(samples) = &self.contents[slot as usize].tile.samples {
                sums.add(samples);
            }
        }
        sums
    }

    /// Publishes the borders of all awake tiles, after edits of which nobody kept a list.
    pub(crate) fn publish_awake(&mut self) -> Result<()> {
        self.has_unpublished_edits = false;
        self.pass(Visit::default(), None)?;
        self.conclude_pass()
    }

    /// Takes the list of the tiles that need this visit, in ascending order.
    fn take_awake(&mut self, visit: Visit) -> Vec<Slot> {
        if !visit.samples.is_empty() {
            self.wake_unsampled();
        }
        // Slots are nearly in order from the last pass, which the stable sort is quick to see.
        self.awake.sort();
        std::mem::take(&mut self.awake)
    }

    fn visit_awake(&mut self, visit: Visit) {
        let awake = self.take_awake(visit);
        self.visit(visit, &awake);
        self.awake = awake;
    }

    /// Visits the block's interior while its halo is on the way, and then the rest.
    fn visit_while_exchanging(&mut self, visit: Visit, exchange: &mut dyn Exchange) -> Result<()> {
        let mut interior = self.take_awake(visit);
        let border = self.send_border(exchange)?;
        let needs_halo = |slot: &mut Slot| self.headers[*slot as usize].is_beside_ghost;
        self.awake.extend(interior.extract_if(.., needs_halo));
        self.visit(visit, &interior);

        // The halo may wake more tiles.
        self.receive_halo(exchange, &border)?;
        let mut rest = std::mem::take(&mut self.awake);
        rest.sort();
        self.visit(visit, &rest);
        self.awake = interior;
        self.awake.append(&mut rest);
        Ok(())
    }

    /// Brings the halo up to date, and succeeds only if every block can make the pass.
    fn exchange_in_lockstep(&mut self, exchange: &mut dyn Exchange) -> Result<()> {
        if exchange.may_go_on() {
            let border = self.send_border(exchange)?;
            self.receive_halo(exchange, &border)?;
            if exchange.may_go_on() {
                return Ok(());
            }
        }
        Err(Error::past_limit(self.budget.limit))
    }
}
