//! The environment variables through which a user steers MPI.

/// The environment variable that names the library to load. The value `none` turns MPI off.
pub const LIBRARY_VARIABLE: &str = "PARLIFE_MPI_LIBRARY";

/// The environment variable that says how many seconds a rank waits for the others to start MPI.
pub(crate) const TIMEOUT_VARIABLE: &str = "PARLIFE_MPI_TIMEOUT";

/// The way out of any trouble with MPI, with which each message about it ends.
pub const HOW_TO_RUN_APART: &str = "To run each process on its own, set PARLIFE_MPI_LIBRARY=none";
