//! Grouping cells into clusters that do not touch.

use parlife_model::{Edges, Error, Grid, Result, Span, low_bits};
use rustc_hash::FxHashMap;

use crate::geometry::{Bounds, Cell};
use crate::patch::Patch;

/// Two cells that are further apart than this have no neighbour in common.
pub(crate) const REACH: i64 = 2;

const SIDE: i64 = 64;

/// Spans come row by row, so this many squares side by side are found without hashing.
const GUESSES: usize = 1024;

/// The room in a flood fill's lists, which is enough for most clusters.
const LIST_LENGTH: usize = 64;

/// Bit `x` of word `y` is a cell.
type Square = [u64; SIDE as usize];

/// What each place takes, with its live, envelope and unclaimed cells.
pub(crate) const BYTES_A_SQUARE: usize = 3 * size_of::<Square>();

/// The two sets of cells in [`Ash`].
#[derive(Clone, Copy)]
pub(crate) enum Layer {
    Live,
    Envelope,
}

/// The live cells of one generation, and their *envelope*: every cell that is alive then, or at some
/// time during the generations that follow.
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
    /// For each column of squares, modulo [`GUESSES`], the number of the one that was last found.
    guesses: Vec<usize>,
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
            guesses: vec![0; GUESSES],
        }
    }

    /// Adds cells of the first generation, or else of a later one.
    pub fn add_span(&mut self, span: Span<'_>, is_first_generation: bool) -> Result<()> {
        if is_first_generation {
            self.add_span_to(Layer::Live, span)?;
        }
        self.add_span_to(Layer::Envelope, span)
    }

    fn add_span_to(&mut self, layer: Layer, span: Span<'_>) -> Result<()> {
        let start = Cell::new(span.x as i64, span.y as i64);
        let mut corner = corner_of(start);
        let Cell { x, y } = start - corner;
        let mut carried = 0;
        for &bits in span.bits {
            self.add_to_square(layer, corner, y, &[bits << x | carried], |row| row)?;
            carried = bits >> 1 >> (63 - x);
            corner.x += SIDE;
        }
        self.add_to_square(layer, corner, y, &[carried], |row| row)
    }

    pub(crate) fn clear(&mut self) {
        self.numbers.clear();
        self.corners.clear();
        self.live.clear();
        self.envelope.clear();
    }

    /// Adds rows of 64 cells, of which the first begins at `start`.
    #[inline(always)]
    pub(crate) fn add_rows(
        &mut self,
        layer: Layer,
        mut start: Cell,
        mut rows: &[u64],
    ) -> Result<()> {
        while !rows.is_empty() {
            let corner = corner_of(start);
            let Cell { x, y } = start - corner;
            let (here, below) = rows.split_at(rows.len().min((SIDE - y) as usize));
            self.add_to_square(layer, corner, y, here, |row| row << x)?;
            let next_corner = corner + Cell::new(SIDE, 0);
            self.add_to_square(layer, next_corner, y, here, |row| row >> 1 >> (63 - x))?;
            start.y += here.len() as i64;
            rows = below;
        }
        Ok(())
    }

    /// Adds a `part` of each row to one square, from its row `y` down.
    #[inline(always)]
    fn add_to_square(
        &mut self,
        layer: Layer,
        corner: Cell,
        y: i64,
        rows: &[u64],
        part: impl Fn(u64) -> u64,
    ) -> Result<()> {
        if part(rows.iter().fold(0, |any, row| any | row)) == 0 {
            return Ok(());
        }
        let number = match self.find(corner) {
            Some(number) => number,
            None => self.add_square(corner)?,
        };
        let square = match layer {
            Layer::Live => &mut self.live[number],
            Layer::Envelope => &mut self.envelope[number],
        };
        for (target, &row) in square[y as usize..].iter_mut().zip(rows) {
            *target |= part(row);
        }
        Ok(())
    }

    #[inline]
    fn find(&mut self, corner: Cell) -> Option<usize> {
        let guess = &mut self.guesses[(corner.x / SIDE) as usize % GUESSES];
        if self.corners.get(*guess) != Some(&corner) {
            *guess = *self.numbers.get(&corner)?;
        }
        Some(*guess)
    }

    #[inline(never)]
    fn add_square(&mut self, corner: Cell) -> Result<usize> {
        let number = self.corners.len();
        if self.spare_memory() < BYTES_A_SQUARE as u64 {
            return Err(Error::past_limit(self.max_memory));
        }
        self.numbers.insert(corner, number);
        self.corners.push(corner);
        self.live.push([0; SIDE as usize]);
        self.envelope.push([0; SIDE as usize]);
        Ok(number)
    }

    /// The bytes that are left of the limit.
    pub(crate) fn spare_memory(&self) -> u64 {
        let used = self.corners.len() * BYTES_A_SQUARE;
        self.max_memory.saturating_sub(used as u64)
    }

    /// The clusters, one after another.
    pub(crate) fn clusters(&mut self) -> Clusters<'_> {
        self.unclaimed.clone_from(&self.envelope);
        Clusters {
            ash: self,
            next_row: 0,
            pending: Vec::with_capacity(LIST_LENGTH),
            cells: Vec::with_capacity(LIST_LENGTH),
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

/// The live cells of a cluster.
pub(crate) enum Cluster<'a> {
    /// Those of a patch whose first cell is at `corner`.
    Small { corner: Cell, patch: Patch },
    /// In any order.
    Large(&'a mut [Cell]),
}

impl Cluster<'_> {
    /// A box around the cells, of which there must be one.
    #[inline]
    pub(crate) fn bounds(&self) -> Bounds {
        match *self {
            Self::Small { corner, .. } => Bounds {
                min: corner,
                max: corner + Cell::new(Patch::WIDTH - 1, Patch::HEIGHT - 1),
            },
            Self::Large(ref cells) => Bounds::around(cells),
        }
    }

    #[inline]
    pub(crate) fn population(&self) -> u64 {
        match self {
            Self::Small { patch, .. } => patch.population(),
            Self::Large(cells) => cells.len() as u64,
        }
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
    #[inline]
    pub(crate) fn next(&mut self) -> Result<Option<Cluster<'_>>> {
        let rows = &self.ash.unclaimed.as_flattened()[self.next_row..];
        let Some(skipped) = rows.iter().position(|&row| row != 0) else {
            return Ok(None);
        };
        let column = rows[skipped].trailing_zeros();
        self.next_row += skipped;
        let square = self.next_row / SIDE as usize;
        let first = Cell::new(column.into(), self.next_row as i64 % SIDE);
        if let Some((corner, patch)) = self.claim_patch(square, first) {
            return Ok(Some(Cluster::Small { corner, patch }));
        }
        let cells = self.claim_any(self.ash.corners[square] + first)?;
        Ok(Some(Cluster::Large(cells)))
    }

    /// Claims the cluster of a square's first unclaimed cell at one go, if it fits in a patch and
    /// has nothing to do with other squares. Most do.
    #[inline]
    fn claim_patch(&mut self, square: usize, first: Cell) -> Option<(Cell, Patch)> {
        let place = Cell::new(
            (first.x - Patch::WIDTH / 2).clamp(0, SIDE - Patch::WIDTH),
            first.y.min(SIDE - Patch::HEIGHT),
        );
        let corner = self.ash.corners[square] + place;
        let (width, height) = self.ash.wrap;
        let crosses_seam = width.is_some_and(|width| corner.x + Patch::WIDTH > width)
            || height.is_some_and(|height| corner.y + Patch::HEIGHT > height);
        if first.y < REACH || crosses_seam {
            return None;
        }
        let unclaimed = &mut self.ash.unclaimed[square];
        let cluster = Patch::cut(unclaimed, place).cluster_at(first - place)?;
        cluster.erase(unclaimed, place);
        Some((
            corner,
            Patch::cut(&self.ash.live[square], place).within(cluster),
        ))
    }

    /// Claims the cluster of an unclaimed cell, one cell after another.
    #[inline(never)]
    fn claim_any(&mut self, first: Cell) -> Result<&mut [Cell]> {
        // A list may have room for twice the cells that it holds.
        let most_cells = self.ash.spare_memory() / (2 * size_of::<Cell>() as u64);
        self.cells.clear();
        self.claim(first, 1);
        while let Some(cell) = self.pending.pop() {
            if (self.cells.len() + self.pending.len()) as u64 > most_cells {
                return Err(Error::past_limit(self.ash.max_memory));
            }
            for dy in -REACH..=REACH {
                self.claim(cell + Cell::new(-REACH, dy), 2 * REACH + 1);
            }
        }
        self.pending.shrink_to(LIST_LENGTH);
        Ok(&mut self.cells)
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
                let found = (*unclaimed >> place.x) & low_bits(piece as u64);
                if found != 0 {
                    *unclaimed ^= found << place.x;
                    let live = self.ash.live[square][place.y as usize] >> place.x;
                    self.pending.extend(start.cells_in_row(found));
                    self.cells.extend(start.cells_in_row(found & live));
                }
            }
            start.x += piece;
            length -= piece;
        }
    }
}
