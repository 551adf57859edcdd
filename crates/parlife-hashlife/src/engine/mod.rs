//! The engine around the solver.
//!
//! | File | Job |
//! |---|---|
//! | `edges` | Turns a grid's cells into a square for the solver, and its result back |
//! | `pace` | Chooses how long jumps are |
//! | `repeats` | Notices when the cells have come again, perhaps in another place |
//! | `state` | What the engine holds, and how it makes room |
//! | `jump` | One jump, through deadlines and collections |
//! | `compare` | Counts the cells of a state, and those that have changed |
//! | `advance` | A request, as jumps from one sample to the next |
//! | `interface` | Editing and reading |

mod advance;
mod compare;
mod edges;
mod interface;
mod jump;
mod pace;
mod repeats;
mod state;

pub use self::edges::reach;
pub use self::state::HashLifeEngine;
