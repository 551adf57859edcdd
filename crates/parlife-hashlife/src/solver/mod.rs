//! Finding results.
//!
//! The usual HashLife solves one node at a time, and spends its time waiting for memory. This one
//! solves a *batch* of nodes of one level together. Each of its steps is then a loop over hundreds of
//! lookups whose waits overlap, and the nodes that turn out to lack a result are the next level's
//! batches. On the lowest level, each square has a lane of a vector word.
//!
//! | File | Job |
//! |---|---|
//! | `kernel` | Advances squares of 32 × 32 cells |
//! | `worker` | What a thread has: its scratch space, and its access to the store |
//! | `batch` | The recursion, and how threads share it |
//! | `clipped` | Results and births inside a rectangle, for a torus |
//! | `solve` | The way in |

mod batch;
mod clipped;
mod kernel;
mod solve;
mod worker;

pub(crate) use self::clipped::Clip;
pub(crate) use self::solve::Solver;
