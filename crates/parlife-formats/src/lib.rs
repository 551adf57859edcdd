//! Reading and writing files.
//!
//! A [`Reader`] goes through its input once and a [`Writer`] is handed each cell once, so both
//! work on pipes. Only the readers of `rows`, `mc` and `mcell`, and the writer of `mc`, hold the cells.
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

// The folders, each of which imports only from those above it:
//
// stream/     bytes in and out
// metadata/   what is known about a file apart from its cells
// syntax/     what the text formats spell alike
// decode/     the parts that readers are made of
// encode/     the parts that writers are made of
// formats/    a module for each format: start at its `mod.rs` to add one
// detect/     telling a format from its content
// answer/     reading another program's output leniently, to judge it
// picture/    PNG and GIF

pub mod answer;
mod decode;
mod detect;
mod encode;
mod formats;
mod metadata;
pub mod picture;
mod reader;
mod stream;
mod syntax;
mod writer;

pub use metadata::description::Description;
pub use metadata::format::Format;
pub use metadata::header::Header;
pub use metadata::options::{Alive, ReadOptions};
pub use reader::Reader;
pub use stream::gzip::{gzip, unpack_gzip};
pub use stream::unpacked::Unpacked;
pub use writer::{Writer, write_macrocell};
