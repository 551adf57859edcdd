//! Saying what a pattern is: its still lifes, oscillators and spaceships.
//!
//! Programs use `parlife-core`, whose `Simulation::identify`, `Simulation::census` and `Haul` call
//! this crate.
//!
//! ```
//! use parlife_model::{Rule, Settings};
//! use parlife_objects::{Cell, Classifier};
//!
//! let glider = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)].map(|(x, y)| Cell { x, y });
//! let mut classifier = Classifier::new(Rule::LIFE, &Settings::default())?;
//! let identity = classifier.identify(&glider, 100, &mut |_| Ok(()))?;
//! assert_eq!(identity.apgcode.as_deref(), Some("xq4_153"));
//! # Ok::<(), parlife_model::Error>(())
//! ```
//!
//! | Module, from the lowest up | Job |
//! |---|---|
//! | `geometry`, `track` | Cells and boxes, and whether two moving boxes will ever meet |
//! | `progress` | Calling the caller back |
//! | `patch`, `ash` | Grouping cells into clusters that do not touch |
//! | `plane` | A stepper for small patterns, which sets escaping ships aside |
//! | `orbit` | The period and the phases of one cluster |
//! | `apgcode`, `names` | What an object is called |
//! | `split` | Taking a cluster apart into objects that do not need each other |
//! | `catalogue` | All that is known of the clusters seen so far |
//! | `scout` | Looking ahead to the cap, for a pattern that keeps growing |
//! | `stabilise`, `lifespan` | Running until only objects remain, and finding when that began |
//! | `census`, `ash_count`, `identity`, `soup` | The results, and a haul's soups |
//! | `classifier` | The way in |

mod apgcode;
mod ash;
mod ash_count;
mod catalogue;
mod census;
mod classifier;
mod geometry;
mod identity;
mod lifespan;
mod names;
mod orbit;
mod patch;
mod plane;
mod progress;
mod scout;
mod soup;
mod split;
mod stabilise;
mod track;

pub use apgcode::check_apgcodes;
pub use ash::Ash;
pub use ash_count::AshCount;
pub use census::{Census, CensusRow, NEEDS_EDGES, UNSTABILISED};
pub use classifier::{Classifier, Outcome};
pub use geometry::{BYTES_A_CELL, Cell};
pub use identity::{Identity, Kind};
pub use lifespan::Lifespan;
pub use progress::OnProgress;
pub use scout::{NewScout, Scout};
pub use soup::haul_soup;
