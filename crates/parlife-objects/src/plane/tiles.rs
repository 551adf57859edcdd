//! All tiles, and which are awake.

use parlife_model::Result;
use parlife_model::circuit::{Circuit, CompiledRule, StepTask};
use parlife_simd::{Isa, Word};
use rustc_hash::FxHashMap;

use super::kernel::{Changes, PASS, Registers, SIDE, Square};
use super::tile::{ABSENT, Part, Tile};
use crate::ash::{Ash, BYTES_A_SQUARE, Layer};
use crate::geometry::{Bounds, Cell};

/// How far a pass goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stride {
    /// One generation.
    Single,
    /// [`PASS`] generations.
    Full,
}

impl Stride {
    /// The longest that does not go further than so many generations.
    pub(crate) fn within(generations: u64) -> Self {
        if generations >= PASS {
            Self::Full
        } else {
            Self::Single
        }
    }

    pub(super) fn generations(self) -> u64 {
        match self {
            Self::Single => 1,
            Self::Full => PASS,
        }
    }
}

/// Cells on the plane, in tiles of 48 × 48.
///
/// A *pass* visits each tile that is awake. A cell *changes* if it differs from two generations
/// before, so still lifes and blinkers do not, and a tile that ends its visit with no change falls
/// asleep. A change spreads by at most two cells in two generations. So a visit that has seen one
/// so close to a neighbour wakes that, to be visited in the same pass, and stores it if need be.
/// It can catch up, because the new cells take the place of the old only when the pass is over.
///
/// In passes of a single generation, a cell changes if it differs from the generation before.
pub(super) struct Tiles {
    tiles: Vec<Tile>,
    /// The number of each tile, by its origin.
    numbers: FxHashMap<Cell, u32>,
    /// The lanes of the words that the tiles are laid out for.
    lanes: usize,
    /// The numbers of the tiles that are awake.
    awake: Vec<u32>,
    /// While it is being recorded, each tile's part of the envelope.
    envelope: Option<Vec<Square>>,
    pub(super) population: u64,
    /// The box around all tiles.
    pub(super) bounds: Option<Bounds>,
    /// Where the last pass saw changes that may be a ship's, since they left the population alone.
    /// Each box is made of whole bands.
    pub(super) possible_ships: Vec<Bounds>,
}

/// A rule, and the instruction set that computes it.
#[derive(Clone)]
pub(super) struct Kernel {
    pub(super) rule: CompiledRule,
    pub(super) isa: Isa,
}

impl Kernel {
    /// Advances some tiles. After passes of another stride, all must be woken first.
    pub(super) fn pass(&self, tiles: &mut Tiles, stride: Stride) {
        self.rule.run_on(self.isa, Pass { tiles, stride });
    }
}

impl Tiles {
    pub(super) fn new(kernel: &Kernel) -> Self {
        Self {
            tiles: vec![Tile::EMPTY],
            numbers: FxHashMap::default(),
            lanes: kernel.isa.lanes(),
            awake: Vec::new(),
            envelope: None,
            population: 0,
            bounds: None,
            possible_ships: Vec::new(),
        }
    }

    /// Kills all cells, and keeps the memory.
    pub(super) fn clear(&mut self) {
        self.tiles.truncate(1);
        self.numbers.clear();
        self.awake.clear();
        self.envelope = None;
        self.population = 0;
        self.bounds = None;
        self.possible_ships.clear();
    }

    pub(super) fn awake_count(&self) -> usize {
        self.awake.len()
    }

    /// The bytes that the tiles take in a survey. They then have an envelope and their part of the
    /// ash, and one cluster may be all of them again, on the catalogue's plane.
    pub(super) fn memory(&self) -> u64 {
        let bytes_a_tile = 2 * size_of::<Tile>() + size_of::<Square>() + BYTES_A_SQUARE;
        // A list may have room for twice as many as it holds.
        (2 * (self.tiles.len() - 1) * bytes_a_tile) as u64
    }

