//! A GPU's memory and kernels, as things with owners.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::fmt::Debug;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use parlife_model::{Error, Result};

use crate::driver::{Driver, Function};
use crate::ptx::{Code, THREADS_PER_BLOCK};

/// A kernel, as everything that decides its text. A card compiles each value once.
pub(crate) trait Kernel: Copy + Debug + Eq + Hash + Send + 'static {
    fn write(self, code: &Code);
}

#[derive(Clone, Copy)]
struct Compiled {
    function: Function,
    parameter_count: usize,
}

/// What all the engines on one GPU share.
pub(crate) struct Card {
    driver: Arc<dyn Driver>,
    /// For each type `K` of kernel, a `HashMap<K, Compiled>` of those that have been used so far.
    compiled: Mutex<HashMap<TypeId, Box<dyn Any + Send>>>,
    /// The buffer through which cells and results pass between the host and the card.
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

    fn compile<K: Kernel>(&self, kernel: K) -> Result<Compiled> {
        let mut by_type = lock(&self.compiled);
        let known = by_type
            .entry(TypeId::of::<K>())
            .or_insert_with(|| Box::new(HashMap::<K, Compiled>::new()));
        let known: &mut HashMap<K, Compiled> = known.downcast_mut().expect("it is filed by type");
        if let Some(&compiled) = known.get(&kernel) {
            return Ok(compiled);
        }
        let code = Code::default();
        kernel.write(&code);
        let compiled = Compiled {
            function: self.driver.compile(&code.to_string())?,
            parameter_count: code.parameter_count(),
        };
        known.insert(kernel, compiled);
        Ok(compiled)
    }

    /// How many thread blocks of a kernel the whole card runs at once.
    pub(crate) fn resident_blocks(&self, kernel: impl Kernel) -> Result<u64> {
        let occupancy = self.compile(kernel)?.function.occupancy.max(1);
        Ok(occupancy * self.multiprocessors())
    }

    /// Starts a kernel on so many thread blocks.
    pub(crate) fn launch(&self, kernel: impl Kernel, blocks: u64, arguments: &[u64]) -> Result<()> {
        let Compiled {
            function,
            parameter_count,
        } = self.compile(kernel)?;
        assert_eq!(arguments.len(), parameter_count, "arguments of {kernel:?}");
        // SAFETY: the function is this driver's, and the arguments were just counted.
        unsafe { self.driver.launch(function, blocks as u32, arguments) }
    }

    /// Launches a kernel that loops over `items`, on as many threads as can run at once.
    pub(crate) fn launch_over(
        &self,
        kernel: impl Kernel,
        items: u64,
        arguments: &[u64],
    ) -> Result<()> {
        let blocks = self.threads_over(kernel, items)? / THREADS_PER_BLOCK;
        self.launch(kernel, blocks, arguments)
    }

    /// The number of threads that [`Card::launch_over`] starts.
    pub(crate) fn threads_over(&self, kernel: impl Kernel, items: u64) -> Result<u64> {
        let wanted = items.div_ceil(THREADS_PER_BLOCK);
        Ok(wanted.min(self.resident_blocks(kernel)?) * THREADS_PER_BLOCK)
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
