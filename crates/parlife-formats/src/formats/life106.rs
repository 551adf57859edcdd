//! `life106`: the live cells, counted from the origin.
//!
//! ```text
//! #Life 1.06
//! 0 -1
//! 0 0
//! 0 1
//! ```

use parlife_model::{Result, Rule};

use super::life105::{read_header, rule_line};
use crate::decode::decoder::Opened;
use crate::decode::pairs::PairDecoder;
use crate::encode::pairs::PairEncoder;
use crate::metadata::description::Description;
use crate::metadata::header::Header;
use crate::metadata::origin::Origin;
use crate::stream::input::Input;
use crate::stream::output::Output;

pub(crate) fn open(input: &mut Input<'_>, header: Header) -> Result<Opened> {
    let header = read_header(input, header)?;
    Ok((header, Box::new(PairDecoder::new(Origin::Centre))))
}

pub(crate) fn begin(description: &Description, output: &mut Output<'_>) -> Result<PairEncoder> {
    output.put("#Life 1.06\n")?;
    if description.rule != Rule::LIFE {
        output.put(rule_line(description.rule) + "\n")?;
    }
    Ok(PairEncoder::new(description.grid, Origin::Centre, " "))
}
