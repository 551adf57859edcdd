//! An exact Game of Life simulator for large grids.
//!
//! A [`Simulation`] holds cells on a [`Grid`] and advances them under a [`Rule`]. Its results do not
//! depend on the instruction set, the threads or the ranks that its [`Settings`] choose.
//!
//! # Put cells in, advance them, read them out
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
//! # Load a file
//!
//! ```
//! use parlife_core::formats::Reader;
//! use parlife_core::{Rule, Settings, Simulation};
//!
//! let reader = Reader::open("x = 3, y = 3\nb2o$2o$bo!".as_bytes(), None)?;
//! let header = reader.header();
//! let grid = header.resolve_grid(None, None)?;
//! let mut life = Simulation::new(grid, header.rule.unwrap_or(Rule::LIFE), &Settings::default())?;
//! life.load(|sink| reader.read_cells(grid, sink))?;
//! life.advance(1103)?;
//! assert_eq!(life.population(), 116);
//! # Ok::<(), parlife_core::Error>(())
//! ```
//!
//! # Fill a grid at random and count
//!
//! ```
//! use parlife_core::{Edges, Grid, Settings, Simulation, Soup};
//!
//! let settings = Settings { count_births: true, ..Settings::default() };
//! let mut life = Simulation::new(Grid::new(1000, 700, Edges::Dead)?, "B36/S23".parse()?, &settings)?;
//! life.fill(Soup::new(0.5, 1)?)?;
//! let first = life.population();
//! life.advance(100)?;
//!
//! let totals = life.totals().expect("births are being counted");
//! assert_eq!(u128::from(first) + totals.births - totals.deaths, u128::from(life.population()));
//! # Ok::<(), parlife_core::Error>(())
//! ```
//!
//! # Where to go next
//!
//! | To | See |
//! |---|---|
//! | Load and save files | [`formats`], [`files`] |
//! | Stream a large grid out as packed bits | [`Simulation::for_each_span`] |
//! | Draw PNG and GIF pictures | [`picture`] |
//! | Share a grid among ranks | [`cluster`] |
//! | Test a program of your own | [`mod@reference`] |
//! | Write an engine for other hardware | [`engine`], [`circuit`] |

pub mod cluster;
pub mod engine;
pub mod ensemble;
pub mod files;
pub mod picture;
mod simulation;

pub use parlife_formats as formats;
pub use parlife_model::{
    Axis, CellHash, CellSource, Cycle, Edges, EngineChoice, Error, ErrorKind, Grid,
    MAX_GENERATIONS, Rect, Result, Rule, Settings, Shortfall, Soup, Span, SpanSink, SpanSource,
    Totals, U256, circuit, machine, reference, wide_integer,
};
pub use parlife_simd::Isa;
pub use simulation::{Row, Simulation, checkpoint};