    /// Stores the tile with this origin, which must be new.
    #[inline(never)]
    fn add_tile(&mut self, origin: Cell) -> u32 {
        let number = self.tiles.len() as u32;
        self.tiles.push(Tile {
            origin,
            ..Tile::EMPTY
        });
        self.numbers.insert(origin, number);
        for (direction, way) in Cell::ZERO.neighbourhood().into_iter().enumerate() {
            if let Some(&neighbour) = self.numbers.get(&(origin + way * SIDE)) {
                self.tiles[number as usize].neighbours[direction] = neighbour;
                self.tiles[neighbour as usize].neighbours[8 - direction] = number;
            }
        }
        if let Some(envelope) = &mut self.envelope {
            envelope.push(Square::EMPTY);
        }
        let area = self.tiles[number as usize].bounds();
        self.bounds = Some(self.bounds.map_or(area, |bounds| bounds.union(area)));
        number
    }

    #[inline]
    fn wake(&mut self, number: u32) {
        let tile = &mut self.tiles[number as usize];
        if !tile.is_awake {
            tile.is_awake = true;
            self.awake.push(number);
        }
    }

    /// Wakes those of the nine tiles around one that have a bit in `directions`.
    #[inline(never)]
    fn wake_around(&mut self, number: usize, mut directions: u16) {
        while directions != 0 {
            let direction = directions.trailing_zeros() as usize;
            directions &= directions - 1;
            let tile = &self.tiles[number];
            let neighbour = match tile.neighbours[direction] {
                ABSENT => self.add_tile(tile.origin + Cell::ZERO.neighbourhood()[direction] * SIDE),
                neighbour => neighbour,
            };
            self.wake(neighbour);
        }
    }

    /// Wakes every tile that has a live cell.
    pub(super) fn wake_all(&mut self) {
        for number in 0..self.tiles.len() {
            if self.tiles[number].population > 0 {
                self.wake(number as u32);
            }
        }
    }

    /// Flips the cells from `start` on that are set in `bits`. They must lie in one tile.
    pub(super) fn flip(&mut self, start: Cell, bits: u64) {
        let origin = Tile::origin_for(start);
        let number = match self.numbers.get(&origin) {
            Some(&number) => number,
            None => self.add_tile(origin),
        };
        let tile = &mut self.tiles[number as usize];
        self.population -= u64::from(tile.population);
        tile.flip(start, bits, self.lanes);
        self.population += u64::from(tile.population);
        self.wake(number);
    }

    #[inline(always)]
    fn visit<W: Word, C: Circuit>(&mut self, number: usize, stride: Stride, circuit: C) {
        let mut squares = [&Square::EMPTY; 9];
        let mut asleep = 0;
        for (direction, &neighbour) in self.tiles[number].neighbours.iter().enumerate() {
            let tile = &self.tiles[neighbour as usize];
            squares[direction] = tile.present();
            asleep |= u16::from(!tile.is_awake) << direction;
        }
        let mut cells = Registers::<W>::gather(&squares);

        // The changes of all rounds but the last, whose halo is spoilt. A single generation is both.
        let mut changes = Changes::none();
        let mut earlier = Square::EMPTY;
        let rounds = stride.generations().div_ceil(2);
        let mut envelope = self.envelope.as_mut().map(|envelope| &mut envelope[number]);
        for round in 0..rounds {
            if round > 0 {
                changes.add(&earlier, &cells);
            }
            if let Some(envelope) = &mut envelope {
                cells.add_to(envelope);
            }
            cells.step(circuit, Some(&mut earlier));
            if stride == Stride::Full {
                if let Some(envelope) = &mut envelope {
                    cells.add_to(envelope);
                }
                cells.step(circuit, None);
            }
        }
        let mut last_changes = Changes::none();
        last_changes.add(&earlier, &cells);
        if stride == Stride::Single {
            changes.add(&earlier, &cells);
        }
        let to_wake = changes.tiles_concerned() & asleep;

        let tile = &mut self.tiles[number];
        let population = cells.store(&mut tile.squares[usize::from(!tile.is_flipped)]);
        tile.live = cells.bands();
        tile.is_changing = last_changes.any();
        let is_steady = tile.is_changing & (population == tile.population);
        tile.steady_visits = (tile.steady_visits + 1) * u32::from(is_steady);
        self.population += u64::from(population);
        self.population -= u64::from(tile.population);
        tile.population = population;

        if tile.steady_visits == 2 {
            tile.steady_visits = 0;
            cells.keep_difference(tile.present());
            self.possible_ships.extend(tile.box_of(&cells.bands()));
        }
        if to_wake != 0 {
            self.wake_around(number, to_wake);
        }
    }

