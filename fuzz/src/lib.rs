//! What the fuzz targets do with their bytes. Any input must give cells on the grid or a short,
//! printable error.

use std::io::{self, Read};

use parlife_core::checkpoint::{self, Opened};
use parlife_core::formats::answer::Answer;
use parlife_core::formats::{Alive, Description, Format, ReadOptions, Reader, write_macrocell};
use parlife_core::{Edges, Error, Grid, Result, Rule, Span};

/// The limit that readers are given, which is far below the fuzzer's own.
const MAX_MEMORY: u64 = 1 << 20;

/// Reads a pattern, first with no options and then with some that its last byte picks.
pub fn read_pattern(format: Option<Format>, bytes: &[u8]) {
    let plain = ReadOptions {
        format,
        max_memory: Some(MAX_MEMORY),
        ..ReadOptions::default()
    };
    check_message(read_cells(bytes, &plain, None));

    let Some((&choice, bytes)) = bytes.split_last() else {
        return;
    };
    let is_chosen = |bit: u8| choice >> bit & 1 == 1;
    let looks = [
        Alive::Symbol('O'),
        Alive::Symbol('#'),
        Alive::Symbol('0'),
        Alive::Black,
    ];
    let options = ReadOptions {
        rule: is_chosen(0).then_some(Rule::LIFE),
        skip: is_chosen(1).into(),
        transpose: is_chosen(2),
        alive: is_chosen(3).then_some(looks[usize::from(choice >> 6)]),
        ..plain
    };
    let size = is_chosen(4).then_some((70, 9));
    // Long inputs reach the ends of the readers' buffers and samples.
    let tail = if is_chosen(5) && choice >> 6 == 3 {
        bytes[bytes.len() / 2..].repeat(200_000 / (bytes.len() + 1))
    } else {
        Vec::new()
    };
    check_message(read_cells(bytes.chain(&tail[..]), &options, size));
}

fn read_cells(source: impl Read, options: &ReadOptions, size: Option<(u64, u64)>) -> Result<()> {
    let reader = Reader::open_with(source, options)?;
    let grid = reader.header().resolve_grid(size, None)?;
    if let Some(tree) = reader.tree(grid)? {
        let bounds = tree.bounds();
        assert_eq!(
            bounds.and_then(|live| grid.area().intersection(live)),
            bounds
        );
        write_macrocell(&tree, &Description::new(grid), MAX_MEMORY, io::sink())?;
    }
    reader.read_cells(grid, &mut sink(grid))
}

/// Reads another program's output, as a listing and as rows.
pub fn read_answer(bytes: &[u8]) {
    for format in [Format::Listing, Format::Rows] {
        check_message(read_entries(bytes, format));
    }
}

fn read_entries(bytes: &[u8], format: Format) -> Result<()> {
    let mut answer = Answer::open(bytes, Grid::new(6, 4, Edges::Wrap)?)?;
    answer.detect()?;
    answer.read(format, &mut |_, _| Ok(()))
}

/// Reads a checkpoint's header and cells.
pub fn read_checkpoint(bytes: &[u8]) {
    let options = ReadOptions {
        max_memory: Some(MAX_MEMORY),
        ..ReadOptions::default()
    };
    match checkpoint::open_with(bytes, &options) {
        Ok(Opened::Checkpoint(reader)) => {
            let grid = reader.header().grid;
            check_message(reader.read_cells(&mut sink(grid)));
        }
        other => check_message(other.map(drop)),
    }
}

/// Takes cells as a simulation does, up to the limit on memory.
fn sink(grid: Grid) -> impl FnMut(Span<'_>) -> Result<()> {
    let mut needed = 0;
    move |span| {
        if let Some(cells) = span.live_part() {
            assert_eq!(
                grid.area().intersection(cells),
                Some(cells),
                "outside {grid}"
            );
        }
        needed += size_of_val(span.bits) as u128;
        if needed > u128::from(MAX_MEMORY) {
            let available = MAX_MEMORY;
            return Err(Error::memory(needed, available));
        }
        Ok(())
    }
}

fn check_message(outcome: Result<()>) {
    if let Err(error) = outcome {
        let message = error.to_string();
        assert!(message.len() < 1000, "{message}");
        assert!(!message.contains(char::is_control), "{message:?}");
    }
}
