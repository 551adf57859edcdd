//! All tiles, and which are awake.

use std::mem;

use parlife_model::circuit::{Circuit, CompiledRule, StepTask};
use parlife_model::{Result, low_bits};
use parlife_simd::{Isa, Word};
use rustc_hash::FxHashMap;

use super::kernel::{BAND, Bands, INTERIOR, PASS, Registers, SIDE, Square};
use crate::ash::Ash;
use crate::geometry::{Bounds, Cell};

/// The number of a tile that is always empty. It stands for every neighbour that is not stored.
const ABSENT: u32 = 0;

/// The columns of a tile that are the halo of the tile to its left, and to its right.
const WEST_BORDER: u64 = 0xFF << BAND;
const EAST_BORDER: u64 = 0xFF << SIDE;

/// The way from a tile's own first cell to that of its halo.
const TO_HALO: Cell = Cell::new(-(BAND as i64), -(BAND as i64));

struct Tile {
    /// The cells of this pass, and of the one before.
    squares: [Square; 2],
    live: Bands,
    /// The numbers of the nine tiles around, itself included, in the order of reading.
    neighbours: [u32; 9],
    /// A bit for each of those that is [`ABSENT`].
    absent: u16,
    population: u32,
    /// For how many visits in a row the cells have changed and their number has not.
    steady_visits: u32,
    /// Its first cell that is not halo.
    corner: Cell,
}

impl Tile {
    const EMPTY: Self = Self {
        squares: [Square::EMPTY; 2],
        live: [0; 8],
        neighbours: [ABSENT; 9],
        absent: 0o777,
        population: 0,
        steady_visits: 0,
        corner: Cell::ZERO,
    };
}

/// Cells on the plane, in tiles of 48 × 48.
///
/// A *pass* visits each tile that is awake, and advances it by up to eight generations. A tile stays
/// awake if that changed it, and wakes each neighbour whose halo has changed, which is stored first
/// if need be. All others would only repeat their last visit, so still lifes and oscillators whose
/// period divides the pass cost nothing.
///
/// Each tile has two squares, and a pass reads one and writes the other. The two are equal in a tile
/// that sleeps, so all tiles can share the number of the present one.
pub(super) struct Tiles {
    rule: CompiledRule,
    isa: Isa,
    lanes: usize,
    tiles: Vec<Tile>,
    /// The number of each tile, by its corner.
    numbers: FxHashMap<Cell, u32>,
    /// Which of each tile's squares is the present one.
    present: usize,
    awake: Queue,
    /// The tiles of the pass that is under way.
    visited: Vec<u32>,
    /// While it is being recorded, each tile's part of the envelope.
    envelope: Option<Vec<Square>>,
    pub(super) population: u64,
    /// The box around all tiles.
    pub(super) bounds: Option<Bounds>,
    /// Where the last pass saw changes that may be a ship's, since they left the population alone.
    /// Each box is made of whole bands.
    pub(super) possible_ships: Vec<Bounds>,
}

/// A set of tiles that can be added to without a branch.
struct Queue {
    /// One longer than there are tiles to add.
    slots: Vec<u32>,
    length: usize,
    /// By tile. [`ABSENT`] counts as queued, so that it never is.
    is_queued: Vec<bool>,
}

impl Queue {
    #[inline(always)]
    fn add_if(&mut self, tile: u32, is_wanted: bool) {
        let is_queued = &mut self.is_queued[tile as usize];
        self.slots[self.length] = tile;
        self.length += usize::from(is_wanted & !*is_queued);
        *is_queued |= is_wanted;
    }

    /// Moves all tiles to `list`.
    fn drain_into(&mut self, list: &mut Vec<u32>) {
        list.clear();
        for &tile in &self.slots[..self.length] {
            self.is_queued[tile as usize] = false;
            list.push(tile);
        }
        self.length = 0;
    }
}

