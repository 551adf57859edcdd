//! The functions of NVIDIA's driver that the engine calls, as `cuda.h` declares them.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ptr::null;
use std::sync::LazyLock;

use libloading::Library;

/// The driver installs `libcuda.so.1`. A plain `libcuda.so` is for linking, and the first one on the
/// library path is often the toolkit's stub.
const FILE_NAMES: &[&str] = cfg_select! {
    windows => &["nvcuda.dll"],
    _ => &["libcuda.so.1", "libcuda.so"],
};

/// Values of `CUdevice_attribute`.
pub(crate) const MULTIPROCESSOR_COUNT: c_uint = 16;
pub(crate) const COMPUTE_CAPABILITY_MAJOR: c_uint = 75;
pub(crate) const COMPUTE_CAPABILITY_MINOR: c_uint = 76;

/// A `CUcontext`, a `CUmodule`, a `CUfunction` or a `CUstream`. Each is a pointer that only the
/// driver follows.
pub(crate) type Handle = usize;

pub(crate) const DEFAULT_STREAM: Handle = 0;

/// A `CUresult`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
#[must_use]
pub(crate) struct Status(pub(crate) c_uint);

impl Status {
    pub(crate) const SUCCESS: Self = Self(0);
    pub(crate) const OUT_OF_MEMORY: Self = Self(2);
    pub(crate) const STUB_LIBRARY: Self = Self(34);
    pub(crate) const NO_DEVICE: Self = Self(100);
}

/// Declares [`Libcuda`] with a field for each function.
macro_rules! functions {
    ($($field:ident = $symbol:ident($($parameter:ident: $type:ty),* $(,)?);)*) => {
        pub(crate) struct Libcuda {
            $(pub(crate) $field: unsafe extern "system" fn($($parameter: $type),*) -> Status,)*
            _library: Library,
        }

        impl Libcuda {
            fn open(name: &str) -> Result<Self, libloading::Error> {
                // SAFETY: the driver's initialisers ask nothing of us, each field has the type of
                // its symbol, and the library lives as long as the fields.
                unsafe {
                    let library = Library::new(name)?;
                    Ok(Self {
                        $($field: *library.get(stringify!($symbol))?,)*
                        _library: library,
                    })
                }
            }
        }
    };
}

// A symbol without its `_v2` is an older function, with 32-bit addresses.
functions! {
    init = cuInit(flags: c_uint);
    error_string = cuGetErrorString(error: Status, text: *mut *const c_char);
    device_count = cuDeviceGetCount(count: *mut c_int);
    device = cuDeviceGet(device: *mut c_int, ordinal: c_int);
    attribute = cuDeviceGetAttribute(value: *mut c_int, attribute: c_uint, device: c_int);
    retain_context = cuDevicePrimaryCtxRetain(context: *mut Handle, device: c_int);
    set_context = cuCtxSetCurrent(context: Handle);
    synchronize = cuCtxSynchronize();
    memory_info = cuMemGetInfo_v2(free: *mut usize, total: *mut usize);
    allocate = cuMemAlloc_v2(address: *mut u64, bytes: usize);
    free = cuMemFree_v2(address: u64);
    set_bytes = cuMemsetD8_v2(address: u64, value: u8, bytes: usize);
    upload = cuMemcpyHtoD_v2(to: u64, from: *const c_void, bytes: usize);
    download = cuMemcpyDtoH_v2(to: *mut c_void, from: u64, bytes: usize);
    load_module = cuModuleLoadData(module: *mut Handle, image: *const c_void);
    function = cuModuleGetFunction(function: *mut Handle, module: Handle, name: *const c_char);
    occupancy = cuOccupancyMaxActiveBlocksPerMultiprocessor(
        blocks: *mut c_int,
        function: Handle,
        threads: c_int,
        shared_bytes: usize,
    );
    launch = cuLaunchKernel(
        function: Handle,
        blocks_x: c_uint,
        blocks_y: c_uint,
        blocks_z: c_uint,
        threads_x: c_uint,
        threads_y: c_uint,
        threads_z: c_uint,
        shared_bytes: c_uint,
        stream: Handle,
        arguments: *mut *mut c_void,
        extra: *mut *mut c_void,
    );
}

impl Libcuda {
    /// The driver, if it is installed. It stays loaded until the process ends.
    pub(crate) fn load() -> Option<&'static Self> {
        static DRIVER: LazyLock<Option<Libcuda>> =
            LazyLock::new(|| FILE_NAMES.iter().find_map(|name| Libcuda::open(name).ok()));
        DRIVER.as_ref()
    }

    /// The driver's own words for a failure.
    pub(crate) fn describe(&self, status: Status) -> String {
        let mut text = null();
        // SAFETY: the driver writes one pointer.
        if unsafe { (self.error_string)(status, &mut text) } != Status::SUCCESS {
            return "unknown error".into();
        }
        // SAFETY: on success it points to a constant string that ends in a NUL.
        unsafe { CStr::from_ptr(text) }.to_string_lossy().into()
    }
}
