//! The files that a run writes, and the checks that keep it from destroying any.
//!
//! Whatever can go wrong with a file is found out before the run, when no work is lost by it. A
//! [`Destination`] is a place that was found writable, and [`RunFiles`] checks that no two are one.
//!
//! ```
//! use parlife_core::cluster::Cluster;
//! use parlife_core::files::Destination;
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("blinker.cells");
//! let destination = Destination::open(Some(&path), &Cluster::solo())?;
//! let written = destination.write(|out| Ok(out.write_all(b"OOO\n")?))?;
//! assert!(!path.exists());
//! written.commit()?;
//! assert_eq!(std::fs::read(&path)?, b"OOO\n");
//! # Ok::<(), parlife_core::Error>(())
//! ```

mod destination;
mod distinct;
mod identity;
mod replacement;
mod series;

pub use self::destination::{Destination, Written};
pub use self::distinct::RunFiles;
pub use self::series::{SeriesFile, SeriesPlan};
