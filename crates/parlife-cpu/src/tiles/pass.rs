//! One pass: a visit to every awake tile.

use std::sync::{Mutex, PoisonError};

use parlife_model::engine::Exchange;
use parlife_model::{Error, Result};

use super::board::{Board, Body, Face, Slot};
use super::census::Sums;
use super::workers::{Job, Portion, Workers};
use crate::kernel::{Errand, Kernel, Lookahead, Moments, Neighbour, Scratch, Shape, Surroundings};

/// What the tiles are advanced with.
pub(super) struct Crew {
    pub(super) kernel: Kernel,
    pub(super) workers: Workers,
}

/// What a pass did.
pub(super) struct Passed {
    /// The cells in the tiles that it visited.
    pub(super) cells: u64,
    /// The whole block's counts, if the pass took a census.
    pub(super) counts: Option<Sums>,
}

impl Board {
    /// Visits every awake tile. [`Board::conclude_pass`] must follow before the next pass.
    pub(super) fn pass(
        &mut self,
        crew: &Crew,
        errand: Errand,
        mut exchange: Option<&mut dyn Exchange>,
    ) -> Result<Passed> {
        if let Some(exchange) = exchange.take_if(|exchange| exchange.is_in_lockstep()) {
            self.trade_in_lockstep(crew, exchange)?;
        }
        if !errand.census.is_empty() {
            self.wake_uncounted();
        }
        // Slots are nearly in order from the last pass, which the stable sort is quick to see.
        self.awake.sort();
        let mut visited = std::mem::take(&mut self.awake);
        if let Some(exchange) = exchange {
            let rim = self.send_rim(exchange)?;
            self.awake
                .extend(visited.extract_if(.., |&mut slot| self.faces[slot as usize].by_halo));
            self.visit(crew, errand, &visited);
            self.receive_halo(crew, exchange, &rim)?;
            let mut late = std::mem::take(&mut self.awake);
            late.sort();
            self.visit(crew, errand, &late);
            visited.append(&mut late);
        } else {
            self.visit(crew, errand, &visited);
        }
        let sizes = visited.iter().map(|&slot| self.faces[slot as usize].size);
        let cells = sizes.map(|size| (size.width * size.height) as u64).sum();
        let counts = (!errand.census.is_empty()).then(|| {
            let mut sums = self.sleeping.clone();
            visited
                .iter()
                .for_each(|&slot| sums.add(&self.bodies[slot as usize].tile));
            sums
        });
        self.awake = visited;
        self.record_visits();
        Ok(Passed { cells, counts })
    }

    /// Brings the halo up to date, and succeeds only if every block can make the pass.
    fn trade_in_lockstep(&mut self, crew: &Crew, exchange: &mut dyn Exchange) -> Result<()> {
        if exchange.may_go_on() {
            let rim = self.send_rim(exchange)?;
            self.receive_halo(crew, exchange, &rim)?;
            if exchange.may_go_on() {
                return Ok(());
            }
        }
        Err(Error::past_limit(self.budget.limit))
    }

    /// Lets the neighbours of some edited tiles see what these now hold. Leaves each of them listed once.
    pub(super) fn publish(&mut self, crew: &Crew, edited: &mut Vec<Slot>) -> Result<()> {
        edited.sort_unstable();
        edited.dedup();
        self.visit(crew, Errand::default(), edited);
        edited.iter().try_for_each(|&slot| self.show_rim(slot))
    }

    /// Visits some tiles, given in ascending order. With 0 generations it only publishes their rims.
    fn visit(&mut self, crew: &Crew, errand: Errand, slots: &[Slot]) {
        let job = Visits {
            kernel: crew.kernel,
            errand,
            shape: self.tiling.shape,
            faces: &self.faces,
            scratch: &self.scratch,
        };
        crew.workers.run(
            &job,
            Portion::new(slots, &mut self.bodies),
            self.tiling.cost(),
        );
    }
}

struct Visits<'a> {
    kernel: Kernel,
    errand: Errand,
    shape: Shape,
    faces: &'a [Face],
    scratch: &'a [Mutex<Option<Scratch>>],
}

impl Visits<'_> {
    fn surroundings(&self, slot: Slot) -> Surroundings<'_> {
        let face = &self.faces[slot as usize];
        let around = face.links.map(|link| {
            self.faces.get(link as usize).map(|other| Neighbour {
                rim: &other.rim,
                size: other.size,
            })
        });
        Surroundings {
            size: face.size,
            rim: &face.rim,
            around,
            inside: face.inside.clone(),
        }
    }
}

impl Job for Visits<'_> {
    type Preview = Lookahead;

    fn preview(&self, slot: Slot, body: &Body) -> Lookahead {
        Lookahead::of(self.shape, &body.tile, &self.surroundings(slot))
    }

    fn run(&self, mut portion: Portion<'_>, after: Lookahead, thread: usize) {
        let mut scratch = self.scratch[thread]
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let scratch = scratch.get_or_insert_with(|| Scratch::new(self.shape));
        for (index, &slot) in portion.slots.iter().enumerate() {
            let lookahead = match portion.slots.get(index + 1) {
                Some(&next) => self.preview(next, portion.body(next)),
                None => after.clone(),
            };
            let body = portion.body(slot);
            let mut errand = self.errand;
            if !errand.census.is_empty() && !body.outcome.changed {
                // It is likely to sleep, and a full census then lasts for as long as it does.
                errand.census = Moments::all(errand.generations);
            }
            body.outcome = self.kernel.visit(
                errand,
                &mut body.tile,
                &self.surroundings(slot),
                scratch,
                lookahead,
            );
        }
    }
}
