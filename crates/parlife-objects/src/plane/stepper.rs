//! Tiles and ships as one pattern.

use parlife_model::circuit::CompiledRule;
use parlife_model::{Error, Result, Settings};

use super::ships::Ships;
use super::tiles::{Kernel, Stride, Tiles};
use crate::ash::Ash;
use crate::geometry::{BYTES_A_CELL, Cell};
use crate::progress::Progress;

/// A pattern on the plane, under a rule that leaves empty space empty.
pub(crate) struct Plane {
    kernel: Kernel,
    tiles: Tiles,
    ships: Ships,
    generation: u64,
    /// That of the last pass.
    stride: Stride,
    /// The population at generation 0, and the last generation at which a pass has ended with that.
    first_population: u64,
    last_return: u64,
    max_memory: u64,
}

impl Plane {
    pub(crate) fn new(rule: &CompiledRule, settings: &Settings) -> Self {
        let kernel = Kernel {
            rule: rule.clone(),
            isa: settings.isa,
        };
        Self {
            tiles: Tiles::new(&kernel),
            ships: Ships::new(&kernel),
            kernel,
            generation: 0,
            stride: Stride::Full,
            first_population: 0,
            last_return: 0,
            max_memory: settings.max_memory,
        }
    }

    fn clear(&mut self) {
        self.tiles.clear();
        self.ships.clear();
        self.generation = 0;
        self.last_return = 0;
    }

    /// Starts afresh from some cells, each of which is given once.
    pub(crate) fn load(&mut self, cells: &[Cell]) -> Result<()> {
        self.first_population = cells.len() as u64;
        self.skip_to(0, cells)
    }

    /// Goes to any generation of the same pattern, whose cells are known.
    pub(crate) fn skip_to(&mut self, generation: u64, cells: &[Cell]) -> Result<()> {
        self.clear();
        self.generation = generation;
        for &cell in cells {
            self.tiles.flip(cell, 1);
            self.check_room(0)?;
        }
        Ok(())
    }

    /// Starts afresh from a square of 16 × 16 cells, in the middle of a tile.
    pub(crate) fn load_square(&mut self, rows: [u16; 16]) {
        self.clear();
        for (row, y) in rows.into_iter().zip(16..) {
            self.tiles.flip(Cell::new(16, y), row.into());
        }
    }

    /// The bytes that the pattern takes, with all that is made of it to survey it.
    fn memory(&self) -> u64 {
        self.tiles.memory() + self.population() * BYTES_A_CELL
    }

    /// Fails unless so many more bytes fit in the limit.
    pub(crate) fn check_room(&self, bytes: u64) -> Result<()> {
        let needed = self.memory().saturating_add(bytes);
        if needed > self.max_memory {
            return Err(Error::memory(needed.into(), self.max_memory));
        }
        Ok(())
    }

    pub(crate) fn set_max_memory(&mut self, bytes: u64) {
        self.max_memory = bytes;
    }

    /// The bytes that are left of the limit.
    pub(crate) fn spare_memory(&self) -> u64 {
        self.max_memory.saturating_sub(self.memory())
    }

    pub(crate) fn generation(&self) -> u64 {
        self.generation
    }

    pub(crate) fn population(&self) -> u64 {
        self.tiles.population + self.ships.population
    }

    /// The last generation at which as many cells were seen as [`Plane::load`] was given.
    pub(crate) fn last_return(&self) -> u64 {
        self.last_return
    }

    /// The tiles and ships that the next pass has to look at. With none, each cell in the tiles
    /// repeats after a generation or two, and all ships have escaped for good.
    pub(crate) fn activity(&self) -> usize {
        self.tiles.awake_count() + self.ships.near_count(&self.tiles)
    }

    /// The live cells, sorted.
    pub(crate) fn cells(&self) -> Vec<Cell> {
        let mut cells = Vec::with_capacity(self.population() as usize);
        self.tiles.read_all(&mut cells);
        cells.extend(self.ships.cells(self.generation).flatten());
        cells.sort_unstable();
        cells
    }

    /// Advances by one pass.
    pub(crate) fn step(&mut self, stride: Stride, progress: &mut Progress<'_, '_>) -> Result<()> {
        let Self { tiles, ships, .. } = self;
        if stride != self.stride {
            self.stride = stride;
            tiles.wake_all();
            ships.land_all(tiles, self.generation);
        }
        ships.land_if_close(tiles, self.generation);
        if stride == Stride::Full && !tiles.has_envelope() {
            while let Some(area) = tiles.possible_ships.pop() {
                ships.try_launch(area, tiles, self.generation);
            }
        }
        progress.add_work(self.activity() + 1)?;
        self.kernel.pass(&mut self.tiles, stride);
        self.generation += stride.generations();
        if self.population() == self.first_population {
            self.last_return = self.generation;
        }
        self.check_room(0)
    }

    /// Advances to a generation that is not behind it.
    pub(crate) fn advance_to(&mut self, end: u64, progress: &mut Progress<'_, '_>) -> Result<()> {
        while self.generation < end {
            self.step(Stride::within(end - self.generation), progress)?;
        }
        Ok(())
    }

    /// Replaces the cells of `ash` with the present ones, and starts to record their envelope. Ships
    /// that are far from all else stay out of it, and are returned. They never meet each other.
    pub(crate) fn start_envelope(&mut self, ash: &mut Ash) -> Result<Vec<Vec<Cell>>> {
        self.ships.land_near(&mut self.tiles, self.generation);
        ash.clear();
        self.tiles.start_envelope(ash)?;
        let ships = self.ships.cells(self.generation);
        Ok(ships.map(Iterator::collect).collect())
    }

    /// Adds to `ash` the envelope of the generations before this one.
    pub(crate) fn read_envelope(&self, ash: &mut Ash) -> Result<()> {
        self.tiles.read_envelope(ash)
    }

    pub(crate) fn end_envelope(&mut self) {
        self.tiles.end_envelope();
    }
}
