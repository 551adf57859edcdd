//! Reading and writing cells as a stream, with no simulation to hold them.
//!
//! Most programs want [`Input`](crate::Input) and [`Output`](crate::Output), which are built on
//! this. A [`Reader`] goes through its input once and a [`Writer`] is handed each cell once, so
//! both work on pipes, and on files that are larger than memory.
//!
//! ```
//! use parlife_core::formats::{Description, Format, Reader, Writer};
//!
//! let reader = Reader::open("0,1,0\n0,1,0\n0,1,0\n".as_bytes(), None)?;
//! let grid = reader.header().resolve_grid(None, None)?;
//!
//! let mut text = Vec::new();
//! let mut writer = Writer::new(Format::Pairs, &mut text, &Description::new(grid))?;
//! reader.read_cells(grid, &mut |span| writer.put(span))?;
//! writer.finish()?;
//! assert_eq!(text, b"1, 0\n1, 1\n1, 2\n");
//! # Ok::<(), parlife_core::Error>(())
//! ```

pub use parlife_formats::{
    Alive, Description, Format, Header, ReadOptions, Reader, Writer, answer, write_macrocell,
};
