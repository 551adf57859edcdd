//! NVIDIA's driver, which is loaded only when a GPU is opened.

use std::ffi::{CString, c_void};

use cudarc::driver::result::{self, DriverError};
use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUresult};
use parlife_core::{Error, Result};

use crate::driver::{BLOCK, Driver, ENTRY, Function};
use crate::ptx::OLDEST_ARCHITECTURE;

pub(crate) const NO_DRIVER: &str =
    "cannot load the NVIDIA driver (libcuda): install it, or run on the CPU";
pub(crate) const NO_DEVICE: &str =
    "the NVIDIA driver finds no GPU: see nvidia-smi and CUDA_VISIBLE_DEVICES";

/// A device's primary context, with all work on its default stream, which keeps that work in order.
/// The context and the kernels in it are left for the driver to release when the process ends.
pub(crate) struct Cuda {
    /// A `CUcontext`, which any thread may use.
    context: usize,
    multiprocessors: u64,
}

impl Cuda {
    pub(crate) fn open(local_rank: usize) -> Result<Self> {
        // SAFETY: this runs the initialisers of the driver's library, which ask nothing of us.
        if !unsafe { sys::is_culib_present() } {
            return Err(Error::Device(NO_DRIVER.into()));
        }
        let count = match result::init().and_then(|()| result::device::get_count()) {
            Ok(0) | Err(DriverError(CUresult::CUDA_ERROR_NO_DEVICE)) => {
                Err(Error::Device(NO_DEVICE.into()))
            }
            Err(DriverError(CUresult::CUDA_ERROR_STUB_LIBRARY)) => {
                Err(Error::Device(NO_DRIVER.into()))
            }
            count => count.map_err(failed("start")),
        }?;
        let ordinal = (local_rank % count as usize) as i32;
        let device = result::device::get(ordinal).map_err(failed("start"))?;
        // SAFETY: the driver gave this device.
        let attribute =
            |name| unsafe { result::device::get_attribute(device, name) }.map_err(failed("start"));
        let capability = (
            attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
            attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
        );
        if let ((major, minor), true) = (capability, capability.0 < OLDEST_ARCHITECTURE) {
            return Err(Error::Device(format!(
                "GPU {ordinal} is too old: its compute capability is {major}.{minor}, and \
                 {OLDEST_ARCHITECTURE}.0 is needed"
            )));
        }
        // SAFETY: the driver gave this device.
        let context = unsafe { result::primary_ctx::retain(device) }.map_err(failed("start"))?;
        let multiprocessors = attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
        Ok(Self {
            context: context as usize,
            multiprocessors: multiprocessors as u64,
        })
    }

    /// Calls the driver with this thread bound to the context.
    fn call<T>(&self, task: &str, call: impl FnOnce() -> Result<T, DriverError>) -> Result<T> {
        // SAFETY: the context is never released.
        unsafe { result::ctx::set_current(self.context as _) }
            .and_then(|()| call())
            .map_err(failed(task))
    }
}

fn failed(task: &str) -> impl FnOnce(DriverError) -> Error {
    move |error| {
        let cause = error
            .error_string()
            .map_or("unknown error".into(), |text| text.to_string_lossy());
        Error::Device(format!(
            "the GPU failed to {task}: {cause} (CUDA error {})",
            error.0 as u32
        ))
    }
}

impl Driver for Cuda {
    fn multiprocessors(&self) -> u64 {
        self.multiprocessors
    }

    fn free_memory(&self) -> Result<u64> {
        self.call(
            "measure its memory",
            || Ok(result::mem_get_info()?.0 as u64),
        )
    }

    fn allocate(&self, bytes: u64) -> Result<Option<u64>> {
        // SAFETY: the host never reads this memory but by a download, for which any bits will do.
        self.call("allocate memory", || {
            match unsafe { result::malloc_sync(bytes as usize) } {
                Err(DriverError(CUresult::CUDA_ERROR_OUT_OF_MEMORY)) => Ok(None),
                address => address.map(Some),
            }
        })
    }

    fn free(&self, address: u64) {
        // This fails only if the context is broken, which the next download reports.
        let _ = self.call("free memory", || {
            result::ctx::synchronize()?;
            // SAFETY: no kernel is running, and the driver refuses an address that is not its own.
            unsafe { result::free_sync(address) }
        });
    }

    fn zero(&self, address: u64, bytes: u64) -> Result<()> {
        // SAFETY: the driver refuses a range that is not its own.
        self.call("clear memory", || unsafe {
            result::memset_d8_sync(address, 0, bytes as usize)
        })
    }

    fn upload(&self, address: u64, words: &[u64]) -> Result<()> {
        // SAFETY: the driver has read all of `words` when it returns.
        self.call("take data", || unsafe {
            result::memcpy_htod_sync(address, words)
        })
    }

    fn download(&self, address: u64, words: &mut [u64]) -> Result<()> {
        // SAFETY: the driver has written all of `words` when it returns, and any bits are a `u64`.
        self.call("give its results", || unsafe {
            result::memcpy_dtoh_sync(words, address)
        })
    }

    fn compile(&self, ptx: &str) -> Result<Function> {
        let [ptx, entry] =
            [ptx, ENTRY].map(|text| CString::new(text).expect("generated code has no NUL"));
        // SAFETY: the text ends in a NUL and outlives the call, and the module is never unloaded.
        self.call("compile a kernel", || unsafe {
            let function = result::module::get_function(
                result::module::load_data(ptx.as_ptr().cast())?,
                entry,
            )?;
            let occupancy =
                result::occupancy::max_active_block_per_multiprocessor(function, BLOCK as i32, 0)?;
            Ok(Function {
                handle: function as usize,
                occupancy: occupancy as u64,
            })
        })
    }

    unsafe fn launch(&self, function: Function, blocks: u32, arguments: &[u64]) -> Result<()> {
        let mut pointers: Vec<*mut c_void> = arguments
            .iter()
            .map(|argument| std::ptr::from_ref(argument).cast_mut().cast())
            .collect();
        let (grid, block, stream) = ((blocks, 1, 1), (BLOCK as u32, 1, 1), result::stream::null());
        // SAFETY: the caller vouches for the function and the number of arguments. Every parameter
        // is a `u64`, which the driver copies before it returns.
        self.call("run a kernel", || unsafe {
            result::launch_kernel(function.handle as _, grid, block, 0, stream, &mut pointers)
        })
    }
}