    /// Puts the new cells in the place of the old, and lets the tiles sleep that have not changed.
    #[inline(always)]
    fn end_pass(&mut self) {
        let mut kept = 0;
        for index in 0..self.awake.len() {
            let number = self.awake[index];
            let tile = &mut self.tiles[number as usize];
            tile.is_flipped = !tile.is_flipped;
            tile.is_awake = tile.is_changing;
            self.awake[kept] = number;
            kept += usize::from(tile.is_changing);
        }
        self.awake.truncate(kept);
    }

    /// Gives `visit` each stored tile that reaches into `area`.
    #[inline]
    fn for_each_tile_in(&self, area: Bounds, mut visit: impl FnMut(&Tile)) {
        let (first, last) = (Tile::origin_for(area.min), Tile::origin_for(area.max));
        let mut origin = first;
        while origin.y <= last.y {
            if let Some(&number) = self.numbers.get(&origin) {
                visit(&self.tiles[number as usize]);
            }
            origin.x += SIDE;
            if origin.x > last.x {
                origin = Cell::new(first.x, origin.y + SIDE);
            }
        }
    }

    /// Whether there is no live cell in `area`, stretched to whole bands.
    #[inline]
    pub(super) fn is_clear(&self, area: Bounds) -> bool {
        let mut found = false;
        self.for_each_tile_in(area, |tile| found |= tile.has_cell_in(tile.part_in(area)));
        !found
    }

    /// The same for a margin around `area`.
    pub(super) fn is_clear_around(&self, area: Bounds, margin: i64) -> bool {
        let mut found = false;
        let grown = area.grown(margin);
        self.for_each_tile_in(grown, |tile| {
            for part in tile.part_in(grown).without(tile.part_in(area)) {
                found |= tile.has_cell_in(part);
            }
        });
        !found
    }

    /// Adds to `cells` those that are alive in `area`, stretched to whole bands.
    pub(super) fn read(&self, area: Bounds, cells: &mut Vec<Cell>) {
        self.for_each_tile_in(area, |tile| {
            tile.read(tile.part_in(area), self.lanes, cells)
        });
    }

    /// Adds all live cells to `cells`.
    pub(super) fn read_all(&self, cells: &mut Vec<Cell>) {
        for tile in &self.tiles {
            tile.read(Part::WHOLE, self.lanes, cells);
        }
    }

    /// Puts the live cells in `ash`, and starts to record their envelope.
    pub(super) fn start_envelope(&mut self, ash: &mut Ash) -> Result<()> {
        for tile in self.tiles.iter().filter(|tile| tile.population > 0) {
            ash.add_rows(Layer::Live, tile.origin, &tile.present().rows(self.lanes))?;
        }
        self.envelope = Some(vec![Square::EMPTY; self.tiles.len()]);
        self.wake_all();
        Ok(())
    }

    /// Adds the envelope so far to `ash`.
    pub(super) fn read_envelope(&self, ash: &mut Ash) -> Result<()> {
        for (tile, square) in self.tiles.iter().zip(self.envelope.iter().flatten()) {
            if !square.is_empty() {
                ash.add_rows(Layer::Envelope, tile.origin, &square.rows(self.lanes))?;
            }
        }
        Ok(())
    }

    pub(super) fn end_envelope(&mut self) {
        self.envelope = None;
    }

    pub(super) fn has_envelope(&self) -> bool {
        self.envelope.is_some()
    }
}

struct Pass<'a> {
    tiles: &'a mut Tiles,
    stride: Stride,
}

impl StepTask for Pass<'_> {
    type Output = ();

    #[inline(always)]
    fn run<W: Word, C: Circuit>(self, circuit: C) {
        let Self { tiles, stride } = self;
        tiles.possible_ships.clear();
        // The list grows as tiles are woken.
        let mut visited = 0;
        while let Some(&number) = tiles.awake.get(visited) {
            tiles.visit::<W, C>(number as usize, stride, circuit);
            visited += 1;
        }
        tiles.end_pass();
    }
}
