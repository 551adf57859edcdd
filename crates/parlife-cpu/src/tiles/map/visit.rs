//! Having the kernel visit a list of tiles, on all threads.

use std::sync::{Mutex, PoisonError};

use parlife_model::Result;

use super::portion::Portion;
use super::record::{Contents, Header, Slot};
use super::store::TileMap;
use super::workers::TileTask;
use crate::kernel::{Kernel, Neighbour, Prefetcher, Scratch, Shape, Surroundings, Visit};

impl TileMap {
    /// Visits some tiles, given in ascending order.
    pub(super) fn visit(&mut self, visit: Visit, slots: &[Slot]) {
        let task = Visits {
            kernel: &self.kernel,
            visit,
            shape: self.tiling.shape,
            headers: &self.headers,
            scratch: &self.scratch,
        };
        let all = Portion::new(slots, &mut self.contents);
        self.workers.run(&task, all, self.tiling.cost());
    }

    /// Lets the neighbours of some edited tiles see what these now hold. Leaves each of them listed once.
    pub(crate) fn publish(&mut self, edited: &mut Vec<Slot>) -> Result<()> {
        edited.sort_unstable();
        edited.dedup();
        self.visit(Visit::default(), edited);
        for &slot in edited.iter() {
            self.show_border(slot)?;
        }
        Ok(())
    }

    /// Runs `work` where its visits start soonest. On a thread of the team they begin at once, and
    /// the other threads stay ready for them.
    pub(crate) fn with_threads<T: Send>(&mut self, work: impl FnOnce(&mut Self) -> T + Send) -> T {
        let Some(team) = self.workers.keep_team(self.awake.len(), self.tiling.cost()) else {
            return work(self);
        };
        let result = team.lead(|| work(self));
        self.workers.release();
        result
    }
}

struct Visits<'a> {
    kernel: &'a Kernel,
    visit: Visit,
    shape: Shape,
    headers: &'a [Header],
    scratch: &'a [Mutex<Option<Box<Scratch>>>],
}

impl Visits<'_> {
    #[inline(always)]
    fn surroundings(&self, slot: Slot) -> Surroundings<'_> {
        let header = &self.headers[slot as usize];
        let mut neighbours = [None; 8];
        for (neighbour, &slot) in neighbours.iter_mut().zip(&header.neighbours) {
            *neighbour = self.headers.get(slot as usize).map(|header| Neighbour {
                border: &header.border,
                size: header.size,
            });
        }
        Surroundings {
            size: header.size,
            border: &header.border,
            neighbours,
            in_grid: header.in_grid.as_ref(),
        }
    }
}

impl TileTask for Visits<'_> {
    type Preview = Prefetcher;

    #[inline]
    fn preview(&self, slot: Slot, contents: &Contents) -> Prefetcher {
        Prefetcher::of(self.shape, &contents.tile, &self.surroundings(slot))
    }

    fn run(&self, mut portion: Portion<'_>, after_last: Prefetcher, thread: usize) {
        let locked = self.scratch[thread].lock();
        let mut scratch = locked.unwrap_or_else(PoisonError::into_inner);
        let scratch = scratch.get_or_insert_with(|| Box::new(Scratch::new(self.shape)));
        for (index, &slot) in portion.slots.iter().enumerate() {
            let mut prefetcher = match portion.slots.get(index + 1) {
                Some(&next) => self.preview(next, portion.contents(next)),
                None => after_last.clone(),
            };
            let Contents { tile, outcome, .. } = portion.contents(slot);
            let mut visit = self.visit;
            if !visit.samples.is_empty() && !outcome.changed {
                // It is likely to sleep, and all its samples then last for as long as it does.
                visit.samples = visit.all_samples();
            }
            let surroundings = self.surroundings(slot);
            *outcome = self
                .kernel
                .visit(visit, tile, &surroundings, scratch, &mut prefetcher);
        }
    }
}
