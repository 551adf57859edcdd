//! Waking tiles, and putting them to sleep.

use parlife_model::{CellHash, Rect, Result};

use super::record::{Contents, MISSING, Slot, Status};
use super::store::TileMap;
use crate::kernel::{Direction, Outcome};
use crate::tiles::cuts::HALO;

impl TileMap {
    /// The tiles that the next pass visits. Those that wake are added at the end.
    #[inline]
    pub(crate) fn awake(&self) -> &[Slot] {
        &self.awake
    }

    #[inline]
    pub(crate) fn is_awake(&self, slot: Slot) -> bool {
        self.statuses[slot as usize] == Status::Awake
    }

    /// The births in a pass like the last one.
    pub(crate) fn births(&self) -> u64 {
        self.births
    }

    pub(crate) fn last_outcome(&self, slot: Slot) -> Outcome {
        self.contents[slot as usize].outcome
    }

    /// A tile's hash, which `compute` gives if it is not known.
    pub(crate) fn hash(&self, slot: Slot, compute: impl FnOnce() -> CellHash) -> CellHash {
        if self.is_awake(slot) {
            compute()
        } else {
            *self.contents[slot as usize].hash.get_or_init(compute)
        }
    }

    #[inline]
    pub(super) fn wake(&mut self, slot: Slot) {
        let status = self.statuses[slot as usize];
        match status {
            Status::Awake | Status::NeverVisited => return,
            // It is still in the list.
            Status::Unchanged => (),
            Status::Asleep | Status::AsleepAndSampled => {
                let contents = &mut self.contents[slot as usize];
                contents.hash.take();
                if status == Status::AsleepAndSampled
                    && let Some(samples) = &contents.tile.samples
                {
                    self.sleeping_sums.subtract(samples);
                }
                self.awake.push(slot);
            }
        }
        self.statuses[slot as usize] = Status::Awake;
    }

    pub(crate) fn wake_all(&mut self) {
        for slot in 0..self.statuses.len() as Slot {
            self.wake(slot);
        }
    }

    /// Wakes the tiles that fell asleep without all their samples, so that they get them.
    pub(super) fn wake_unsampled(&mut self) {
        for slot in 0..self.statuses.len() as Slot {
            if self.statuses[slot as usize] == Status::Asleep {
                self.wake(slot);
            }
        }
    }

    /// Takes note of what the visits to all awake tiles did, and returns the cells in these.
    pub(super) fn record_visits(&mut self) -> u64 {
        let mut cells = 0;
        for &slot in &self.awake {
            let contents = &mut self.contents[slot as usize];
            self.births -= u64::from(contents.births);
            contents.births = contents.outcome.births;
            self.births += u64::from(contents.births);
            if !contents.outcome.changed {
                self.statuses[slot as usize] = Status::Unchanged;
            }
            let size = self.headers[slot as usize].size;
            cells += (size.width * size.height) as u64;
        }
        cells
    }

    /// Decides which tiles the next pass visits, and stores those that are missing.
    pub(crate) fn conclude_pass(&mut self) -> Result<()> {
        let visited = self.awake.len();
        for index in 0..visited {
            self.show_border(self.awake[index])?;
        }
        let mut awake = std::mem::take(&mut self.awake);
        awake.retain(|&slot| {
            let falls_asleep = self.statuses[slot as usize] == Status::Unchanged;
            if falls_asleep {
                self.put_to_sleep(slot);
            }
            !falls_asleep
        });
        self.awake = awake;
        Ok(())
    }

    fn put_to_sleep(&mut self, slot: Slot) {
        let Contents { tile, outcome, .. } = &self.contents[slot as usize];
        if outcome.empty && !self.keeps_empty_tiles {
            self.remove(slot);
        } else if outcome.fully_sampled
            && let Some(samples) = &tile.samples
        {
            self.sleeping_sums.add(samples);
            self.statuses[slot as usize] = Status::AsleepAndSampled;
        } else {
            self.statuses[slot as usize] = Status::Asleep;
        }
    }

    /// Lets the neighbours see the border that a visit published, and wakes those that it disturbs.
    #[inline]
    pub(super) fn show_border(&mut self, slot: Slot) -> Result<()> {
        let header = &mut self.headers[slot as usize];
        let contents = &mut self.contents[slot as usize];
        std::mem::swap(&mut header.border, &mut contents.tile.next_border);
        let neighbours = header.neighbours;
        let is_beside_ghost = header.is_beside_ghost;
        for direction in contents.outcome.disturbed {
            let neighbour = neighbours[direction as usize];
            if neighbour != MISSING && !is_beside_ghost {
                self.wake(neighbour);
            } else {
                self.disturb_unknown(slot, direction)?;
            }
        }
        Ok(())
    }

    /// Disturbs a neighbour that may be missing, a ghost, or beyond a dead edge.
    fn disturb_unknown(&mut self, slot: Slot, direction: Direction) -> Result<()> {
        let position = self.headers[slot as usize].position;
        let Some(neighbour) = self.tiling.neighbour(position, direction) else {
            return Ok(());
        };
        if !self.tiling.is_ghost(neighbour) {
            let neighbour = self.find_or_add(neighbour)?;
            self.wake(neighbour);
        } else if !self.tiling.is_ghost(position) {
            self.unsent.extend(side(self.area(slot), direction));
        }
        Ok(())
    }

    /// Drops the tiles from `awake[first]` on that a visit would only find empty.
    pub(crate) fn drop_empty_tiles(&mut self, first: usize) {
        for slot in self.awake.split_off(first) {
            let nearby = self.headers[slot as usize]
                .neighbours
                .into_iter()
                .chain([slot]);
            let mut headers = nearby.filter_map(|slot| self.headers.get(slot as usize));
            if self.cells(slot).is_empty() && headers.all(|header| header.border.is_clear()) {
                let births = std::mem::take(&mut self.contents[slot as usize].births);
                self.births -= u64::from(births);
                self.remove(slot);
            } else {
                self.awake.push(slot);
            }
        }
    }
}

/// The cells of `area` within [`HALO`] of one side. A corner is part of two sides and needs no word of its own.
fn side(area: Rect, direction: Direction) -> Option<Rect> {
    let width = area.width.min(HALO);
    let height = area.height.min(HALO);
    match direction {
        Direction::North => Some(Rect { height, ..area }),
        Direction::South => Some(Rect {
            y: area.bottom() - height,
            height,
            ..area
        }),
        Direction::West => Some(Rect { width, ..area }),
        Direction::East => Some(Rect {
            x: area.right() - width,
            width,
            ..area
        }),
        _ => None,
    }
}
