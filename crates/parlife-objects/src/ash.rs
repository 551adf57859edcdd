//! Grouping cells into clusters that do not touch.

use parlife_model::{Edges, Error, Grid, Result, Span, low_bits};
use rustc_hash::FxHashMap;

use crate::geometry::Cell;

/// Two cells that are further apart than this have no neighbour in common.
pub(crate) const REACH: i64 = 2;

const SIDE: i64 = 64;

/// Bit `x` of word `y` is a cell.
type Square = [u64; SIDE as usize];

/// The live cells of one generation, and their *envelope*: every cell that is alive at some time
/// during the generations that follow.
///
/// A *cluster* is a part of the envelope that is more than two cells from all the rest. No cell
/// sees two clusters, so during those generations each evolves just as it would alone. The envelope
/// is what keeps an oscillator whole that falls into pieces in some of its phases.
///
/// Both are held as squares of 64 × 64 cells, wherever there are any.
pub struct Ash {
    /// The width and the height, where the grid wraps around.
    wrap: (Option<i64>, Option<i64>),
    max_memory: u64,
    /// The number of each square, by its corner.
    numbers: FxHashMap<Cell, usize>,
    corners: Vec<Cell>,
    live: Vec<Square>,
    envelope: Vec<Square>,
    /// The part of the envelope that is in no cluster yet.
    unclaimed: Vec<Square>,
    /// The square that was last looked for, and its number.
    latest: Option<(Cell, Option<usize>)>,
}

impl Ash {
    /// No cell on `grid`. Adding more than fit in `max_memory` bytes is an error.
    pub fn new(grid: Grid, max_memory: u64) -> Self {
        let wraps = grid.edges() == Some(Edges::Wrap);
        let length = |size: Option<u64>| size.filter(|_| wraps).map(|size| size as i64);
        Self {
            wrap: (length(grid.x.size()), length(grid.y.size())),
            max_memory,
            numbers: FxHashMap::default(),
            corners: Vec::new(),
            live: Vec::new(),
            envelope: Vec::new(),
            unclaimed: Vec::new(),
            latest: None,
        }
    }

    /// Adds cells of the first generation, or else of a later one.
    pub fn add_span(&mut self, span: Span<'_>, is_first_generation: bool) -> Result<()> {
        for (&bits, x) in span.bits.iter().zip((span.x as i64..).step_by(64)) {
            let live = if is_first_generation { bits } else { 0 };
            self.add_row(Cell::new(x, span.y as i64), live, bits)?;
        }
        Ok(())
    }

    pub(crate) fn clear(&mut self) {
        self.numbers.clear();
        self.corners.clear();
        self.live.clear();
        self.envelope.clear();
        self.latest = None;
    }

    /// Adds up to 64 cells from `start` on. The envelope must include those that are alive.
    #[inline]
    pub(crate) fn add_row(&mut self, start: Cell, live: u64, envelope: u64) -> Result<()> {
        let corner = corner_of(start);
        let place = start - corner;
        let spread = |bits: u64| u128::from(bits) << place.x;
        for half in 0..2 {
            let part = |bits: u64| (spread(bits) >> (SIDE * half)) as u64;
            if part(envelope) != 0 {
                let square = self.find_or_add(corner + Cell::new(SIDE * half, 0))?;
                self.live[square][place.y as usize] |= part(live);
                self.envelope[square][place.y as usize] |= part(envelope);
            }
        }
        Ok(())
    }

    #[inline]
    fn find(&mut self, corner: Cell) -> Option<usize> {
        match self.latest {
            Some((latest, number)) if latest == corner => number,
            _ => {
                let number = self.numbers.get(&corner).copied();
                self.latest = Some((corner, number));
                number
            }
        }
    }

    #[inline]
    fn find_or_add(&mut self, corner: Cell) -> Result<usize> {
        match self.find(corner) {
            Some(number) => Ok(number),
            None => self.add_square(corner),
        }
    }

    fn add_square(&mut self, corner: Cell) -> Result<usize> {
        let number = self.corners.len();
        if (3 * size_of::<Square>() * number) as u64 > self.max_memory {
            return Err(Error::past_limit(self.max_memory));
        }
        self.numbers.insert(corner, number);
        self.corners.push(corner);
        self.live.push([0; SIDE as usize]);
        self.envelope.push([0; SIDE as usize]);
        self.latest = None;
        Ok(number)
    }

    /// The clusters, one after another.
    pub(crate) fn clusters(&mut self) -> Clusters<'_> {
        self.unclaimed.clone_from(&self.envelope);
        Clusters {
            ash: self,
            next_row: 0,
            pending: Vec::with_capacity(32),
            cells: Vec::with_capacity(32),
        }
    }
}

fn corner_of(cell: Cell) -> Cell {
    Cell::new(cell.x & -SIDE, cell.y & -SIDE)
}

/// A position on an axis that may wrap around.
#[inline]
fn wrapped(position: i64, length: Option<i64>) -> i64 {
    match length {
        Some(length) if !(0..length).contains(&position) => position.rem_euclid(length),
        _ => position,
    }
}

/// A flood fill of the envelope. Its coordinates run on across a seam, so a cluster comes out whole.
pub(crate) struct Clusters<'a> {
    ash: &'a mut Ash,
    /// The rows of all squares before this one are claimed.
    next_row: usize,
    /// Cells of the cluster whose surroundings are still to be claimed.
    pending: Vec<Cell>,
    /// The cluster's live cells so far.
    cells: Vec<Cell>,
}

impl Clusters<'_> {
    /// The live cells of another cluster, in any order.
    pub(crate) fn next(&mut self) -> Option<&mut [Cell]> {
        let rows = &self.ash.unclaimed.as_flattened()[self.next_row..];
        let skipped = rows.iter().position(|&row| row != 0)?;
        let column = rows[skipped].trailing_zeros();
        self.next_row += skipped;
        let corner = self.ash.corners[self.next_row / SIDE as usize];

        self.cells.clear();
        let first = corner + Cell::new(column.into(), self.next_row as i64 % SIDE);
        self.claim(first, 1);
        while let Some(cell) = self.pending.pop() {
            for dy in -REACH..=REACH {
                self.claim(cell + Cell::new(-REACH, dy), 2 * REACH + 1);
            }
        }
        Some(&mut self.cells)
    }

    /// Adds to the cluster what is unclaimed among `length` cells of a row.
    #[inline(always)]
    fn claim(&mut self, mut start: Cell, mut length: i64) {
        let (width, height) = self.ash.wrap;
        while length > 0 {
            let on_grid = Cell::new(wrapped(start.x, width), wrapped(start.y, height));
            let corner = corner_of(on_grid);
            let place = on_grid - corner;
            let to_seam = width.map_or(length, |width| width - on_grid.x);
            let piece = length.min(SIDE - place.x).min(to_seam);

            if let Some(square) = self.ash.find(corner) {
                let unclaimed = &mut self.ash.unclaimed[square][place.y as usize];
                let mut found = (*unclaimed >> place.x) & low_bits(piece as u64);
                *unclaimed ^= found << place.x;
                while found != 0 {
                    let offset = i64::from(found.trailing_zeros());
                    found &= found - 1;
                    let cell = start + Cell::new(offset, 0);
                    self.pending.push(cell);
                    if self.ash.live[square][place.y as usize] >> (place.x + offset) & 1 == 1 {
                        self.cells.push(cell);
                    }
                }
            }
            start.x += piece;
            length -= piece;
        }
    }
}
