//! The engine that one rank holds.

use std::ops::{Deref, DerefMut};

use parlife_model::engine::{BlockEngine, Engine};
use parlife_model::{Result, Span};

/// The engine that one rank holds.
pub enum Held {
    /// One block, beside those of other ranks.
    Block(Box<dyn BlockEngine>),
    /// The whole grid.
    Grid(Box<dyn Engine>),
}

impl Held {
    pub(super) fn block(&self) -> Option<&dyn BlockEngine> {
        match self {
            Self::Block(block) => Some(&**block),
            Self::Grid(_) => None,
        }
    }

    pub(super) fn insert(&mut self, span: Span<'_>) -> Result<()> {
        match self {
            Self::Block(block) => block.insert(span),
            Self::Grid(grid) => grid.load(Box::new(|sink| sink(span))),
        }
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        match self {
            Self::Block(block) => block.flush(),
            Self::Grid(_) => Ok(()),
        }
    }
}

impl Deref for Held {
    type Target = dyn Engine;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Block(block) => &**block,
            Self::Grid(grid) => &**grid,
        }
    }
}

impl DerefMut for Held {
    fn deref_mut(&mut self) -> &mut Self::Target {
        match self {
            Self::Block(block) => &mut **block,
            Self::Grid(grid) => &mut **grid,
        }
    }
}
