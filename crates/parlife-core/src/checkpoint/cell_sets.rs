//! The two forms in which a checkpoint holds a set of cells.

use std::io::{Read, Write};

use parlife_model::packed::{pack, unpack};
use parlife_model::{Quadtree, Result};

use super::blocks::damaged;
use crate::simulation::CellSet;

/// The byte before a set, from version 2 on. Version 1 has only runs.
const RUNS: u8 = 0;
const TREE: u8 = 1;

pub(super) fn write(cells: CellSet<'_>, mut out: impl Write) -> Result<()> {
    match cells {
        CellSet::Spans(source) => {
            out.write_all(&[RUNS])?;
            pack(source, out)
        }
        CellSet::Tree(tree) => {
            out.write_all(&[TREE])?;
            tree.pack(out)
        }
    }
}

/// Reads a tree whole, in at most `max_memory` bytes. Runs are read as their spans are taken.
pub(super) fn read<'a>(
    mut input: impl Read + 'a,
    version: u32,
    max_memory: u64,
) -> Result<CellSet<'a>> {
    let mut form = [RUNS];
    if version > 1 {
        input.read_exact(&mut form)?;
    }
    match form {
        [RUNS] => Ok(CellSet::Spans(Box::new(|sink| unpack(input, sink)))),
        [TREE] => Ok(CellSet::Tree(Quadtree::unpack(input, max_memory)?)),
        _ => Err(damaged("its cells are in no known form")),
    }
}
