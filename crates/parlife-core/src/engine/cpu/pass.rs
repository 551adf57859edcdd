//! One pass: a visit to every awake tile.

use std::sync::{Mutex, PoisonError};

use super::board::{Board, Body, Face, Slot};
use super::workers::{Job, Share, Workers};
use crate::Result;
use crate::engine::Exchange;
use crate::kernel::{Kernel, Lookahead, Neighbour, Scratch, Shape, Surroundings};

/// What the tiles are advanced with.
pub(super) struct Crew {
    pub(super) kernel: Kernel,
    pub(super) workers: Workers,
}

impl Board {
    /// Advances by `generations`, at most a ring's depth. Returns the tiles' cells that it computed.
    pub(super) fn pass(
        &mut self,
        crew: &Crew,
        generations: u64,
        exchange: Option<&mut dyn Exchange>,
    ) -> Result<u64> {
        // Slots are nearly in order from the last pass, which the stable sort is quick to see.
        self.awake.sort();
        let mut visited = std::mem::take(&mut self.awake);
        if let Some(exchange) = exchange {
            let rim = self.export_rim()?;
            exchange.send(rim.clone())?;
            self.awake.extend(visited.extract_if(.., |&mut slot| self.faces[slot as usize].by_halo));
            self.visit(crew, generations, &visited);
            // Around a torus, the halo of a block that is nearly as long as the grid is partly its own rim.
            self.import_halo(crew, exchange.receive()?.iter().chain(&rim))?;
            let mut late = std::mem::take(&mut self.awake);
            late.sort();
            self.visit(crew, generations, &late);
            visited.append(&mut late);
        } else {
            self.visit(crew, generations, &visited);
        }
        let sizes = visited.iter().map(|&slot| self.faces[slot as usize].size);
        let cells = sizes.map(|size| (size.width * size.height) as u64).sum();
        self.awake = visited;
        self.conclude_pass()?;
        Ok(cells)
    }

    /// Visits some tiles, given in ascending order. With 0 generations it only publishes their rims.
    pub(super) fn visit(&mut self, crew: &Crew, generations: u64, slots: &[Slot]) {
        let job = Visits {
            kernel: crew.kernel,
            generations: generations as usize,
            shape: self.tiling.shape,
            faces: &self.faces,
            scratch: &self.scratch,
        };
        crew.workers.run(&job, Share::new(slots, &mut self.bodies), self.tiling.cost());
    }
}

struct Visits<'a> {
    kernel: Kernel,
    generations: usize,
    shape: Shape,
    faces: &'a [Face],
    scratch: &'a [Mutex<Option<Scratch>>],
}

impl Visits<'_> {
    fn surroundings(&self, slot: Slot) -> Surroundings<'_> {
        let face = &self.faces[slot as usize];
        let around = face.links.map(|link| {
            self.faces.get(link as usize).map(|other| Neighbour { rim: &other.rim, width: other.size.width })
        });
        Surroundings { size: face.size, rim: &face.rim, around, inside: face.inside.clone() }
    }
}

impl Job for Visits<'_> {
    type Preview = Lookahead;

    fn preview(&self, slot: Slot, body: &Body) -> Lookahead {
        Lookahead::of(self.shape, &body.tile, &self.surroundings(slot))
    }

    fn run(&self, mut share: Share<'_>, after: Lookahead, thread: usize) {
        let mut scratch = self.scratch[thread].lock().unwrap_or_else(PoisonError::into_inner);
        let scratch = scratch.get_or_insert_with(|| Scratch::new(self.shape));
        for (index, &slot) in share.slots.iter().enumerate() {
            let lookahead = match share.slots.get(index + 1) {
                Some(&next) => self.preview(next, share.body(next)),
                None => after.clone(),
            };
            let body = share.body(slot);
            body.outcome = self.kernel.visit(
                self.generations,
                &mut body.tile,
                &self.surroundings(slot),
                scratch,
                lookahead,
            );
        }
    }
}
