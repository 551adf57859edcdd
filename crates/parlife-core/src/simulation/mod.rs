//! A grid, its rule and its history: the library's front door.
//!
//! | Module, from the lowest up | Job |
//! |---|---|
//! | `snapshot`, `overlap`, `cells` | The engine, with copies of its cells, within the memory limit |
//! | `cell_set` | The cells as spans or as a tree, to save or to load |
//! | `ledger`, `state` | The cells with their generation and totals |
//! | `repeats` | Noticing that a state has come again, and proving it |
//! | `series`, `pace` | Which generations get a row, and how far to go at a time |
//! | `handle` | [`Simulation`] itself |
//! | `edit`, `read`, `dense`, `run`, `settling`, `saved` | What it can do |

mod cell_set;
mod cells;
mod dense;
mod edit;
mod handle;
mod ledger;
mod overlap;
mod pace;
mod read;
mod repeats;
mod run;
mod saved;
mod series;
mod settling;
mod snapshot;
mod state;
#[cfg(test)]
mod tests;

pub(crate) use self::cell_set::CellSet;
pub use self::handle::Simulation;
pub(crate) use self::saved::{SavedSearch, SavedState};
pub use self::series::Row;
pub(crate) use self::series::Series;
pub(crate) use self::settling::{CycleFinder, Start};
