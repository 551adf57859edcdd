//! The two binary interfaces of MPI, as their `mpi.h` files define them.
//!
//! They differ in the type of a handle, which is a pointer in Open MPI and an `int` in MPICH, and
//! in the values of constants. The functions have the same shape in both, so they are declared
//! once over the handle type `H`.

use std::error::Error as _;
use std::ffi::{c_char, c_int, c_void};
use std::path::Path;
use std::time::Duration;

use libloading::Library;

/// `MPI_THREAD_SERIALIZED` in both interfaces: any thread may call, one at a time.
pub(crate) const THREAD_SERIALIZED: c_int = 2;

/// Over UCX's TCP, `MPI_Finalize` in MPICH 4.0 can hang: a rank whose peers have answered its
/// goodbyes stops listening, and never answers theirs (pmodels/mpich pull request 6596). If all ranks
/// have stopped polling before any says goodbye, each says its own before it answers another's.
const MPICH_FINALIZE_DELAY: Duration = Duration::from_millis(100);

const OPEN_MPI_ANY_SOURCE: c_int = -1;

const MPICH_COMM_WORLD: c_int = 0x4400_0000;
const MPICH_BYTE: c_int = 0x4c00_010d;
const MPICH_ANY_SOURCE: c_int = -2;

/// Room for an `MPI_Status`, which has 24 bytes in Open MPI and 20 in MPICH. Only MPI reads it.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Status([u64; 4]);

/// What this crate uses of one MPI library: three constants and nine functions.
///
/// Their results need no checking, because MPI's default error handler ends the job.
pub(crate) struct Functions<H> {
    pub(crate) world: H,
    pub(crate) byte: H,
    pub(crate) any_source: c_int,
    /// How long a rank must keep out of MPI before it shuts it down.
    pub(crate) finalize_delay: Duration,
    pub(crate) init_thread:
        unsafe extern "C" fn(*mut c_int, *mut *mut *mut c_char, c_int, *mut c_int) -> c_int,
    pub(crate) comm_rank: unsafe extern "C" fn(H, *mut c_int) -> c_int,
    pub(crate) comm_size: unsafe extern "C" fn(H, *mut c_int) -> c_int,
    pub(crate) issend: unsafe extern "C" fn(*const u8, c_int, H, c_int, c_int, H, *mut H) -> c_int,
    pub(crate) test: unsafe extern "C" fn(*mut H, *mut c_int, *mut Status) -> c_int,
    pub(crate) improbe:
        unsafe extern "C" fn(c_int, c_int, H, *mut c_int, *mut H, *mut Status) -> c_int,
    pub(crate) get_count: unsafe extern "C" fn(*const Status, H, *mut c_int) -> c_int,
    pub(crate) mrecv: unsafe extern "C" fn(*mut u8, c_int, H, *mut H, *mut Status) -> c_int,
    pub(crate) finalize: unsafe extern "C" fn() -> c_int,
}

/// An Open MPI handle.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct OpenMpiHandle(*mut c_void);

// SAFETY: only MPI looks behind a handle, and `World` has checked that any thread may call MPI.
unsafe impl Send for OpenMpiHandle {}

/// A loaded library, by its binary interface.
pub(crate) enum Abi {
    OpenMpi(Functions<OpenMpiHandle>),
    Mpich(Functions<c_int>),
}

impl Abi {
    /// Tells the interfaces apart by a symbol that each one's header needs.
    pub(crate) fn of(library: &'static Library) -> Result<Self, String> {
        // SAFETY: the address of any symbol is a valid raw pointer.
        let address = |name| unsafe { symbol::<*mut c_void>(library, name) }.map(OpenMpiHandle);
        if let Ok(world) = address("ompi_mpi_comm_world") {
            let byte = address("ompi_mpi_byte")?;
            // SAFETY: this is Open MPI, and these are its handle type and constants.
            unsafe { Functions::find(library, world, byte, OPEN_MPI_ANY_SOURCE, Duration::ZERO) }
                .map(Self::OpenMpi)
        } else if address("MPIR_Dup_fn").is_ok() {
            // SAFETY: this has MPICH's interface, and these are its handle type and constants.
            unsafe {
                Functions::find(
                    library,
                    MPICH_COMM_WORLD,
                    MPICH_BYTE,
                    MPICH_ANY_SOURCE,
                    MPICH_FINALIZE_DELAY,
                )
            }
            .map(Self::Mpich)
        } else {
            Err("it is neither Open MPI nor of the MPICH family".into())
        }
    }
}

impl<H> Functions<H> {
    /// # Safety
    ///
    /// `H` must be the library's handle type, and the next arguments its `MPI_COMM_WORLD`,
    /// `MPI_BYTE` and `MPI_ANY_SOURCE`.
    unsafe fn find(
        library: &'static Library,
        world: H,
        byte: H,
        any_source: c_int,
        finalize_delay: Duration,
    ) -> Result<Self, String> {
        // SAFETY: given `H`, each field's type is the one that the MPI standard gives the function.
        unsafe {
            Ok(Self {
                world,
                byte,
                any_source,
                finalize_delay,
                init_thread: symbol(library, "MPI_Init_thread")?,
                comm_rank: symbol(library, "MPI_Comm_rank")?,
                comm_size: symbol(library, "MPI_Comm_size")?,
                issend: symbol(library, "MPI_Issend")?,
                test: symbol(library, "MPI_Test")?,
                improbe: symbol(library, "MPI_Improbe")?,
                get_count: symbol(library, "MPI_Get_count")?,
                mrecv: symbol(library, "MPI_Mrecv")?,
                finalize: symbol(library, "MPI_Finalize")?,
            })
        }
    }
}

/// # Safety
///
/// `T` must be a pointer to what the symbol is.
unsafe fn symbol<T: Copy>(library: &'static Library, name: &str) -> Result<T, String> {
    // SAFETY: the caller vouches for the type, and the library is never unloaded.
    unsafe { library.get(name) }
        .map(|symbol| *symbol)
        .map_err(|_| format!("it has no {name}"))
}

/// Loads a library for good, since MPI leaves threads and exit handlers behind.
pub(crate) fn open(name: &Path) -> Result<&'static Library, String> {
    // SAFETY: this runs the library's initialisers, as linking to it would. The user chose it, by
    // name or through the launcher and the library path.
    let library = unsafe {
        cfg_select! {
            // Open MPI's plug-ins look for its symbols in the global scope.
            unix => {{
                use libloading::os::unix;
                unix::Library::open(Some(name), unix::RTLD_NOW | unix::RTLD_GLOBAL).map(Library::from)
            }}
            _ => Library::new(name),
        }
    };
    match library {
        Ok(library) => Ok(Box::leak(Box::new(library))),
        Err(error) => Err(error.source().unwrap_or(&error).to_string()),
    }
}
