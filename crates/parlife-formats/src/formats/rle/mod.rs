//! `rle`: runs of dead (`b`) and live (`o`) cells and of row ends (`$`), with Golly's extensions
//! for the position, the generation and the grid.
//!
//! ```
//! use parlife_formats::Reader;
//!
//! let text = "#CXRLE Pos=-1,-1 Gen=40\nx = 3, y = 3, rule = B3/S23:T8,6\nbo$2bo$3o!";
//! let header = Reader::open(text.as_bytes(), None)?.header();
//! assert_eq!(header.generation, 40);
//! assert_eq!(header.resolve_grid(None, None)?.size(), Some((8, 6)));
//! # Ok::<(), parlife_model::Error>(())
//! ```

mod decode;
mod encode;
mod header;

pub(crate) use encode::begin;
pub(crate) use header::{is_size_line, open};
