//! What each format's reader provides.
//!
//! A reader has two halves. Its `open` reads the header, and makes a [`Decoder`] for the cells.
//! Both leave the input on the line at fault when they complain.

use parlife_model::{Quadtree, Result};

use crate::decode::canvas::Canvas;
use crate::metadata::header::Header;
use crate::metadata::origin::Origin;
use crate::stream::input::Input;

/// Reads the cells that follow a header.
pub(crate) trait Decoder {
    /// What the file counts its coordinates from.
    fn origin(&self) -> Origin {
        Origin::Corner
    }

    /// The cells, if the file is a tree. It lies on the plane, whatever grid the file states.
    fn tree(&self) -> Option<&Quadtree> {
        None
    }

    /// Paints every live cell.
    fn decode(
        &mut self,
        input: &mut Input<'_>,
        header: &Header,
        canvas: &mut Canvas<'_, '_>,
    ) -> Result<()>;
}

/// A header, and the decoder for what follows it.
pub(crate) type Opened = (Header, Box<dyn Decoder>);
