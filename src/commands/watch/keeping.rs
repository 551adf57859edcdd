//! Keeping generations: the first to start again from, and any other as a file.

use std::io::Seek;
use std::path::Path;

use parlife_core::{Input, Output, Result, Settings, Simulation, Source, checkpoint};
use tempfile::SpooledTempFile;

/// A larger start waits in a temporary file, so that it leaves the memory to the run.
const MOST_BYTES_IN_MEMORY: usize = 16 << 20;

/// More cells are saved as `mc`, which is quick to write however many they are.
const MOST_CELLS_AS_RLE: u128 = 10_000_000;

/// The first generation, as a checkpoint. The input itself may have been a pipe.
pub(super) struct Start {
    checkpoint: SpooledTempFile,
}

impl Start {
    pub(super) fn keep(simulation: &Simulation) -> Result<Self> {
        let mut checkpoint = SpooledTempFile::new(MOST_BYTES_IN_MEMORY);
        simulation.save(checkpoint::Job::ending_at(simulation), &mut checkpoint)?;
        Ok(Self { checkpoint })
    }

    pub(super) fn load(&mut self, settings: &Settings) -> Result<Simulation> {
        self.checkpoint.rewind()?;
        Input::new(Source::reader(&mut self.checkpoint)).load(settings)
    }
}

/// Writes the present generation to a new file in the working directory, and gives its name.
pub(super) fn save(simulation: &Simulation) -> Result<String> {
    let generation = simulation.generation();
    let extension = match simulation.population() {
        ..=MOST_CELLS_AS_RLE => "rle",
        _ => "mc",
    };
    let mut name = format!("generation-{generation}.{extension}");
    let mut copy = 1;
    while Path::new(&name).symlink_metadata().is_ok() {
        copy += 1;
        name = format!("generation-{generation}-{copy}.{extension}");
    }
    Output::file(&name).write(simulation)?;
    Ok(name)
}
