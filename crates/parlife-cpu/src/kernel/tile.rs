//! What a visit works on.

use super::border::Border;
use super::cells::Cells;
use super::direction::Direction;
use super::sample::TileSamples;
use super::shape::{Region, Shape, Size};

/// What a visit changes.
#[derive(Default)]
pub(crate) struct Tile {
    pub(crate) cells: Cells,
    /// Where the visit publishes the border, while the neighbours may still read the last one.
    pub(crate) next_border: Border,
    /// From the last visit that took any.
    pub(crate) samples: Option<Box<TileSamples>>,
}

impl Tile {
    /// All dead.
    pub(crate) fn new(shape: Shape) -> Self {
        Self {
            cells: Cells::new(shape),
            next_border: Border::new(shape),
            samples: None,
        }
    }
}

/// What a visit only reads. It is all as of the last pass.
pub(crate) struct Surroundings<'a> {
    pub(crate) size: Size,
    /// The tile's own border.
    pub(crate) border: &'a Border,
    /// By direction. A missing tile is empty.
    pub(crate) neighbours: [Option<Neighbour<'a>>; 8],
    /// The part of the tile and its halo that is in the grid, if a dead edge cuts any off.
    pub(crate) in_grid: Option<&'a Region>,
}

impl<'a> Surroundings<'a> {
    #[inline(always)]
    pub(super) fn neighbour(&self, direction: Direction) -> Option<Neighbour<'a>> {
        self.neighbours[direction as usize]
    }
}

/// What a visit sees of a neighbouring tile.
#[derive(Clone, Copy)]
pub(crate) struct Neighbour<'a> {
    pub(crate) border: &'a Border,
    pub(crate) size: Size,
}
