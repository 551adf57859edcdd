//! The code that runs on the GPU. Each kernel's generator stands beside the function that launches it.

mod advance;
mod quad;
mod read;
mod write;

use parlife_model::{SPLITMIX_ROUNDS, SPLITMIX_STEP};

pub(crate) use self::advance::{
    COUNTERS, HEIGHTS, Job, Layout, Shape, Step, Tiling, strips, tiles,
};
pub(crate) use self::read::Survey;
pub(crate) use self::write::{Cells, Placement};
use crate::ptx::{Code, Long};

/// Everything that decides a kernel's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kernel {
    Strips(strips::Variant),
    Tiles(tiles::Variant),
    Clear,
    Copy,
    Fill,
    Paste,
    Scatter,
    Read,
    Survey,
}

impl Kernel {
    pub(crate) fn code(self) -> Code {
        let code = Code::default();
        match self {
            Self::Strips(variant) => strips::advance(&code, variant),
            Self::Tiles(variant) => tiles::advance(&code, variant),
            Self::Clear => write::clear(&code),
            Self::Copy => write::copy(&code),
            Self::Fill => write::fill(&code),
            Self::Paste => write::paste(&code),
            Self::Scatter => write::scatter(&code),
            Self::Read => read::read(&code),
            Self::Survey => read::survey(&code),
        }
        code
    }
}

/// Output `index` of SplitMix64 seeded with `seed`.
fn splitmix<'a>(seed: Long<'a>, index: Long<'a>) -> Long<'a> {
    let state = seed + (index + 1) * SPLITMIX_STEP;
    SPLITMIX_ROUNDS
        .into_iter()
        .fold(state, |z, (shift, factor)| {
            (z ^ z >> u64::from(shift)) * factor
        })
}
