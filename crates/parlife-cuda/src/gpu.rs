//! A GPU as a [`Device`].

use std::collections::HashSet;
use std::fmt;
use std::sync::{Arc, Mutex};

use parlife_model::engine::{BlockEngine, Device};
use parlife_model::{Edges, Grid, Rect, Result, Rule, Settings};

use crate::card::{Card, lock};
use crate::driver::Nvidia;
use crate::engine::GpuEngine;
use crate::kernels::advance::{FEWEST_CELLS_PER_MULTIPROCESSOR, KernelChoice, Variant};
use crate::self_test;

/// The size of the buffer through which cells pass between the host and the card.
const STAGING_BYTES: u64 = 8 << 20;

/// A GPU, for [`Settings::device`]. Its free memory limits the cells, and [`Settings::max_memory`] does not.
#[derive(Clone)]
pub struct Gpu {
    pub(crate) card: Arc<Card>,
    /// The fewest cells that are cut into strips.
    pub(crate) strips_from: u64,
    /// The kernels that have passed the self-test.
    pub(crate) checked: Arc<Mutex<HashSet<(Variant, KernelChoice)>>>,
}

impl Gpu {
    /// Loads the driver and opens a GPU. The ranks on a machine take its GPUs in turn.
    pub fn open(local_rank: usize) -> Result<Self> {
        let driver = Arc::new(Nvidia::open(local_rank)?);
        Ok(Self::on(Card::new(driver, STAGING_BYTES)?))
    }

    pub(crate) fn on(card: Card) -> Self {
        let strips_from = card.multiprocessors() * FEWEST_CELLS_PER_MULTIPROCESSOR;
        Self {
            card: Arc::new(card),
            strips_from,
            checked: Arc::default(),
        }
    }

    /// The kernel for a frame around `area`. Compiling takes time, so a kernel is not tested until
    /// it is first chosen.
    fn checked_kernel(&self, variant: Variant, area: Rect) -> Result<KernelChoice> {
        let kernel = KernelChoice::of(area, self.strips_from);
        let mut checked = lock(&self.checked);
        if !checked.contains(&(variant, kernel)) {
            self_test::check(&self.card, variant, kernel)?;
            checked.insert((variant, kernel));
        }
        Ok(kernel)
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
        let variant = Variant {
            rule,
            dead_border,
            counts_births: settings.count_births,
        };
        // Cells that fill less of the block may ask for the other kernel later.
        self.checked_kernel(variant, block)?;
        let gpu = self.clone();
        let choose_kernel = Arc::new(move |area| gpu.checked_kernel(variant, area));
        let engine = GpuEngine::new(&self.card, grid, block, variant, choose_kernel)?;
        Ok(Box::new(engine))
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Gpu")
    }
}
