//! NVIDIA's driver, which is loaded only when a GPU is opened.

use std::ffi::{CString, c_uint, c_void};
use std::ptr::null_mut;

use parlife_model::{Error, ErrorKind, Result};

use super::interface::{Driver, Function};
use super::libcuda::{self, DEFAULT_STREAM, Handle, Libcuda, Status};
use crate::ptx::{ENTRY, OLDEST_ARCHITECTURE, THREADS_PER_BLOCK};

const NO_DRIVER: &str = "cannot load the NVIDIA driver (libcuda): install it, or run on the CPU";
const NO_DEVICE: &str = "the NVIDIA driver finds no GPU: see nvidia-smi and CUDA_VISIBLE_DEVICES";

/// A device's primary context, with all work on its default stream, which keeps that work in order.
/// The context and the kernels in it are left for the driver to release when the process ends.
pub(crate) struct Nvidia {
    driver: &'static Libcuda,
    /// Any thread may use it.
    context: Handle,
    multiprocessors: u64,
}

impl Nvidia {
    pub(crate) fn open(local_rank: usize) -> Result<Self> {
        let driver = Libcuda::load().ok_or_else(|| Error::new(ErrorKind::Device, NO_DRIVER))?;
        let started = |status| match status {
            Status::STUB_LIBRARY => Err(Error::new(ErrorKind::Device, NO_DRIVER)),
            Status::NO_DEVICE => Err(Error::new(ErrorKind::Device, NO_DEVICE)),
            _ => check(driver, "start", status),
        };
        let mut count = 0;
        // SAFETY: the flags must be 0, and the second call writes one `int`.
        unsafe {
            started((driver.init)(0))?;
            started((driver.device_count)(&mut count))?;
        }
        if count == 0 {
            return Err(Error::new(ErrorKind::Device, NO_DEVICE));
        }
        let ordinal = (local_rank % count as usize) as i32;
        let mut device = 0;
        // SAFETY: the call writes one `int`.
        started(unsafe { (driver.device)(&mut device, ordinal) })?;
        let attribute = |name| {
            let mut value = 0;
            // SAFETY: the driver gave this device, and writes one `int`.
            started(unsafe { (driver.attribute)(&mut value, name, device) }).map(|()| value)
        };
        let major = attribute(libcuda::COMPUTE_CAPABILITY_MAJOR)?;
        let minor = attribute(libcuda::COMPUTE_CAPABILITY_MINOR)?;
        if major < OLDEST_ARCHITECTURE {
            return Err(Error::new(
                ErrorKind::Device,
                format!(
                    "GPU {ordinal} is too old: its compute capability is {major}.{minor}, and \
                 {OLDEST_ARCHITECTURE}.0 is needed"
                ),
            ));
        }
        let mut context = 0;
        // SAFETY: the driver gave this device, and writes one handle.
        started(unsafe { (driver.retain_context)(&mut context, device) })?;
        Ok(Self {
            driver,
            context,
            multiprocessors: attribute(libcuda::MULTIPROCESSOR_COUNT)? as u64,
        })
    }

    /// Calls the driver with this thread bound to the context.
    fn call(&self, task: &str, call: impl FnOnce(&Libcuda) -> Status) -> Result<()> {
        // SAFETY: the context is never released.
        let bound = unsafe { (self.driver.set_context)(self.context) };
        check(self.driver, task, bound)?;
        check(self.driver, task, call(self.driver))
    }
}

fn check(driver: &Libcuda, task: &str, status: Status) -> Result<()> {
    if status == Status::SUCCESS {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::Device,
        format!(
            "the GPU failed to {task}: {} (CUDA error {})",
            driver.describe(status),
            status.0
        ),
    ))
}

impl Driver for Nvidia {
    fn multiprocessors(&self) -> u64 {
        self.multiprocessors
    }

    fn free_memory(&self) -> Result<u64> {
        let (mut free, mut total) = (0, 0);
        // SAFETY: the call writes two sizes.
        self.call("measure its memory", |driver| unsafe {
            (driver.memory_info)(&mut free, &mut total)
        })?;
        Ok(free as u64)
    }

    fn allocate(&self, bytes: u64) -> Result<Option<u64>> {
        let mut address = 0;
        let mut status = Status::SUCCESS;
        let outcome = self.call("allocate memory", |driver| {
            // SAFETY: the call writes one address.
            status = unsafe { (driver.allocate)(&mut address, bytes as usize) };
            status
        });
        if status == Status::OUT_OF_MEMORY {
            return Ok(None);
        }
        outcome.map(|()| Some(address))
    }

    fn free(&self, address: u64) {
        // This fails only if the context is broken, which the next download reports.
        // SAFETY: no kernel is left running, and the driver refuses an address that is not its own.
        let _ = self.call("free memory", |driver| unsafe {
            match (driver.synchronize)() {
                Status::SUCCESS => (driver.free)(address),
                failure => failure,
            }
        });
    }

    fn zero(&self, address: u64, bytes: u64) -> Result<()> {
        // SAFETY: the driver refuses a range that is not its own.
        self.call("clear memory", |driver| unsafe {
            (driver.set_bytes)(address, 0, bytes as usize)
        })
    }

    fn upload(&self, address: u64, words: &[u64]) -> Result<()> {
        // SAFETY: the driver has read all of `words` when it returns.
        self.call("take data", |driver| unsafe {
            (driver.upload)(address, words.as_ptr().cast(), size_of_val(words))
        })
    }

    fn download(&self, address: u64, words: &mut [u64]) -> Result<()> {
        let bytes = size_of_val(words);
        // SAFETY: the driver has written all of `words` when it returns, and any bits are a `u64`.
        self.call("give its results", |driver| unsafe {
            (driver.download)(words.as_mut_ptr().cast(), address, bytes)
        })
    }

    fn compile(&self, ptx: &str) -> Result<Function> {
        const TASK: &str = "compile a kernel";
        let [ptx, entry] =
            [ptx, ENTRY].map(|text| CString::new(text).expect("generated code has no NUL"));
        let mut module = 0;
        let mut handle = 0;
        let mut occupancy = 0;
        // SAFETY: the texts end in a NUL, each call writes to its first argument, and the module is
        // never unloaded.
        unsafe {
            self.call(TASK, |driver| {
                (driver.load_module)(&mut module, ptx.as_ptr().cast())
            })?;
            self.call(TASK, |driver| {
                (driver.function)(&mut handle, module, entry.as_ptr())
            })?;
            self.call(TASK, |driver| {
                (driver.occupancy)(&mut occupancy, handle, THREADS_PER_BLOCK as i32, 0)
            })?;
        }
        Ok(Function {
            handle,
            occupancy: occupancy as u64,
        })
    }

    unsafe fn launch(&self, function: Function, blocks: u32, arguments: &[u64]) -> Result<()> {
        let mut pointers: Vec<*mut c_void> = arguments
            .iter()
            .map(|argument| std::ptr::from_ref(argument).cast_mut().cast())
            .collect();
        let threads = THREADS_PER_BLOCK as c_uint;
        let shared_bytes = 0;
        // SAFETY: the caller vouches for the function and the number of arguments. Every parameter
        // is a `u64`, which the driver copies before it returns.
        self.call("run a kernel", |driver| unsafe {
            (driver.launch)(
                function.handle,
                blocks,
                1,
                1,
                threads,
                1,
                1,
                shared_bytes,
                DEFAULT_STREAM,
                pointers.as_mut_ptr(),
                null_mut(),
            )
        })
    }
}
