//! `life106`: the live cells, counted from the origin.
//!
//! ```text
//! #Life 1.06
//! 0 -1
//! 0 0
//! 0 1
//! ```

use super::canvas::Origin;
use super::decoder::Opened;
use super::description::Description;
use super::header::Header;
use super::input::Input;
use super::life105::{read_header, rule_line};
use super::output::Output;
use super::pairs::{PairDecoder, PairEncoder};
use crate::{Result, Rule};

pub(super) fn open(input: &mut Input<'_>, header: Header) -> Result<Opened> {
    let header = read_header(input, header)?;
    Ok((header, Box::new(PairDecoder::new(Origin::Centre))))
}

pub(super) fn begin(description: &Description, output: &mut Output<'_>) -> Result<PairEncoder> {
    output.put("#Life 1.06\n")?;
    if description.rule != Rule::LIFE {
        output.put(rule_line(description.rule) + "\n")?;
    }
    Ok(PairEncoder::new(description.grid, Origin::Centre, " "))
}
