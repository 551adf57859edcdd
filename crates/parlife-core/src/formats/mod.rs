//! Reading and writing files.
//!
//! A [`Reader`] goes through its input once and a [`Writer`] is handed each cell once, so both
//! work on pipes, in memory that does not grow with the pattern.
//!
//! ```
//! use parlife_core::formats::{Description, Format, Reader, Writer};
//!
//! let reader = Reader::open("3 10\n010\n010\n010\n".as_bytes(), None)?;
//! assert_eq!(reader.header().format, Format::Matrix);
//! let grid = reader.header().resolve_grid(None, None)?;
//!
//! let mut text = Vec::new();
//! let description = Description { cycles: 10, ..Description::new(grid) };
//! let mut writer = Writer::new(Format::Coords, &mut text, &description)?;
//! reader.read_cells(grid, &mut |span| writer.put(span))?;
//! writer.finish()?;
//! assert_eq!(text, b"3\n3\n10\n1, 0\n1, 1\n1, 2\n");
//! # Ok::<(), parlife_core::Error>(())
//! ```

pub mod answer;

// The machinery that the formats share.
mod canvas;
mod detect;
mod format;
mod input;
mod output;
mod pairs;
mod raster;
mod reader;
mod rule_text;
mod text;
mod writer;

// The formats.
mod cells;
mod coords;
mod life105;
mod life106;
mod listing;
mod macrocell;
mod matrix;
mod npy;
mod pbm;
mod rle;

pub use format::Format;
pub(crate) use input::{Input, unpack_gzip};
pub use output::gzip;
pub use reader::{Header, Reader};
pub use writer::{Description, Writer};
