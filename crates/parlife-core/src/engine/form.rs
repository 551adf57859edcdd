//! The forms in which the processor can hold a whole grid.

use parlife_cpu::one_piece::{Layout, OnePieceEngine};
use parlife_cpu::tiles::TiledEngine;
use parlife_hashlife::HashLifeEngine;
use parlife_model::engine::{BlockEngine, Engine};
use parlife_model::{Grid, Result, Rule, Settings, Span};

/// Which of the processor's engines.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Tiles,
    OnePiece(Layout),
    HashLife,
}

/// One of the processor's engines. Its type stays known, so that the policy can ask it what only
/// that engine knows.
pub(super) enum Form {
    Tiles(Box<TiledEngine>),
    OnePiece(Box<OnePieceEngine>),
    HashLife(Box<HashLifeEngine>),
}

impl Form {
    /// An empty grid.
    pub(super) fn new(kind: Kind, grid: Grid, rule: Rule, settings: &Settings) -> Result<Self> {
        Ok(match kind {
            Kind::Tiles => Self::Tiles(TiledEngine::new(grid, grid.area(), rule, settings)?.into()),
            Kind::OnePiece(layout) => {
                Self::OnePiece(OnePieceEngine::new(grid, layout, rule, settings)?.into())
            }
            Kind::HashLife => Self::HashLife(HashLifeEngine::new(grid, rule, settings)?.into()),
        })
    }

    pub(super) fn try_clone(&self) -> Result<Self> {
        Ok(match self {
            Self::Tiles(tiles) => Self::Tiles(tiles.try_clone()?.into()),
            Self::OnePiece(piece) => Self::OnePiece(piece.try_clone()?.into()),
            Self::HashLife(hashlife) => Self::HashLife(hashlife.try_clone()?.into()),
        })
    }

    #[inline]
    pub(super) fn engine(&self) -> &dyn Engine {
        match self {
            Self::Tiles(tiles) => &**tiles,
            Self::OnePiece(piece) => &**piece,
            Self::HashLife(hashlife) => &**hashlife,
        }
    }

    #[inline]
    pub(super) fn engine_mut(&mut self) -> &mut dyn Engine {
        match self {
            Self::Tiles(tiles) => &mut **tiles,
            Self::OnePiece(piece) => &mut **piece,
            Self::HashLife(hashlife) => &mut **hashlife,
        }
    }

    pub(super) fn into_engine(self) -> Box<dyn Engine> {
        match self {
            Self::Tiles(tiles) => tiles,
            Self::OnePiece(piece) => piece,
            Self::HashLife(hashlife) => hashlife,
        }
    }

    /// One step of a load, during which the form may change. [`Form::flush`] ends it.
    #[inline]
    pub(super) fn insert(&mut self, span: Span<'_>) -> Result<()> {
        match self {
            Self::Tiles(tiles) => tiles.insert(span)?,
            Self::OnePiece(piece) => piece.insert(span),
            Self::HashLife(hashlife) => hashlife.load(Box::new(|sink| sink(span)))?,
        }
        Ok(())
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        match self {
            Self::Tiles(tiles) => tiles.flush(),
            Self::OnePiece(_) | Self::HashLife(_) => Ok(()),
        }
    }
}
