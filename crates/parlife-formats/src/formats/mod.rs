//! The formats, a module each.
//!
//! A module that reads has `open`, which reads the header and gives a [`Decoder`] for the cells.
//! One that writes has `begin`, which writes the header and gives an [`Encoder`]. `life106` is the
//! shortest example of both. To add a format:
//!
//! 1. Give [`Format`] a variant, a place in `Format::ALL` and a row in `Format::properties`.
//! 2. Write its module, and name it in the two functions below.
//! 3. If it is read, let [`detect`](crate::detect) know it by its content.
//!
//! [`Decoder`]: crate::decode::decoder::Decoder

pub(crate) mod apgcode;
mod cells;
mod coords;
pub(crate) mod dblife;
mod life105;
mod life106;
mod listing;
pub(crate) mod macrocell;
mod matrix;
pub(crate) mod mcell;
pub(crate) mod netpbm;
pub(crate) mod npy;
mod pairs;
pub(crate) mod rle;
mod rows;

use parlife_model::{Result, refuse};

use crate::decode::decoder::Opened;
use crate::encode::encoder::Encoder;
use crate::metadata::description::Description;
use crate::metadata::format::Format;
use crate::metadata::header::Header;
use crate::metadata::options::ReadOptions;
use crate::stream::input::Input;
use crate::stream::output::Output;

/// Reads a header, and makes the decoder for the cells.
pub(crate) fn open(input: &mut Input<'_>, format: Format, options: &ReadOptions) -> Result<Opened> {
    let header = Header::new(format, options.rule);
    match format {
        Format::Coords => coords::open(input, header),
        Format::Matrix => matrix::open(input, header),
        Format::Rows => rows::open(input, header, options),
        Format::Pairs => pairs::open(input, header, options),
        Format::Rle => rle::open(input, header),
        Format::Cells => cells::open(input, header, options),
        Format::Life105 => life105::open(input, header),
        Format::Life106 => life106::open(input, header),
        Format::Macrocell => macrocell::open(input, header, options),
        Format::Dblife => dblife::open(input, header),
        Format::Mcell => mcell::open(input, header, options),
        Format::Apgcode => apgcode::open(input, header),
        Format::Npy => npy::open(input, header),
        Format::Pbm | Format::Pgm => netpbm::open(input, header, options),
        Format::Listing | Format::Summary | Format::Png | Format::Gif | Format::None => {
            refuse!(Invalid, "{format} can be written but not read")
        }
    }
}

/// Writes a header, and makes the encoder for the cells.
pub(crate) fn begin(
    format: Format,
    description: &Description,
    output: &mut Output<'_>,
) -> Result<Box<dyn Encoder>> {
    Ok(match format {
        Format::Coords => Box::new(coords::begin(description, output)?),
        Format::Listing | Format::Summary => Box::new(listing::begin(description)?),
        Format::Matrix => Box::new(matrix::begin(description, output)?),
        Format::Rows => Box::new(rows::begin(description)),
        Format::Pairs => Box::new(pairs::begin(description)),
        Format::Rle => Box::new(rle::begin(description, output)?),
        Format::Cells => Box::new(cells::begin(description, output)?),
        Format::Life105 => Box::new(life105::begin(description, output)?),
        Format::Life106 => Box::new(life106::begin(description, output)?),
        Format::Macrocell => Box::new(macrocell::begin(description)),
        Format::Npy => Box::new(npy::begin(description, output)?),
        Format::Pbm => Box::new(netpbm::begin_pbm(description, output)?),
        Format::Pgm => Box::new(netpbm::begin_pgm(description, output)?),
        Format::Dblife
        | Format::Mcell
        | Format::Apgcode
        | Format::Png
        | Format::Gif
        | Format::None => {
            refuse!(UnfitFormat, "{format} is not written cell by cell")
        }
    })
}
