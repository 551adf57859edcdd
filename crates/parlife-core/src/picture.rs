//! Pictures of a grid: PNG stills and GIF animations.
//!
//! ```
//! use parlife_core::picture::{self, Framing};
//! use parlife_core::{Grid, Edges, Rule, Settings, Simulation};
//!
//! let mut life = Simulation::new(Grid::new(16, 16, Edges::Wrap)?, Rule::LIFE, &Settings::default())?;
//! life.set_cells([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])?;
//! let mut png = Vec::new();
//! picture::write_png(&life, Framing::default(), &mut png)?;
//! assert!(png.starts_with(b"\x89PNG"));
//! # Ok::<(), parlife_core::Error>(())
//! ```

pub use parlife_formats::picture::{
    Animation, BRIGHTEST, Crop, Framing, Mark, Raster, Scale, View, colour, write_difference,
    write_png,
};
