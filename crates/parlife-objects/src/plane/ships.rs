//! The ships that have been set aside.

use super::kernel::PASS;
use super::tiles::{Kernel, Stride, Tiles};
use crate::geometry::{Bounds, Cell};
use crate::track::{Motion, Track};

/// Cells that are further apart than this cannot both affect any cell during one pass.
const CLEARANCE: i64 = 2 * PASS as i64;

/// Cells that are the same after a pass, in another place.
struct Ship {
    /// As they were at its launch.
    cells: Vec<Cell>,
    track: Track,
    /// The generation of its launch.
    launch: u64,
}

impl Ship {
    fn way_flown(&self, generation: u64) -> Cell {
        self.track.motion.displacement * ((generation - self.launch) / PASS) as i64
    }

    fn cells_at(&self, generation: u64) -> impl Iterator<Item = Cell> {
        let way = self.way_flown(generation);
        self.cells.iter().map(move |&cell| cell + way)
    }

    fn track_from(&self, generation: u64) -> Track {
        Track {
            bounds: self.track.bounds.moved(self.way_flown(generation)),
            ..self.track
        }
    }
}

/// Ships that fly outside the tiles, as nothing but a position and a velocity.
///
/// That is exact, because a ship flies a pass only if no other cell is within [`CLEARANCE`] of it.
/// It is *launched* only if it will never come so close to another that flies, and *lands* in the
/// tiles again as soon as it is so close to a cell of theirs. A ship is *far* once it can never
/// again come so close to any tile, and is then not looked at until there are more tiles.
pub(super) struct Ships {
    near: Vec<Ship>,
    far: Vec<Ship>,
    /// The box of the tiles from which the far ships are far.
    far_from: Option<Bounds>,
    pub(super) population: u64,
    /// For trying cells out alone.
    trial: Tiles,
    kernel: Kernel,
}

impl Ships {
    pub(super) fn new(kernel: &Kernel) -> Self {
        Self {
            near: Vec::new(),
            far: Vec::new(),
            far_from: None,
            population: 0,
            trial: Tiles::new(kernel),
            kernel: kernel.clone(),
        }
    }

    pub(super) fn clear(&mut self) {
        self.near.clear();
        self.far.clear();
        self.population = 0;
    }

    /// The ships that are not known to be far from these tiles.
    pub(super) fn near_count(&self, tiles: &Tiles) -> usize {
        if self.far_from == tiles.bounds {
            self.near.len()
        } else {
            self.near.len() + self.far.len()
        }
    }

    /// The cells of each ship.
    pub(super) fn cells(
        &self,
        generation: u64,
    ) -> impl Iterator<Item = impl Iterator<Item = Cell>> {
        let all = self.near.iter().chain(&self.far);
        all.map(move |ship| ship.cells_at(generation))
    }

    /// Lands the ships that cannot fly the next pass.
    #[inline]
    pub(super) fn land_if_close(&mut self, tiles: &mut Tiles, generation: u64) {
        // One that lands may be in the way of another.
        while self.population > 0 && self.land_one(tiles, generation) {}
    }

    fn land_one(&mut self, tiles: &mut Tiles, generation: u64) -> bool {
        if self.far_from != tiles.bounds {
            self.far_from = tiles.bounds;
            self.near.append(&mut self.far);
        }
        let Some(all_tiles) = tiles.bounds.map(Track::stationary) else {
            return false;
        };
        for index in (0..self.near.len()).rev() {
            let track = self.near[index].track_from(generation);
            if !track.meets(&all_tiles, CLEARANCE) {
                self.far.push(self.near.swap_remove(index));
            } else if !tiles.is_clear(track.bounds.grown(CLEARANCE)) {
                let ship = self.near.swap_remove(index);
                self.land(&ship, tiles, generation);
                return true;
            }
        }
        false
    }

    pub(super) fn land_near(&mut self, tiles: &mut Tiles, generation: u64) {
        while let Some(ship) = self.near.pop() {
            self.land(&ship, tiles, generation);
        }
    }

    pub(super) fn land_all(&mut self, tiles: &mut Tiles, generation: u64) {
        self.near.append(&mut self.far);
        self.land_near(tiles, generation);
    }

    fn land(&mut self, ship: &Ship, tiles: &mut Tiles, generation: u64) {
        self.population -= ship.cells.len() as u64;
        for cell in ship.cells_at(generation) {
            tiles.flip(cell, 1);
        }
    }

    /// Launches the cells in `area`, if they are a ship that can fly. None that flies may be due to land.
    pub(super) fn try_launch(&mut self, area: Bounds, tiles: &mut Tiles, generation: u64) {
        if !tiles.is_clear_around(area, CLEARANCE) {
            return;
        }
        let mut cells = Vec::with_capacity(16);
        tiles.read(area, &mut cells);
        let Some(displacement) = self.displacement_of(&cells) else {
            return;
        };
        let track = Track {
            bounds: Bounds::around(&cells),
            motion: Motion {
                period: PASS,
                displacement,
            },
        };
        // Ships with one velocity stay as far apart as they are now.
        let will_meet = |other: &Ship| {
            other.track.motion != track.motion
                && other.track_from(generation).meets(&track, CLEARANCE)
        };
        if self.near.iter().chain(&self.far).any(will_meet) {
            return;
        }
        for &cell in &cells {
            tiles.flip(cell, 1);
        }
        self.population += cells.len() as u64;
        self.near.push(Ship {
            cells,
            track,
            launch: generation,
        });
    }

    /// How far some cells of one tile move in a pass, if they are a ship. They must be sorted.
    fn displacement_of(&mut self, cells: &[Cell]) -> Option<Cell> {
        // In the middle of a tile, most ships need no other.
        let way_in = Cell::new(24, 20) - *cells.first()?;
        self.trial.clear();
        for &cell in cells {
            self.trial.flip(cell + way_in, 1);
        }
        self.kernel.pass(&mut self.trial, Stride::Full);
        let mut after = Vec::with_capacity(cells.len());
        self.trial.read_all(&mut after);
        after.sort_unstable();

        let way = *after.first()? - cells[0];
        let is_same = cells.iter().map(|&cell| cell + way).eq(after);
        (is_same && way != way_in).then(|| way - way_in)
    }
}
