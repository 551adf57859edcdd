//! A GPU's memory and kernels, as things with owners.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use parlife_model::{Error, Result};

use crate::driver::{BLOCK, Driver, Function};
use crate::kernels::Kernel;

/// What all the engines on one GPU share.
pub(crate) struct Card {
    driver: Arc<dyn Driver>,
    /// The kernels that have been used so far, each with its number of parameters.
    compiled: Mutex<HashMap<Kernel, (Function, usize)>>,
    staging: Mutex<Buffer>,
}

impl Card {
    pub(crate) fn new(driver: Arc<dyn Driver>, staging_bytes: u64) -> Result<Self> {
        let staging = Buffer::new(&driver, staging_bytes)?.into();
        Ok(Self {
            driver,
            compiled: Mutex::default(),
            staging,
        })
    }

    pub(crate) fn multiprocessors(&self) -> u64 {
        self.driver.multiprocessors()
    }

    pub(crate) fn free_memory(&self) -> Result<u64> {
        self.driver.free_memory()
    }

    /// Memory full of zeros.
    pub(crate) fn allocate(&self, bytes: u64) -> Result<Buffer> {
        let buffer = Buffer::new(&self.driver, bytes)?;
        buffer.zero(bytes)?;
        Ok(buffer)
    }

    /// Borrows the buffer for passing data to and from a kernel.
    pub(crate) fn staging(&self) -> MutexGuard<'_, Buffer> {
        lock(&self.staging)
    }

    fn function(&self, kernel: Kernel) -> Result<(Function, usize)> {
        let mut compiled = lock(&self.compiled);
        if let Some(&function) = compiled.get(&kernel) {
            return Ok(function);
        }
        let code = kernel.code();
        let function = (
            self.driver.compile(&code.to_string())?,
            code.parameter_count(),
        );
        compiled.insert(kernel, function);
        Ok(function)
    }

    /// How many blocks of a kernel one multiprocessor runs at once.
    pub(crate) fn occupancy(&self, kernel: Kernel) -> Result<u64> {
        Ok(self.function(kernel)?.0.occupancy.max(1))
    }

    pub(crate) fn launch(&self, kernel: Kernel, blocks: u32, arguments: &[u64]) -> Result<()> {
        let (function, parameters) = self.function(kernel)?;
        assert_eq!(arguments.len(), parameters, "the arguments of {kernel:?}");
        // SAFETY: the function is this driver's, and the arguments were just counted.
        unsafe { self.driver.launch(function, blocks, arguments) }
    }

    /// Launches a kernel that loops over `items`, on as many threads as can run at once.
    pub(crate) fn launch_over(&self, kernel: Kernel, items: u64, arguments: &[u64]) -> Result<()> {
        let blocks = items
            .div_ceil(BLOCK)
            .min(self.occupancy(kernel)? * self.multiprocessors());
        self.launch(kernel, blocks as u32, arguments)
    }
}

/// Memory on a GPU.
pub(crate) struct Buffer {
    driver: Arc<dyn Driver>,
    pub(crate) address: u64,
    pub(crate) bytes: u64,
}

impl Buffer {
    fn new(driver: &Arc<dyn Driver>, bytes: u64) -> Result<Self> {
        match driver.allocate(bytes)? {
            Some(address) => Ok(Self {
                driver: driver.clone(),
                address,
                bytes,
            }),
            None => Err(Error::device_memory(bytes.into(), driver.free_memory()?)),
        }
    }

    /// Clears the first `bytes`.
    pub(crate) fn zero(&self, bytes: u64) -> Result<()> {
        self.driver.zero(self.address, bytes)
    }

    pub(crate) fn upload(&self, words: &[u64]) -> Result<()> {
        self.driver.upload(self.address, words)
    }

    /// Waits for the kernels launched so far, and fills `words` from the start of the buffer.
    pub(crate) fn download(&self, words: &mut [u64]) -> Result<()> {
        self.driver.download(self.address, words)
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.driver.free(self.address);
    }
}

/// Nothing in this crate leaves the contents of a mutex half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
