//! A stepper for small patterns on the plane.
//!
//! The engines of `parlife-cpu` are made for grids of millions of cells. A soup of 16 × 16 has
//! stabilised before they have started, so this one does without threads, counts and bounded grids.
//!
//! | Module | Job |
//! |---|---|
//! | `kernel` | Advancing one tile in vector registers |
//! | `tile`, `tiles` | The tiles, and which are awake |
//! | `ships` | The ships that have been set aside |
//! | `stepper` | Tiles and ships as one pattern |

mod kernel;
mod ships;
mod stepper;
mod tile;
mod tiles;

pub(crate) use self::kernel::PASS;
pub(crate) use self::stepper::Plane;
pub(crate) use self::tiles::Stride;
