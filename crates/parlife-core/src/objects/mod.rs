//! Saying what a pattern is: [`Simulation::identify`], [`Simulation::census`] and a [`Haul`].
//!
//! ```
//! use parlife_core::objects::Kind;
//! use parlife_core::{Input, Settings};
//!
//! let r_pentomino = Input::text("b2o$2o$bo!").load(&Settings::default())?;
//! let identity = r_pentomino.identify(None)?;
//! assert_eq!((identity.kind, identity.lifespan), (Kind::Evolving, Some(1103)));
//!
//! let census = r_pentomino.census(None)?;
//! assert_eq!(census.rows()[0].name, Some("block"));
//! assert_eq!((census.count("xs4_33"), census.count("xq4_153")), (8, 6));
//! # Ok::<(), parlife_core::Error>(())
//! ```
//!
//! [`Simulation::identify`]: crate::Simulation::identify
//! [`Simulation::census`]: crate::Simulation::census

mod cells;
mod census;
mod haul;
mod identify;
mod reports;
mod scout;

pub use parlife_objects::{Census, CensusRow, Identity, Kind, NEEDS_EDGES, UNSTABILISED};

pub use self::cells::default_cap;
pub use self::haul::Haul;
pub use self::reports::{census, identify};
