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
//! Only `cuda` talks to the hardware, through `libcuda`. The tests put an interpreter of PTX in its
//! place, and so run everything else, the kernels included, on any machine.

mod card;
mod checkup;
mod cuda;
mod driver;
mod engine;
mod frame;
mod kernels;
mod libcuda;
mod ptx;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::fmt;
use std::sync::{Arc, Mutex};

use parlife_model::engine::{BlockEngine, Device};
use parlife_model::{Edges, Grid, Rect, Result, Rule, Settings};

use self::card::{Card, lock};
use self::engine::GpuEngine;
use self::kernels::{Job, Layout, strips};

/// The size of the buffer through which cells pass between the host and the card.
const STAGING_BYTES: u64 = 8 << 20;

/// A GPU, for [`Settings::device`]. Its free memory limits the cells, and [`Settings::max_memory`] does not.
#[derive(Clone)]
pub struct Gpu {
    card: Arc<Card>,
    /// The fewest cells that are cut into strips.
    large: u64,
    checked: Arc<Mutex<HashSet<(Job, Layout)>>>,
}

impl Gpu {
    /// Loads the driver and opens a GPU. The ranks on a machine take its GPUs in turn.
    pub fn open(local_rank: usize) -> Result<Self> {
        Card::new(Arc::new(cuda::Cuda::open(local_rank)?), STAGING_BYTES).map(Self::on)
    }

    fn on(card: Card) -> Self {
        let large = card.multiprocessors() * strips::LEAST_SHARE;
        Self {
            card: Arc::new(card),
            large,
            checked: Arc::default(),
        }
    }

    /// Compiling kernels takes time, so a layout's are not checked until it is asked for.
    fn checked_layout(&self, job: Job, area: Rect) -> Result<Layout> {
        let layout = Layout::of(area, self.large);
        let mut checked = lock(&self.checked);
        if !checked.contains(&(job, layout)) {
            checkup::check(&self.card, job, layout)?;
            checked.insert((job, layout));
        }
        Ok(layout)
    }
}

impl Device for Gpu {
    fn create(
        &self,
        grid: Grid,
        block: Rect,
        rule: Rule,
        settings: &Settings,
    ) -> Result<Box<dyn BlockEngine>> {
        let dead_border = [grid.x, grid.y]
            .iter()
            .any(|axis| axis.edges() == Some(Edges::Dead));
        let (gpu, job) = (
            self.clone(),
            Job {
                rule,
                dead_border,
                counts_births: settings.count_births,
            },
        );
        // Cells that fill less of the block may ask for the other layout later.
        self.checked_layout(job, block)?;
        let planner = Arc::new(move |area| gpu.checked_layout(job, area));
        Ok(Box::new(GpuEngine::new(
            &self.card, grid, block, job, planner,
        )?))
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Gpu")
    }
}
