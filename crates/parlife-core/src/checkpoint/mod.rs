//! Saving a run, and taking it up again on any number of threads and ranks.
//!
//! A [`Job`](crate::Job) writes checkpoints as it runs, and an [`Input`](crate::Input) reads one.
//! A simulation can also be saved by hand:
//!
//! ```
//! use parlife_core::{Input, Settings, Source, checkpoint};
//!
//! let mut life = Input::soup(0.5, (64, 64), 1).load(&Settings::default())?;
//! life.advance(30)?;
//! let mut bytes = Vec::new();
//! life.save(checkpoint::Job::ending_at(&life), &mut bytes)?;
//!
//! let resumed = Input::new(Source::reader(bytes.as_slice())).load(&Settings::default())?;
//! assert_eq!((resumed.generation(), resumed.cells()?), (30, life.cells()?));
//! # Ok::<(), parlife_core::Error>(())
//! ```
//!
//! A checkpoint is a signature, a line of JSON and the cells, packed or as a tree, in checksummed
//! blocks. It is written and read in one pass, and says nothing of engines or ranks. `docs/checkpoint-format.md`
//! defines it.

mod blocks;
mod cell_sets;
mod header;
mod origin;
mod read;
mod record;
mod write;

pub(crate) use self::header::JobRecord;
pub use self::header::{Header, Job, Settling};
pub(crate) use self::origin::{Origin, OriginReader};
pub use self::read::{Opened, Reader, open, open_with};
pub(crate) use self::write::write;
