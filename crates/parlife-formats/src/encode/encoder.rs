//! What each format's writer provides.

use parlife_model::{Result, Span};

use crate::stream::output::Output;

/// The second half of a format's writer, made by the half that writes the header.
pub(crate) trait Encoder {
    /// The spans are in order, and inside the grid and any bounds that the format needs.
    fn put(&mut self, span: Span<'_>, output: &mut Output<'_>) -> Result<()>;

    /// Writes whatever follows the last cell.
    fn finish(&mut self, output: &mut Output<'_>) -> Result<()>;
}
