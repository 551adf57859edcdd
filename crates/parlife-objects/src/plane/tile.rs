//! One tile, and the ways to look at its cells.

use super::kernel::{BAND, Bands, INTERIOR, ROWS, SIDE, Square, columns};
use crate::geometry::{Bounds, Cell};

/// The number of a tile that is always empty. It stands for every neighbour that is not stored.
pub(super) const ABSENT: u32 = 0;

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
    pub(super) fn bands_in(&self, area: Bounds) -> Bands {
        let Bounds { min, max } = area.moved(Cell::ZERO - self.origin);
        let inside = |position: i64| position.clamp(INTERIOR.start as i64, INTERIOR.end as i64) as usize;
        let wanted = columns(inside(min.x)..inside(max.x + 1));
        let bands = inside(min.y) / BAND..inside(max.y + 1).div_ceil(BAND);
        std::array::from_fn(|band| wanted * u64::from(bands.contains(&band)))
    }

    /// The box around some bands, which must have a bit.
    #[inline(never)]
    pub(super) fn box_of(&self, bands: &Bands) -> Bounds {
        let columns = bands.iter().fold(0, |any, band| any | band);
        let top = bands.iter().position(|&band| band != 0).unwrap_or(0) * BAND;
        let bottom = bands.iter().rposition(|&band| band != 0).unwrap_or(0) * BAND + BAND - 1;
        let bounds = Bounds {
            min: Cell::new(columns.trailing_zeros().into(), top as i64),
            max: Cell::new(columns.ilog2().into(), bottom as i64),
        };
        bounds.moved(self.origin)
    }

    /// Adds the live cells in some bands to `cells`, in order.
    pub(super) fn read(&self, wanted: &Bands, lanes: usize, cells: &mut Vec<Cell>) {
        for band in (0..wanted.len()).filter(|&band| self.live[band] & wanted[band] != 0) {
            for y in band * BAND..(band + 1) * BAND {
                let row = self.present().row(y, lanes) & wanted[band];
                let start = self.origin + Cell::new(0, y as i64);
                cells.extend(start.cells_in_row(row));
            }
        }
    }
}
