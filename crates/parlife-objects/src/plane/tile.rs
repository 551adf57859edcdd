//! One tile, and the ways to look at its cells.

use super::kernel::{BAND, Bands, INTERIOR, ROWS, SIDE, Square};
use crate::geometry::{Bounds, Cell};

/// The number of a tile that is always empty. It stands for every neighbour that is not stored.
pub(super) const ABSENT: u32 = 0;

/// Some columns of some bands of a tile, with a bit for each.
#[derive(Clone, Copy)]
pub(super) struct Part {
    bands: u64,
    columns: u64,
}

impl Part {
    pub(super) const WHOLE: Self = Self {
        bands: u64::MAX,
        columns: u64::MAX,
    };

    /// What is outside another part, as two that may overlap.
    pub(super) fn without(self, other: Self) -> [Self; 2] {
        let bands = self.bands & !other.bands;
        let columns = self.columns & !other.columns;
        [Self { bands, ..self }, Self { columns, ..self }]
    }
}

/// 48 × 48 cells.
pub(super) struct Tile {
    /// The present cells, and room for the next.
    pub(super) squares: [Square; 2],
    /// Whether the second square is the present one.
    pub(super) is_flipped: bool,
    /// Whether the last visit ended in a change.
    pub(super) is_changing: bool,
    /// Whether it is on the list of tiles to visit.
    pub(super) is_awake: bool,
    pub(super) live: Bands,
    /// The numbers of the nine tiles around, itself included, in the order of reading.
    pub(super) neighbours: [u32; 9],
    pub(super) population: u32,
    /// For how many visits in a row the cells have changed and their number has not.
    pub(super) steady_visits: u32,
    /// The first cell of its halo.
    pub(super) origin: Cell,
}

impl Tile {
    pub(super) const EMPTY: Self = Self {
        squares: [Square::EMPTY; 2],
        is_flipped: false,
        is_changing: false,
        is_awake: false,
        live: [0; 8],
        neighbours: [ABSENT; 9],
        population: 0,
        steady_visits: 0,
        origin: Cell::ZERO,
    };

    /// The origin of the tile that holds a cell.
    pub(super) fn origin_for(cell: Cell) -> Cell {
        let corner = Cell::new(cell.x.div_euclid(SIDE), cell.y.div_euclid(SIDE)) * SIDE;
        corner - Cell::new(BAND as i64, BAND as i64)
    }

    #[inline(always)]
    pub(super) fn present(&self) -> &Square {
        &self.squares[usize::from(self.is_flipped)]
    }

    /// The box around the cells, without the halo.
    pub(super) fn bounds(&self) -> Bounds {
        let with_halo = Bounds {
            min: self.origin,
            max: self.origin + Cell::new(ROWS as i64 - 1, ROWS as i64 - 1),
        };
        with_halo.grown(-(BAND as i64))
    }

    /// Flips the cells from `start` on that are set in `bits`.
    pub(super) fn flip(&mut self, start: Cell, bits: u64, lanes: usize) {
        let place = start - self.origin;
        let (y, bits) = (place.y as usize, bits << place.x);
        let square = &mut self.squares[usize::from(self.is_flipped)];
        let row = square.row_mut(y, lanes);
        let deaths = bits & *row;
        *row ^= bits;
        self.population = self.population + bits.count_ones() - 2 * deaths.count_ones();

        let band = y / BAND;
        self.live[band] |= bits;
        if deaths != 0 {
            let rows = (band * BAND..(band + 1) * BAND).map(|y| square.row(y, lanes));
            self.live[band] = rows.fold(0, |columns, row| columns | row);
        }
    }

    /// The part of the tile that is in `area`, stretched to whole bands.
    #[inline]
    pub(super) fn part_in(&self, area: Bounds) -> Part {
        let Bounds { min, max } = area.moved(Cell::ZERO - self.origin);
        let inside =
            |position: i64| position.clamp(INTERIOR.start as i64, INTERIOR.end as i64) as usize;
        let between = |start: usize, end: usize| (1 << end) - (1 << start);
        Part {
            bands: between(inside(min.y) / BAND, inside(max.y + 1).div_ceil(BAND)),
            columns: between(inside(min.x), inside(max.x + 1)),
        }
    }

    /// Whether a part has a live cell.
    #[inline]
    pub(super) fn has_cell_in(&self, part: Part) -> bool {
        let mut columns = 0;
        for band in INTERIOR.start / BAND..INTERIOR.end / BAND {
            columns |= self.live[band] & (part.bands >> band & 1).wrapping_neg();
        }
        columns & part.columns != 0
    }

    /// The box around some bands, if they have a bit.
    #[inline(never)]
    pub(super) fn box_of(&self, bands: &Bands) -> Option<Bounds> {
        let columns = bands.iter().fold(0, |any, band| any | band);
        let top = bands.iter().position(|&band| band != 0)? * BAND;
        let bottom = bands.iter().rposition(|&band| band != 0)? * BAND + BAND - 1;
        let bounds = Bounds {
            min: Cell::new(columns.trailing_zeros().into(), top as i64),
            max: Cell::new(columns.ilog2().into(), bottom as i64),
        };
        Some(bounds.moved(self.origin))
    }

    /// Adds the live cells in a part to `cells`, in order.
    pub(super) fn read(&self, part: Part, lanes: usize, cells: &mut Vec<Cell>) {
        let has_cells =
            |&band: &usize| part.bands >> band & 1 == 1 && self.live[band] & part.columns != 0;
        for band in (0..self.live.len()).filter(has_cells) {
            for y in band * BAND..(band + 1) * BAND {
                let row = self.present().row(y, lanes) & part.columns;
                let start = self.origin + Cell::new(0, y as i64);
                cells.extend(start.cells_in_row(row));
            }
        }
    }
}
