//! A rectangle of cells in a GPU's memory.
//!
//! Coordinates in this crate are *padded*: they are a grid's, plus [`PAD`], so that the cells
//! beyond the grid's top and left sides have coordinates too.

use std::sync::Arc;

use parlife_model::{Error, ErrorKind, Rect, Result};

use crate::card::{Buffer, Card};

/// The cells in a *quad*, the four 32-bit words that a thread loads at once.
pub(crate) const QUAD: u64 = 128;
pub(crate) const QUAD_BYTES: u64 = QUAD / 8;

/// A whole quad, so that the words of soups and hashes line up with those of frames.
pub(crate) const PAD: u64 = QUAD;

/// The most rows, and the most bytes in a row. The kernel that advances cells counts both in 32 bits.
const LONGEST: u64 = 1 << 31;

pub(crate) fn padded(area: Rect) -> Rect {
    Rect {
        x: area.x.saturating_add(PAD),
        y: area.y.saturating_add(PAD),
        ..area
    }
}

/// The grid coordinates of a rectangle that lies in the grid.
pub(crate) fn unpadded(area: Rect) -> Rect {
    Rect {
        x: area.x - PAD,
        y: area.y - PAD,
        ..area
    }
}

/// A rectangle of cells in a GPU's memory, at one bit a cell.
///
/// Its left and right sides lie at multiples of [`QUAD`], so a row is whole quads, and the rows
/// follow each other with no gap. Inside a quad the cells are interleaved, which the host never
/// sees: all that reads or changes cells is a kernel, and [`kernels`](crate::kernels) has the
/// methods that launch them.
pub(crate) struct Frame {
    pub(crate) card: Arc<Card>,
    pub(crate) area: Rect,
    buffer: Buffer,
}

impl Frame {
    /// The smallest frame's area that holds `part`.
    pub(crate) fn around(part: Rect) -> Rect {
        let x = part.x / QUAD * QUAD;
        Rect {
            x,
            width: part.right().next_multiple_of(QUAD) - x,
            ..part
        }
    }

    /// The memory that a frame around `part` takes.
    pub(crate) fn bytes(part: Rect) -> u128 {
        Self::around(part).cells() / 8
    }

    /// An empty frame around `part`.
    pub(crate) fn new(card: &Arc<Card>, part: Rect) -> Result<Self> {
        let area = Self::around(part);
        if area.height > LONGEST || area.width / 8 > LONGEST {
            return Err(Error::new(
                ErrorKind::Device,
                "the GPU engine holds at most 2^34 columns and 2^31 rows",
            ));
        }
        Ok(Self {
            card: card.clone(),
            area,
            buffer: card.allocate(Self::bytes(area) as u64)?,
        })
    }

    /// The bytes in a row.
    pub(crate) fn pitch(&self) -> u64 {
        self.area.width / 8
    }

    /// Where the quad with this cell is.
    pub(crate) fn address(&self, x: u64, y: u64) -> u64 {
        let row = self.buffer.address + (y - self.area.y) * self.pitch();
        row + (x - self.area.x) / QUAD * QUAD_BYTES
    }
}
