//! Pictures of a grid: PNG stills and GIF animations.
//!
//! A [`Framing`] chooses a [`View`], which divides a rectangle of the grid into *dots* of one or
//! many cells. A [`Raster`] counts the live cells of each dot and turns the counts into shades,
//! and each dot is painted as one or many pixels. Files are painted a row at a time, so a PNG takes
//! next to no memory, and a GIF only what its encoder needs for a frame.

mod animation;
mod changes;
mod difference;
mod framing;
mod paint;
mod raster;
mod shading;
mod spool;
mod still;
mod view;

pub use animation::Animation;
pub use difference::{Mark, write_difference};
pub use framing::{Crop, Framing};
pub use paint::colour;
pub use raster::Raster;
pub use shading::BRIGHTEST;
pub use still::write_png;
pub use view::{Scale, View};
