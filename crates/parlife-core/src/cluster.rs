//! One grid across several processes.
//!
//! A [`Cluster`] is a group of *ranks* that all run the same program, as in MPI. Each rank holds
//! one block of a [`Simulation`](crate::Simulation), and every rank calls the same methods of it
//! in the same order. Rank 0 alone reads and writes.
//!
//! ```
//! use parlife_core::cluster::Cluster;
//! use parlife_core::{Edges, Grid, Result, Rule, Simulation, Soup};
//!
//! let job = |cluster: &Cluster| -> Result<_> {
//!     let grid = Grid::new(300, 200, Edges::Wrap)?;
//!     let mut life = Simulation::on(cluster, grid, Rule::LIFE, &cluster.settings())?;
//!     life.fill(Soup::new(0.5, 1)?)?;
//!     life.advance(100)?;
//!     Ok(life.hash())
//! };
//! let alone = job(&Cluster::solo())?;
//! for hash in Cluster::on_threads(3, job) {
//!     assert_eq!(hash?, alone);
//! }
//! # Ok::<(), parlife_core::Error>(())
//! ```

pub use parlife_cluster::{Cluster, Communicator, Invocation, Workload};
