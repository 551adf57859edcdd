//! Choosing the kernel for a frame, and cutting an advance into launches.

use parlife_model::{Rect, Result};

use super::operands::Operands;
use super::strips::{StripKernel, strip_depths};
use super::tile_shape::TileShape;
use super::tiles;
use super::variant::Variant;
use crate::frame::Frame;

/// Which kernel advances a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum KernelChoice {
    Strips,
    Tiles,
    /// These tiles in place of the fastest, so that a small grid can check any of them.
    Fixed(TileShape),
}

/// One launch of a kernel. Its *depth* is the generations that it advances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Launch {
    /// One generation in strips, which counts the live cells that it stores, and those that differ
    /// from what they overwrite.
    Sample,
    Strips {
        depth: u64,
    },
    Tiles(TileShape),
}

impl KernelChoice {
    /// The choice for a frame around `part`, if strips pay from so many cells on.
    pub(crate) fn of(part: Rect, strips_from: u64) -> Self {
        // Tiles compute all their rows, however few the frame has.
        let computed = Rect {
            height: part.height.max(TileShape::LEAST_HEIGHT),
            ..Frame::around(part)
        };
        if computed.cells() < u128::from(strips_from) {
            Self::Tiles
        } else {
            Self::Strips
        }
    }

    /// The first of the launches that advance a frame by one or more generations.
    pub(crate) fn first_launch(
        self,
        variant: Variant,
        area: Rect,
        generations: u64,
        multiprocessors: u64,
    ) -> Launch {
        match self {
            // A strip has the least to set up, and one generation wastes few of its rows.
            _ if generations == 1 => Launch::Strips { depth: 1 },
            Self::Strips => {
                let mut depths = strip_depths(variant).into_iter();
                let depth = depths.find(|&depth| depth <= generations).unwrap_or(1);
                Launch::Strips { depth }
            }
            Self::Tiles => Launch::Tiles(TileShape::fastest(area, generations, multiprocessors)),
            Self::Fixed(shape) => {
                let depth = shape.depth.min(generations);
                Launch::Tiles(TileShape { depth, ..shape })
            }
        }
    }
}

impl Launch {
    pub(crate) fn depth(self) -> u64 {
        match self {
            Self::Sample => 1,
            Self::Strips { depth } => depth,
            Self::Tiles(shape) => shape.depth,
        }
    }

    /// Starts the kernel, and does not wait for it.
    pub(crate) fn start(self, variant: Variant, operands: &Operands<'_>) -> Result<()> {
        match self {
            Self::Sample | Self::Strips { .. } => {
                let kernel = StripKernel {
                    variant,
                    depth: self.depth(),
                    takes_sample: self == Self::Sample,
                };
                kernel.launch(operands)
            }
            Self::Tiles(shape) => tiles::launch(variant, shape, operands),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thin_frame_counts_as_all_that_tiles_would_compute() {
        let choice = |width, height| {
            KernelChoice::of(
                Rect {
                    x: 0,
                    y: 0,
                    width,
                    height,
                },
                1 << 20,
            )
        };
        assert_eq!(
            [choice(1024, 1023), choice(1, 8191), choice(16256, 1)],
            [KernelChoice::Tiles; 3]
        );
        assert_eq!(
            [choice(1024, 1024), choice(1, 8192), choice(16384, 1)],
            [KernelChoice::Strips; 3]
        );
    }
}