impl Tiles {
    pub(super) fn new(rule: CompiledRule, isa: Isa) -> Self {
        Self {
            rule,
            isa,
            lanes: isa.lanes(),
            tiles: vec![Tile::EMPTY],
            numbers: FxHashMap::default(),
            present: 0,
            awake: Queue {
                slots: vec![ABSENT],
                length: 0,
                is_queued: vec![true],
            },
            visited: Vec::new(),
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
        self.awake.slots.truncate(1);
        self.awake.is_queued.truncate(1);
        self.awake.length = 0;
        self.envelope = None;
        self.population = 0;
        self.bounds = None;
        self.possible_ships.clear();
    }

    pub(super) fn awake_count(&self) -> usize {
        self.awake.length
    }

    /// The bytes that the tiles take, with an envelope.
    pub(super) fn memory(&self) -> u64 {
        ((self.tiles.len() - 1) * (size_of::<Tile>() + size_of::<Square>())) as u64
    }

    /// Stores the tile with this corner, which must be new.
    #[inline(never)]
    fn add_tile(&mut self, corner: Cell) -> u32 {
        let number = self.tiles.len() as u32;
        self.tiles.push(Tile::EMPTY);
        self.tiles[number as usize].corner = corner;
        self.numbers.insert(corner, number);
        for (direction, way) in Cell::ZERO.neighbourhood().into_iter().enumerate() {
            if let Some(&neighbour) = self.numbers.get(&(corner + way * SIDE)) {
                self.link(number, direction, neighbour);
                self.link(neighbour, 8 - direction, number);
            }
        }
        self.awake.slots.push(ABSENT);
        self.awake.is_queued.push(false);
        if let Some(envelope) = &mut self.envelope {
            envelope.push(Square::EMPTY);
        }
        let area = Bounds {
            min: corner,
            max: corner + Cell::new(SIDE - 1, SIDE - 1),
        };
        self.bounds = Some(self.bounds.map_or(area, |bounds| bounds.union(area)));
        number
    }

    fn link(&mut self, tile: u32, direction: usize, neighbour: u32) {
        let tile = &mut self.tiles[tile as usize];
        tile.neighbours[direction] = neighbour;
        tile.absent &= !(1 << direction);
    }

    /// Wakes the tiles that can see these changes to a tile.
    #[inline(always)]
    fn wake_around(&mut self, tile: usize, changed: &Bands) {
        let mut affected = 0u16;
        for (row, columns) in [changed[1], any_band(changed), changed[6]]
            .into_iter()
            .enumerate()
        {
            let west = u16::from(columns & WEST_BORDER != 0);
            let east = u16::from(columns & EAST_BORDER != 0);
            affected |= (west | u16::from(columns != 0) << 1 | east << 2) << (3 * row);
        }
        while affected & self.tiles[tile].absent != 0 {
            let Tile { corner, absent, .. } = self.tiles[tile];
            let way = Cell::ZERO.neighbourhood()[(affected & absent).trailing_zeros() as usize];
            self.add_tile(corner + way * SIDE);
        }
        for (direction, &neighbour) in self.tiles[tile].neighbours.iter().enumerate() {
            self.awake.add_if(neighbour, affected >> direction & 1 == 1);
        }
    }

    pub(super) fn wake_all(&mut self) {
        for tile in 1..self.tiles.len() as u32 {
            self.awake.add_if(tile, true);
        }
    }

    /// Flips the cells from `start` on that are set in `bits`. They must lie in one tile.
    pub(super) fn flip(&mut self, start: Cell, bits: u64) {
        let corner = corner_of(start);
        let number = match self.numbers.get(&corner) {
            Some(&number) => number,
            None => self.add_tile(corner),
        };
        let place = start - (corner + TO_HALO);
        let (y, bits) = (place.y as usize, bits << place.x);
        let tile = &mut self.tiles[number as usize];
        let square = &mut tile.squares[self.present];
        let row = square.row_mut(y, self.lanes);
        let (births, deaths) = ((bits & !*row).count_ones(), (bits & *row).count_ones());
        *row ^= bits;
        tile.population = tile.population + births - deaths;
        self.population = self.population + u64::from(births) - u64::from(deaths);

        let band = y / BAND;
        let rows = (band * BAND..(band + 1) * BAND).map(|y| square.row(y, self.lanes));
        tile.live[band] = rows.fold(0, |columns, row| columns | row);
        let mut changed = Bands::default();
        changed[band] = bits;
        self.wake_around(number as usize, &changed);
    }

    /// Advances by up to [`PASS`] generations. After passes of another length, all tiles must be woken.
    pub(super) fn pass(&mut self, generations: u64) {
        debug_assert!(generations <= PASS);
        self.possible_ships.clear();
        let mut visited = mem::take(&mut self.visited);
        self.awake.drain_into(&mut visited);
        let (rule, isa) = (self.rule.clone(), self.isa);
        let pass = Pass {
            tiles: self,
            numbers: &visited,
            generations,
        };
        rule.run_on(isa, pass);
        self.visited = visited;
        self.present ^= 1;
    }

    #[inline(always)]
    fn visit<W: Word, C: Circuit>(&mut self, number: usize, generations: u64, circuit: C) {
        let present = self.present & 1;
        let mut squares = [&Square::EMPTY; 9];
        for (square, &neighbour) in squares.iter_mut().zip(&self.tiles[number].neighbours) {
            *square = &self.tiles[neighbour as usize].squares[present];
        }
        let mut registers = Registers::<W>::gather(&squares);
        let mut envelope = self.envelope.as_mut().map(|envelope| &mut envelope[number]);
        for _ in 0..generations {
            if let Some(envelope) = &mut envelope {
                registers.add_to(envelope);
            }
            registers.step(circuit);
        }

        let tile = &mut self.tiles[number];
        let [before, after] = tile
            .squares
            .get_disjoint_mut([present, present ^ 1])
            .expect("two");
        let summary = registers.store(before, after);
        let is_steady = (summary.population == tile.population) & (any_band(&summary.changed) != 0);
        tile.steady_visits = (tile.steady_visits + 1) * u32::from(is_steady);
        self.population += u64::from(summary.population);
        self.population -= u64::from(tile.population);
        tile.population = summary.population;
        tile.live = summary.live;
        if tile.steady_visits == 2 {
            tile.steady_visits = 0;
            self.possible_ships
                .push(box_of(tile.corner, &summary.changed));
        }
        self.wake_around(number, &summary.changed);
    }

    /// The stored tiles that reach into `area`.
    fn tiles_in(&self, area: Bounds) -> impl Iterator<Item = &Tile> {
        let first = corner_of(area.min);
        let steps = |first: i64, last: i64| (first..last + 1).step_by(SIDE as usize);
        let row = move |y| steps(first.x, area.max.x).map(move |x| Cell::new(x, y));
        let corners = steps(first.y, area.max.y).flat_map(row);
        corners.filter_map(|corner| Some(&self.tiles[*self.numbers.get(&corner)? as usize]))
    }

    /// Whether there is no live cell in `area` that is not in `except`. Both count as if they were
    /// stretched to whole bands.
    pub(super) fn is_clear(&self, area: Bounds, except: Option<Bounds>) -> bool {
        self.tiles_in(area).all(|tile| {
            if tile.population == 0 {
                return true;
            }
            let inside = bands_of(tile.corner, area);
            let excepted = except.map_or([0; 8], |except| bands_of(tile.corner, except));
            (0..8).fold(0, |any, band| {
                any | tile.live[band] & inside[band] & !excepted[band]
            }) == 0
        })
    }

    /// Adds to `cells` those that are alive in `area`, stretched to whole bands, or else anywhere.
    pub(super) fn read(&self, area: Option<Bounds>, cells: &mut Vec<Cell>) {
        let mut read_tile = |tile: &Tile, wanted: Bands| {
            for y in rows_in(&std::array::from_fn(|band| tile.live[band] & wanted[band])) {
                let mut row = tile.squares[self.present].row(y, self.lanes) & wanted[y / BAND];
                while row != 0 {
                    let place = Cell::new(row.trailing_zeros().into(), y as i64);
                    cells.push(tile.corner + TO_HALO + place);
                    row &= row - 1;
                }
            }
        };
        match area {
            Some(area) => {
                for tile in self.tiles_in(area) {
                    read_tile(tile, bands_of(tile.corner, area));
                }
            }
            None => {
                for tile in &self.tiles {
                    read_tile(tile, tile.live);
                }
            }
        }
    }

    /// Puts the live cells in `ash`, and starts to record their envelope.
    pub(super) fn start_envelope(&mut self, ash: &mut Ash) -> Result<()> {
        for tile in &self.tiles {
            for y in rows_in(&tile.live) {
                let row = tile.squares[self.present].row(y, self.lanes);
                ash.add_row(tile.corner + TO_HALO + Cell::new(0, y as i64), row, row)?;
            }
        }
        self.envelope = Some(vec![Square::EMPTY; self.tiles.len()]);
        self.wake_all();
        Ok(())
    }

    /// Adds the envelope so far to `ash`.
    pub(super) fn read_envelope(&self, ash: &mut Ash) -> Result<()> {
        for (tile, square) in self.tiles.iter().zip(self.envelope.iter().flatten()) {
            for y in BAND..BAND + SIDE as usize {
                let row = square.row(y, self.lanes);
                if row != 0 {
                    ash.add_row(tile.corner + TO_HALO + Cell::new(0, y as i64), 0, row)?;
                }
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
    numbers: &'a [u32],
    generations: u64,
}

impl StepTask for Pass<'_> {
    type Output = ();

    #[inline(always)]
    fn run<W: Word, C: Circuit>(self, circuit: C) {
        for &number in self.numbers {
            self.tiles
                .visit::<W, C>(number as usize, self.generations, circuit);
        }
    }
}

/// The corner of the tile that holds a cell.
fn corner_of(cell: Cell) -> Cell {
    Cell::new(cell.x.div_euclid(SIDE), cell.y.div_euclid(SIDE)) * SIDE
}

#[inline(always)]
fn any_band(bands: &Bands) -> u64 {
    bands[1..7].iter().fold(0, |any, band| any | band)
}

/// The rows of the bands that have a bit.
fn rows_in(bands: &Bands) -> impl Iterator<Item = usize> {
    let occupied = (0..bands.len()).filter(|&band| bands[band] != 0);
    occupied.flat_map(|band| band * BAND..(band + 1) * BAND)
}

/// The part of the tile with this corner that is in `area`.
fn bands_of(corner: Cell, area: Bounds) -> Bands {
    let Bounds { min, max } = area.moved(Cell::ZERO - (corner + TO_HALO));
    let before = |x: i64| low_bits(x.max(0) as u64);
    let columns = before(max.x + 1) & !before(min.x) & INTERIOR;
    std::array::from_fn(|band| {
        let top = (band * BAND) as i64;
        let is_inside = (top <= max.y) & (top + BAND as i64 > min.y);
        if is_inside { columns } else { 0 }
    })
}

/// The box around some bits of the tile with this corner. There must be one.
#[inline(never)]
fn box_of(corner: Cell, bands: &Bands) -> Bounds {
    let columns = any_band(bands);
    let mut rows = rows_in(bands);
    let top = rows.next().unwrap_or(0);
    let bottom = rows.last().unwrap_or(0);
    let bounds = Bounds {
        min: Cell::new(columns.trailing_zeros().into(), top as i64),
        max: Cell::new(columns.ilog2().into(), bottom as i64),
    };
    bounds.moved(corner + TO_HALO)
}
