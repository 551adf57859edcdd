//! Ships that fly outside the tiles.
//!
//! A lone glider would keep a tile or two awake for ever. So small objects that reappear displaced
//! after a pass are *launched*: taken out of the tiles and kept as a place and a [`Class`]. The
//! block's live cells are those of the tiles and those of the ships, and no cell is both.
//!
//! Launching is a guess, and `traffic` makes it safe. Before each pass it *lands*, or puts back in
//! the tiles, every ship that would touch anything. The tiles and each of the other ships then
//! advance as if alone, and their counts add up. Far from everything, `lanes` make the check rare.

mod catalogue;
mod lanes;
mod launch;
mod read;
mod squares;
mod traffic;

use parlife_model::{Rect, Result, Span};

use self::catalogue::{Catalogue, Class, Course, MARGIN};
pub(super) use self::lanes::Lanes;
use self::squares::Squares;
use super::board::{Board, Slot};
use super::census::Sums;
use crate::kernel::{HALO, Kernel, Plot};

/// The bytes that are kept at hand for each ship. They serve in turn for checking the ships' way,
/// for reading them in order, and for listing them when the cuts between ranks are planned.
const SCRATCH_A_SHIP: usize = 96;

/// Further ships stay in the tiles, so that 32 bits can number the places of all.
const MOST_SHIPS: usize = 1 << 29;

/// A ship, and the local coordinates of the top-left corner of its bounds.
#[derive(Clone, Copy)]
struct Ship {
    x: u64,
    y: u64,
    class: Class,
}

/// How far a ship moves right and down in a pass.
type Heading = [i8; 2];

/// A ship with its course at hand.
#[derive(Clone, Copy)]
struct Flight<'a> {
    ship: Ship,
    course: &'a Course,
}

impl Flight<'_> {
    /// The local coordinates of a part of the course's plot.
    #[inline]
    fn place(self, part: Rect) -> Rect {
        Rect {
            x: self.ship.x + part.x - MARGIN,
            y: self.ship.y + part.y - MARGIN,
            ..part
        }
    }

    /// Its bounds so many generations into the pass.
    #[inline]
    fn bounds(self, generation: u64) -> Rect {
        self.place(self.course.frames[generation as usize].bounds)
    }

    #[inline]
    fn track(self) -> Rect {
        self.place(self.course.track)
    }

    fn heading(self) -> Heading {
        let end = self.bounds(HALO);
        [
            end.x.wrapping_sub(self.ship.x) as i8,
            end.y.wrapping_sub(self.ship.y) as i8,
        ]
    }

    /// Its rows that have live cells.
    fn rows(self) -> impl Iterator<Item = ShipRow> {
        let rows = (self.ship.y..)
            .zip(self.course.frames[0].figure.0)
            .filter(|&(_, row)| row != 0);
        rows.map(move |(y, row)| ShipRow {
            x: self.ship.x,
            y,
            bits: [row.into()],
        })
    }
}

/// A [`Span`] that owns its one word.
pub(super) struct ShipRow {
    x: u64,
    y: u64,
    bits: [u64; 1],
}

impl ShipRow {
    pub(super) fn span(&self) -> Span<'_> {
        Span {
            x: self.x,
            y: self.y,
            bits: &self.bits,
        }
    }
}

impl Catalogue {
    #[inline]
    fn flight(&self, ship: Ship) -> Flight<'_> {
        Flight {
            ship,
            course: self.course(ship.class),
        }
    }
}

pub(super) struct Fleet {
    kernel: Kernel,
    catalogue: Catalogue,
    ships: Vec<Ship>,
    /// How many of them, from the first on, need no check while the board's lanes are open.
    cruising: usize,
    /// Whether they were put in reading order, to be taken away.
    sorted: bool,
    squares: Squares,
}

impl Fleet {
    /// About what a ship adds to [`Fleet::bytes`].
    pub(super) const BYTES_A_SHIP: u64 = (size_of::<Ship>() + SCRATCH_A_SHIP) as u64;

    pub(super) fn new(kernel: Kernel) -> Self {
        Self {
            kernel,
            catalogue: Catalogue::default(),
            ships: Vec::new(),
            cruising: 0,
            sorted: false,
            squares: Squares::default(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.ships.is_empty()
    }

    pub(super) fn len(&self) -> usize {
        self.ships.len()
    }

    /// The memory that the ships take, or may take at any time.
    pub(super) fn bytes(&self) -> u64 {
        let scratch = if self.sorted {
            0
        } else {
            self.ships.len() * SCRATCH_A_SHIP
        };
        (self.ships.capacity() * size_of::<Ship>() + scratch + self.catalogue.bytes()) as u64
    }

    /// Frees what only a pass needs, so that the same memory can serve for reading the ships.
    pub(super) fn free_scratch(&mut self) {
        self.squares.shrink();
    }

    fn add(&mut self, ship: Ship) {
        if self.ships.len() == self.ships.capacity() {
            // Doubling would leave too much unused.
            self.ships.reserve_exact(16 + self.ships.len() / 4);
        }
        self.ships.push(ship);
    }

    fn flights(&self) -> impl Iterator<Item = Flight<'_>> {
        self.ships.iter().map(|&ship| self.catalogue.flight(ship))
    }

    /// Advances ships whose way is clear, adds them to the pass's `census`, and returns their births.
    pub(super) fn fly(&mut self, generations: u64, mut census: Option<&mut Sums>) -> u64 {
        let mut births = 0;
        for ship in &mut self.ships {
            let flight = self.catalogue.flight(*ship);
            let [_, born, _] = flight.course.counts[generations as usize - 1];
            births += u64::from(born);
            if let Some(census) = &mut census {
                census.add_counts(&flight.course.counts);
            }
            Rect {
                x: ship.x,
                y: ship.y,
                ..
            } = flight.bounds(generations);
            if generations != HALO {
                let figure = flight.course.frames[generations as usize].figure;
                ship.class = self
                    .catalogue
                    .identify(self.kernel, figure)
                    .expect("a ship stays a ship");
            }
        }
        births
    }

    /// Puts every ship back in the tiles.
    pub(super) fn land_all(&mut self, board: &mut Board) -> Result<()> {
        self.cruising = 0;
        for index in (0..self.ships.len()).rev() {
            self.land(index, board, &mut Vec::new())?;
        }
        Ok(())
    }

    /// Puts one ship back in the tiles, lists these, and returns its bounds. The last ship takes its
    /// index. If memory runs out, nothing changes.
    fn land(&mut self, index: usize, board: &mut Board, edited: &mut Vec<Slot>) -> Result<Rect> {
        let flight = self.catalogue.flight(self.ships[index]);
        let bounds = flight.bounds(0);
        board.make_room_for(bounds)?;
        for row in flight.rows() {
            let part = Rect {
                y: row.y,
                height: 1,
                ..bounds
            };
            board.write(row.span(), part)?;
        }
        edited.extend(board.slots_in(bounds));
        self.ships.swap_remove(index);
        Ok(bounds)
    }
}

impl Board {
    /// Whether the plot of a ship at `x`, `y` lies in the block. If so, the ship stays out of the
    /// rim, and no border, seam or other block has any bearing on it in this pass.
    #[inline]
    fn has_room_for_plot(&self, x: u64, y: u64) -> bool {
        let (block, beyond) = (self.tiling.block(), Plot::SIDE - MARGIN);
        x.min(y) >= HALO + MARGIN && x + beyond <= block.right() && y + beyond <= block.bottom()
    }
}
