//! The little that the engine asks of a GPU's driver.

use parlife_model::Result;

/// A compiled kernel. It lasts as long as its driver.
#[derive(Clone, Copy)]
pub(crate) struct Function {
    pub(crate) handle: usize,
    /// How many of its thread blocks one multiprocessor runs at once.
    pub(crate) occupancy: u64,
}

/// One GPU. Calls take effect in the order in which they are made, from whichever thread, but a
/// kernel's failure may be reported only by the next download.
pub(crate) trait Driver: Send + Sync {
    fn multiprocessors(&self) -> u64;

    fn free_memory(&self) -> Result<u64>;

    /// The address of uninitialised memory, aligned to 16 bytes or more, or `None` if there is too little.
    fn allocate(&self, bytes: u64) -> Result<Option<u64>>;

    fn free(&self, address: u64);

    fn zero(&self, address: u64, bytes: u64) -> Result<()>;

    fn upload(&self, address: u64, words: &[u64]) -> Result<()>;

    fn download(&self, address: u64, words: &mut [u64]) -> Result<()>;

    fn compile(&self, ptx: &str) -> Result<Function>;

    /// Starts a kernel on so many thread blocks.
    ///
    /// # Safety
    ///
    /// This driver compiled `function`, and there is an argument for each of its parameters.
    unsafe fn launch(&self, function: Function, blocks: u32, arguments: &[u64]) -> Result<()>;
}
