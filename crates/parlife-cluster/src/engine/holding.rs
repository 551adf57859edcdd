//! What one rank holds of a grid.

use parlife_model::engine::{BlockEngine, Engine};
use parlife_model::{Grid, Rect, Result, Rule, Settings};

/// How a grid is laid over the ranks, and what makes their engines.
#[derive(Clone, Copy)]
pub enum Distribution {
    /// Each rank has a block.
    Blocks {
        /// Makes an empty engine for a block.
        create: CreateBlock,
        /// Whether [`Settings::max_memory`] limits the cells, so that the ranks must watch it.
        in_host_memory: bool,
    },
    /// Rank 0 has the whole grid, in an engine that this function makes.
    OnRoot(fn(Grid, Rule, &Settings) -> Result<Box<dyn Engine>>),
}

type CreateBlock = fn(Grid, Rect, Rule, &Settings) -> Result<Box<dyn BlockEngine>>;

impl Distribution {
    pub(super) fn is_in_blocks(self) -> bool {
        matches!(self, Self::Blocks { .. })
    }

    /// Whether one rank may run out of memory while others go on.
    pub(super) fn needs_memory_watched(self) -> bool {
        matches!(
            self,
            Self::Blocks {
                in_host_memory: true,
                ..
            }
        )
    }
}

/// One rank's engine.
pub(super) enum Holding {
    /// There are more ranks than cells, or rank 0 has them all.
    Nothing,
    Block(Box<dyn BlockEngine>),
    Grid(Box<dyn Engine>),
}

impl Holding {
    pub(super) fn engine(&self) -> Option<&dyn Engine> {
        match self {
            Self::Nothing => None,
            Self::Block(block) => Some(&**block),
            Self::Grid(grid) => Some(&**grid),
        }
    }

    pub(super) fn engine_mut(&mut self) -> Option<&mut (dyn Engine + 'static)> {
        match self {
            Self::Nothing => None,
            Self::Block(block) => Some(&mut **block),
            Self::Grid(grid) => Some(&mut **grid),
        }
    }

    pub(super) fn block(&self) -> Option<&dyn BlockEngine> {
        match self {
            Self::Block(block) => Some(&**block),
            Self::Nothing | Self::Grid(_) => None,
        }
    }
}
