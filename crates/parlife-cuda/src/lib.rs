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
//! Only `cuda` talks to the hardware. The tests put an interpreter of PTX in its place, and so run
//! everything else, the kernels included, on any machine.

mod card;
mod checkup;
mod cuda;
mod driver;
mod engine;
mod frame;
mod kernels;
mod ptx;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::fmt;
use std::sync::{Arc, Mutex};

use parlife_core::engine::{Device, Engine};
use parlife_core::{Grid, Rect, Result, Rule, Settings};

use self::card::{Card, lock};
use self::checkup::Checkup;
use self::engine::GpuEngine;

/// The size of the buffer through which cells pass between the host and the card.
const STAGING_BYTES: u64 = 8 << 20;

/// A GPU, for [`Settings::device`]. Its free memory limits the cells, and [`Settings::max_memory`] does not.
pub struct Gpu {
    card: Arc<Card>,
    passed: Mutex<HashSet<Checkup>>,
}

impl Gpu {
    /// Loads the driver and opens a GPU. The ranks on a machine take its GPUs in turn.
    pub fn open(local_rank: usize) -> Result<Self> {
        Card::new(Arc::new(cuda::Cuda::open(local_rank)?), STAGING_BYTES).map(Self::on)
    }

    fn on(card: Card) -> Self {
        Self { card: Arc::new(card), passed: Mutex::default() }
    }
}

impl Device for Gpu {
    fn create(&self, grid: Grid, block: Rect, rule: Rule, settings: &Settings) -> Result<Box<dyn Engine>> {
        let (checkup, mut passed) = (Checkup::new(grid, rule, settings), lock(&self.passed));
        if !passed.contains(&checkup) {
            checkup.run(&self.card, settings)?;
            passed.insert(checkup);
        }
        Ok(Box::new(GpuEngine::new(&self.card, grid, block, rule, settings.count_births)?))
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Gpu")
    }
}
