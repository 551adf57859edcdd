//! An exact Game of Life simulator for large grids. It can do all that the `parlife` command can.
//!
//! A [`Simulation`] holds cells on a [`Grid`] and advances them under a [`Rule`]. An [`Input`] makes
//! one, an [`Output`] writes one, and a [`Job`] does both with a long run in between. No result
//! depends on the instruction set, the threads, the ranks or the device that compute it.
//!
//! # Load, advance and save
//!
//! ```
//! use parlife_core::{Input, Output, Settings};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("ash.rle.gz");
//! let r_pentomino = Input::text("x = 3, y = 3\nb2o$2o$bo!");
//! let mut life = r_pentomino.load(&Settings::default())?;
//! life.advance(1103)?;
//! assert_eq!(life.population(), 116);
//!
//! Output::file(&path).write(&life)?;
//! assert_eq!(Input::file(&path).load(&Settings::default())?.hash(), life.hash());
//! # Ok::<(), parlife_core::Error>(())
//! ```
//!
//! # Put cells in, and read them out
//!
//! Memory follows the live cells, so a vast grid is an ordinary one.
//!
//! ```
//! use parlife_core::{Edges, Grid, Rule, Settings, Simulation};
//!
//! let grid = Grid::new(1_000_000_000_000, 1_000_000_000_000, Edges::Wrap)?;
//! let mut life = Simulation::new(grid, Rule::LIFE, &Settings::default())?;
//! life.set_cells([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])?;
//! life.advance(4000)?;
//! assert_eq!(life.cells()?, [(1001, 1000), (1002, 1001), (1000, 1002), (1001, 1002), (1002, 1002)]);
//! # Ok::<(), parlife_core::Error>(())
//! ```
//!
//! # Run a random grid until it settles
//!
//! ```
//! use parlife_core::{Destination, Input, Job, Settings};
//!
//! let mut csv = Vec::new();
//! let finished = Job::new(Input::soup(0.5, (64, 64), 4))
//!     .generations(100_000)
//!     .until_settled(true)
//!     .series(Destination::writer(&mut csv))
//!     .run(&Settings::default())?;
//!
//! let cycle = finished.cycle().expect("so small a soup settles in time");
//! assert_eq!(finished.simulation().generation(), cycle.transient);
//! assert!(csv.starts_with(b"generation,population,births,deaths,activity\n0,"));
//! # Ok::<(), parlife_core::Error>(())
//! ```
//!
//! # Tell one error from another
//!
//! ```
//! use parlife_core::{ErrorKind, Input, Settings};
//!
//! let error = Input::file("no such file.rle").load(&Settings::default()).err().unwrap();
//! assert_eq!((error.kind(), error.file()), (ErrorKind::Io, Some("no such file.rle")));
//! ```
//!
//! # Where to go next
//!
//! | To | See |
//! |---|---|
//! | Choose threads, memory or a GPU | [`Settings`], [`MachineOptions`], and the crate `parlife-cuda` |
//! | Follow a run, stop it, and take it up again | [`Job`], [`job::Observer`], [`checkpoint`] |
//! | Run many soups and take their means | [`ensemble`] |
//! | Identify an object, or take a census | [`objects`] |
//! | Advance arrays of bytes, one or many | [`Batch`] |
//! | Change a file's format | [`convert()`] |
//! | Draw PNG and GIF pictures | [`Output`], or [`picture`] for their parts |
//! | Stream cells that no simulation holds | [`formats`] |
//! | Hold far more cells than memory has bits | [`Quadtree`], [`Simulation::tree`] |
//! | Read a count or a size as people type it | [`parse`] |
//! | Share a grid among ranks | [`cluster`], and the crate `parlife-mpi` |
//! | Test a program of your own | [`mod@reference`], and the crate `parlife-check` |
//! | Write an engine for other hardware | [`engine`] |

mod batch;
pub mod checkpoint;
pub mod cluster;
mod convert;
pub mod engine;
pub mod ensemble;
mod files;
pub mod formats;
mod input;
pub mod job;
mod machine_options;
mod notice;
pub mod objects;
mod output;
pub mod parse;
pub mod picture;
mod simulation;

pub use parlife_formats::Format;
pub use parlife_model::{
    Axis, CellHash, CellSource, Cycle, Edges, EngineChoice, Error, ErrorKind, Grid,
    MAX_GENERATIONS, Neighbourhood, Quadtree, Rect, Result, Rule, Settings, Shortfall, Soup, Span,
    SpanSink, SpanSource, Totals, U256, quadtree, reference,
};
pub use parlife_simd::Isa;

pub use self::batch::Batch;
pub use self::convert::convert;
pub use self::files::{Destination, Source};
pub use self::input::{Input, InputHeader, OpenInput};
pub use self::job::Job;
pub use self::machine_options::MachineOptions;
pub use self::notice::Notice;
pub use self::output::{Output, Region};
pub use self::simulation::{Row, Simulation};
