//! What each format's reader provides.
//!
//! A reader has two halves. Its `open` reads the header, and makes a [`Decoder`] for the cells.
//! Both leave the input on the line at fault when they complain.

use parlife_model::Result;

use crate::decode::canvas::{Canvas, Origin};
use crate::metadata::header::Header;
use crate::stream::input::Input;

/// Reads the cells that follow a header.
pub(crate) trait Decoder {
    fn origin(&self) -> Origin {
        Origin::Corner
    }

    fn decode(
        &mut self,
        input: &mut Input<'_>,
        header: &Header,
        canvas: &mut Canvas<'_, '_>,
    ) -> Result<()>;
}

/// A header, and the decoder for what follows it.
pub(crate) type Opened = (Header, Box<dyn Decoder>);
