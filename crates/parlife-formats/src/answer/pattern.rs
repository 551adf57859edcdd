//! Reading an answer in a format that has a reader of its own. The first fault ends it.

use parlife_model::{Grid, Result};

use super::entry::{Entry, EntrySink, Fault};
use crate::metadata::format::Format;
use crate::metadata::options::ReadOptions;
use crate::reader::Reader;
use crate::stream::input::{Input, is_complaint};
use crate::stream::unpacked::Unpacked;

pub(super) fn read(
    input: Input<'_>,
    format: Format,
    grid: Grid,
    sink: &mut EntrySink<'_>,
) -> Result<()> {
    let mut sink_failed = false;
    let outcome = read_cells(input, format, grid, &mut |line, entry| {
        sink(line, entry).inspect_err(|_| sink_failed = true)
    });
    match outcome {
        Err(error) if is_complaint(&error) && !sink_failed => {
            let fault = Entry::Fault(Fault::Unreadable, error.cause().into());
            sink(error.line().unwrap_or(1), fault)
        }
        outcome => outcome,
    }
}

fn read_cells(
    input: Input<'_>,
    format: Format,
    grid: Grid,
    sink: &mut EntrySink<'_>,
) -> Result<()> {
    let options = ReadOptions {
        format: Some(format),
        ..ReadOptions::default()
    };
    let reader = Reader::open_unpacked(Unpacked(input), &options)?;
    if let Some(stated) = reader.header().grid
        && let Some((width, height)) = stated.size()
    {
        sink(1, Entry::Size { width, height })?;
        if stated.size() != grid.size() {
            let cause = format!("the cells are on {stated}, expected {grid}");
            sink(1, Entry::Fault(Fault::RowCount, cause))?;
        }
    }
    reader.read_cells(grid, &mut |span| {
        let left = span.x.wrapping_sub(grid.x.zero()) as i64;
        let y = span.y.wrapping_sub(grid.y.zero()) as i64;
        for (&bits, x) in span.bits.iter().zip((left..).step_by(64)) {
            sink(1, Entry::Cells { x, y, bits })?;
        }
        Ok(())
    })
}
