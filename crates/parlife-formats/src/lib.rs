//! Reading and writing files.
//!
//! A [`Reader`] goes through its input once and a [`Writer`] is handed each cell once, so both
//! work on pipes. Only the readers of `rows`, `mc` and `mcell` hold what they have read.
//!
//! ```
//! use parlife_formats::{Description, Format, Reader, Writer};
//!
//! let reader = Reader::open("0,1,0\n0,1,0\n0,1,0\n".as_bytes(), None)?;
//! assert_eq!(reader.header().format, Format::Rows);
//! let grid = reader.header().resolve_grid(None, None)?;
//!
//! let mut text = Vec::new();
//! let description = Description { cycles: 10, ..Description::new(grid) };
//! let mut writer = Writer::new(Format::Coords, &mut text, &description)?;
//! reader.read_cells(grid, &mut |span| writer.put(span))?;
//! writer.finish()?;
//! assert_eq!(text, b"3\n3\n10\n1, 0\n1, 1\n1, 2\n");
//! # Ok::<(), parlife_model::Error>(())
//! ```

pub mod answer;
pub mod picture;

// Each group of modules imports only from those above it, and from its own without a circle.

// What callers and formats say to each other.
mod description;
mod format;
mod header;
mod options;

// Bytes in and out.
mod input;
mod memory;
mod output;
mod sample;

// What the formats share.
mod canvas;
mod comments;
mod decoder;
mod drawing;
mod encoder;
mod packing;
mod raster;
mod row_reader;
mod rule_text;
mod runs;
mod symbols;
mod text;

// The formats.
mod cells;
mod coords;
mod dblife;
mod life105;
mod life106;
mod listing;
mod macrocell;
mod matrix;
mod mcell;
mod netpbm;
mod npy;
mod pairs;
mod rle;
mod rows;

// The choice among them.
mod detect;
mod reader;
mod writer;

pub use description::Description;
pub use format::Format;
pub use header::Header;
pub use input::{Input, unpack_gzip};
pub use options::{Alive, ReadOptions};
pub use output::gzip;
pub use reader::Reader;
pub use writer::Writer;
