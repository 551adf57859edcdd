//! `life106`: the live cells, counted from the origin.
//!
//! ```text
//! #Life 1.06
//! 0 -1
//! 0 0
//! 0 1
//! ```

use super::canvas::Origin;
use super::input::Input;
use super::life105::read_header;
use super::output::Output;
use super::pairs::{PairDecoder, PairEncoder};
use super::reader::Opened;
use super::{Description, Header};
use crate::Result;

pub(super) fn open(input: &mut Input<'_>, header: Header) -> Result<Opened> {
    Ok((
        read_header(input, header)?,
        Box::new(PairDecoder(Origin::Centre)),
    ))
}

pub(super) fn begin(description: &Description, output: &mut Output<'_>) -> Result<PairEncoder> {
    output.put("#Life 1.06\n")?;
    Ok(PairEncoder::new(description.grid, Origin::Centre, " "))
}
