//! What a person should be told, although nothing has failed.

use std::fmt;

use parlife_formats::picture::Scale;
use parlife_model::Error;

/// Something that a person should be told, in the words of its `Display`. Only rank 0 gets any.
#[derive(Debug)]
#[non_exhaustive]
pub enum Notice {
    /// The job goes on from an earlier run of it, which its checkpoint file holds.
    Resuming {
        /// The checkpoint file.
        file: String,
        /// How far that run had got.
        generation: u64,
    },
    /// The job stops short of its end, and its checkpoint file holds this generation.
    StoppedAndSaved(u64),
    /// The job has run out of memory, and could not be saved either.
    NotSaved(Error),
    /// The file is exact, but has coordinates that are above the limit for input.
    BeyondReadableRange,
    /// The picture would have been too large at the scale that was asked for, and has this one.
    ScaleLowered(Scale),
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Resuming { file, generation } => {
                write!(f, "going on from generation {generation} in {file}")
            }
            Self::StoppedAndSaved(generation) => {
                write!(f, "stopped and saved at generation {generation}")
            }
            Self::NotSaved(error) => write!(f, "not saved: {error}"),
            Self::BeyondReadableRange => f.write_str(
                "cells have moved past 2^60: the result is exact, but only a checkpoint can be read back",
            ),
            Self::ScaleLowered(scale) => {
                write!(
                    f,
                    "the pattern is too large for --scale, and is drawn at {scale}"
                )
            }
        }
    }
}
