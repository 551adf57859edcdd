//! Choosing the kernel for a frame, and the shape of each launch.

use parlife_model::Rect;

use super::{Job, Tiling, strips};
use crate::frame::Frame;

/// How a frame is shared among threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Layout {
    Strips,
    Tiles,
    /// These tiles in place of the fastest, so that a small grid can check any of them.
    Fixed(Tiling),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// One generation in strips, which counts the live cells that it stores, and those that differ
    /// from what they overwrite.
    Census,
    Strips {
        depth: u64,
    },
    Tiles(Tiling),
}

impl Layout {
    /// The layout of a frame around `part`, if strips pay from `large` cells on.
    pub(crate) fn of(part: Rect, large: u64) -> Self {
        // Tiles compute all their rows, however few the frame has.
        let computed = Rect {
            height: part.height.max(Tiling::LEAST_HEIGHT),
            ..Frame::around(part)
        };
        if computed.cells() < u128::from(large) {
            Self::Tiles
        } else {
            Self::Strips
        }
    }

    /// The first of the launches that advance a frame by one or more generations.
    pub(crate) fn first_launch(
        self,
        job: Job,
        area: Rect,
        generations: u64,
        multiprocessors: u64,
    ) -> Shape {
        match self {
            // A strip has the least to set up, and one generation wastes few of its rows.
            _ if generations == 1 => Shape::Strips { depth: 1 },
            Self::Strips => {
                let depth = strips::depths(job)
                    .into_iter()
                    .find(|&depth| depth <= generations);
                Shape::Strips {
                    depth: depth.unwrap_or(1),
                }
            }
            Self::Tiles => Shape::Tiles(Tiling::fastest(area, generations, multiprocessors)),
            Self::Fixed(tiling) => Shape::Tiles(Tiling {
                depth: tiling.depth.min(generations),
                ..tiling
            }),
        }
    }
}

impl Shape {
    /// The generations in the launch.
    pub(crate) fn depth(self) -> u64 {
        match self {
            Self::Census => 1,
            Self::Strips { depth } | Self::Tiles(Tiling { depth, .. }) => depth,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thin_frame_counts_as_all_that_tiles_would_compute() {
        let layout = |width, height| {
            Layout::of(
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
            [layout(1024, 1023), layout(1, 8191), layout(16256, 1)],
            [Layout::Tiles; 3]
        );
        assert_eq!(
            [layout(1024, 1024), layout(1, 8192), layout(16384, 1)],
            [Layout::Strips; 3]
        );
    }
}
