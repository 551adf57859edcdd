//! The engine that runs on an NVIDIA GPU.
//!
//! The kernels are written in Rust, as functions that emit PTX, and the driver compiles that text
//! for whichever card it finds. So each rule gets a kernel of its own, and neither building nor
//! running needs the CUDA toolkit.
//!
//! ```no_run
//! use std::sync::Arc;
//!
//! use parlife_core::{Edges, Grid, Rule, Settings, Simulation, Soup};
//! use parlife_cuda::Gpu;
//!
//! let settings = Settings { device: Some(Arc::new(Gpu::open(0)?)), ..Settings::default() };
//! let mut life = Simulation::new(Grid::new(65536, 65536, Edges::Wrap)?, Rule::LIFE, &settings)?;
//! life.fill(Soup::new(0.5, 1)?)?;
//! life.advance(10_000)?;
//! # Ok::<(), parlife_core::Error>(())
//! ```
//!
//! Only `driver` talks to the hardware. The tests put an interpreter of PTX in its place, and so run
//! everything else, the kernels included, on any machine.

// The modules, each of which imports only from those above it:
//
// ptx/        writing PTX as Rust expressions
// driver/     what is asked of a driver, and NVIDIA's
// card        a GPU's memory and compiled kernels
// frame       a rectangle of cells in that memory
// kernels/    the code that advances, reads and writes frames
// engine/     one block of a grid, as a `BlockEngine`
// self_test   comparing that engine with the processor's
// gpu         the `Device` that makes engines

mod card;
mod driver;
mod engine;
mod frame;
mod gpu;
mod kernels;
mod ptx;
mod self_test;
#[cfg(test)]
mod tests;

pub use gpu::Gpu;
