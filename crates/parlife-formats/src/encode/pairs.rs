//! Writing a list of cells, one a line.

use parlife_model::{Grid, Result, Span};

use crate::encode::encoder::Encoder;
use crate::metadata::origin::Origin;
use crate::stream::output::Output;

/// Writes a line for each cell, and a closing text after the last.
pub(crate) struct PairEncoder {
    /// The grid coordinates that the file calls 0.
    zero_x: u64,
    zero_y: u64,
    separator: &'static str,
    closing: String,
}

impl PairEncoder {
    pub(crate) fn new(grid: Grid, origin: Origin, separator: &'static str) -> Self {
        Self {
            zero_x: origin.on(grid.x),
            zero_y: origin.on(grid.y),
            separator,
            closing: String::new(),
        }
    }

    /// For `x, y`, counted from the corner.
    pub(crate) fn with_commas(grid: Grid) -> Self {
        Self::new(grid, Origin::Corner, ", ")
    }

    pub(crate) fn followed_by(self, closing: String) -> Self {
        Self { closing, ..self }
    }
}

impl Encoder for PairEncoder {
    fn put(&mut self, span: Span<'_>, output: &mut Output<'_>) -> Result<()> {
        let mut digits = itoa::Buffer::new();
        // Everything after x is the same all along the row.
        let y = digits.format(span.y.wrapping_sub(self.zero_y) as i64);
        let mut tail = [0; 24];
        let mut length = 0;
        for part in [self.separator, y, "\n"] {
            tail[length..][..part.len()].copy_from_slice(part.as_bytes());
            length += part.len();
        }
        span.columns().try_for_each(|x| {
            output.put(digits.format(x.wrapping_sub(self.zero_x) as i64))?;
            output.put_start(tail, length)
        })
    }

    fn finish(&mut self, output: &mut Output<'_>) -> Result<()> {
        output.put(&self.closing)
    }
}
