//! The engine that holds a bounded grid in one piece, with no tiles and so no halos.
//!
//! On a small or a thin grid, tiles would spend most of their time and memory on halos and
//! overhang. Here the grid is a few planes of vector words, and a generation is one loop over them
//! that computes no cell twice. From the bottom up:
//!
//! | Module | Job |
//! |---|---|
//! | `layout`, `bands`, `packing` | Where each cell lies in the words |
//! | `step`, `measure` | Advancing and counting packed cells |
//! | `convert`, `fill` | Cells to and from a plain [`Bitmap`](parlife_model::Bitmap) |
//! | `stepper` | All of those behind one type |
//! | `run`, `engine` | The [`OnePieceEngine`] |
//! | `trail`, `orbit` | Finding the cycle of a small grid, with [`Orbits`] |

mod bands;
mod convert;
mod engine;
mod fill;
mod layout;
mod measure;
mod orbit;
mod packing;
mod run;
mod step;
mod stepper;
mod trail;

pub use engine::OnePieceEngine;
pub use fill::fill;
pub use layout::Layout;
pub use measure::SQUARE;
pub use orbit::Orbits;
pub use trail::Point;
