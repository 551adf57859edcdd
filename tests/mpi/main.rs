//! The command under real MPI launchers, which are Debian's two. To try another, give its command
//! line in `TEST_MPIRUN` and its library in `TEST_MPI_LIBRARY`.
#![cfg(unix)]

mod failures;
mod inheritance;
mod libraries;
mod long_runs;
mod results;
mod site;
mod task_farms;
