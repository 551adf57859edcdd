//! HashLife: the engine for patterns that repeat themselves in space and time.
//!
//! The cells are a [quadtree](parlife_model::quadtree) in which equal squares are one node. Nothing
//! travels faster than a cell a generation, so a square of side 2^k decides its own middle half for
//! 2^(k-2) generations. That is the node's *result*. It follows from the results of thirteen nodes
//! of the level below, and once it is known it serves wherever and whenever that square turns up.
//!
//! | Folder | Job |
//! |---|---|
//! | `store/` | Holds the nodes and their results, and collects the garbage |
//! | `solver/` | Finds results, in batches and on threads |
//! | `engine/` | Makes an [`Engine`](parlife_model::engine::Engine) of those: jumps, edges and samples |

mod engine;
mod solver;
mod store;

pub use self::engine::{HashLifeEngine, reach};
