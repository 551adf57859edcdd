//! Keeping an animation's frames until the run is over.

use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};

use integer_encoding::{VarInt, VarIntReader, VarIntWriter};
use parlife_model::{Error, Result};
use tempfile::SpooledTempFile;

use super::raster::{RowCounter, RowSink};
use super::view::{Count, View, lit_dots};

/// Frames stay in memory up to this many bytes.
pub(super) const SPOOL_BYTES: usize = 16 << 20;

/// Rows of counts, in memory or in a temporary file.
///
/// A row is its length in bytes, and then two numbers for each dot that is not empty: the step from
/// the column of the one before, and the count. All are varints, and most take one byte.
pub(super) struct Spool {
    file: BufWriter<SpooledTempFile>,
    /// The bytes of one row.
    row: Vec<u8>,
}

/// A frame in a [`Spool`].
#[derive(Clone, Copy)]
pub(super) struct StoredFrame {
    /// The view in which it was counted.
    pub(super) view: View,
    /// The place of its first row.
    pub(super) start: u64,
}

impl Spool {
    pub(super) fn new() -> Self {
        Self {
            file: BufWriter::new(SpooledTempFile::new(SPOOL_BYTES)),
            row: Vec::new(),
        }
    }

    pub(super) fn leave_memory(&mut self) -> Result<()> {
        self.file.get_mut().roll().map_err(spool_error)
    }

    /// The place of the next row.
    pub(super) fn position(&mut self) -> Result<u64> {
        self.file.stream_position().map_err(spool_error)
    }

    pub(super) fn add_row(&mut self, counts: &[Count]) -> Result<()> {
        self.row.clear();
        let mut previous = 0;
        for (column, count) in lit_dots(counts) {
            push_number(&mut self.row, (column - previous) as u32);
            push_number(&mut self.row, to_number(count));
            previous = column;
        }
        (self.file.write_varint(self.row.len())).map_err(spool_error)?;
        self.file.write_all(&self.row).map_err(spool_error)
    }

    /// Gives `sink` a frame's rows in a later `view`, whose dots hold the frame's own whole.
    pub(super) fn replay(
        &mut self,
        frame: StoredFrame,
        view: View,
        sink: &mut RowSink<'_>,
    ) -> Result<()> {
        let stored = frame.view;
        let (across, down) = stored.dots();
        // A column outside the later view is empty, so it does not matter where that goes.
        let later_column = |column: u64| {
            let x = stored.area.x + column * stored.x.cells;
            (x.saturating_sub(view.area.x) / view.x.cells) as usize
        };
        let later_columns: Vec<usize> = (0..across as u64).map(later_column).collect();

        (self.file.seek(SeekFrom::Start(frame.start))).map_err(spool_error)?;
        let mut file = BufReader::new(self.file.get_mut());
        let mut counter = RowCounter::new(view, sink);
        for row in 0..down as u64 {
            self.row.resize(file.read_varint().map_err(spool_error)?, 0);
            file.read_exact(&mut self.row).map_err(spool_error)?;
            if !self.row.is_empty() {
                let dots = dots_of(&self.row).map(|(column, count)| (later_columns[column], count));
                counter.add_dots(stored.area.y + row * stored.y.cells, dots)?;
            }
        }
        counter.finish()
    }
}

/// The columns and counts in the bytes of a row.
fn dots_of(mut row: &[u8]) -> impl Iterator<Item = (usize, Count)> {
    let mut column = 0;
    std::iter::from_fn(move || {
        column += take_number(&mut row)? as usize;
        Some((column, from_number(take_number(&mut row)?)))
    })
}

/// A varint below this is one byte, its own value. That case is too common to leave to a call.
const ONE_BYTE: u8 = 128;

fn push_number(bytes: &mut Vec<u8>, number: u32) {
    if number < ONE_BYTE.into() {
        bytes.push(number as u8);
    } else {
        let mut varint = [0; 5];
        let length = number.encode_var(&mut varint);
        bytes.extend_from_slice(&varint[..length]);
    }
}

fn take_number(bytes: &mut &[u8]) -> Option<u32> {
    let (number, length) = match *bytes.first()? {
        byte @ ..ONE_BYTE => (byte.into(), 1),
        _ => u32::decode_var(bytes)?,
    };
    *bytes = &bytes[length..];
    Some(number)
}

/// A count below this is stored as itself. Any other is stored as its bits, which are more than this.
const LARGE: u32 = 1 << 24;

fn to_number(count: Count) -> u32 {
    if count < LARGE as Count {
        count as u32
    } else {
        count.to_bits()
    }
}

fn from_number(number: u32) -> Count {
    if number < LARGE {
        number as Count
    } else {
        Count::from_bits(number)
    }
}

fn spool_error(error: io::Error) -> Error {
    io::Error::other(format!(
        "cannot keep frames in {}: {error}",
        tempfile::env::temp_dir().display()
    ))
    .into()
}

#[cfg(test)]
mod tests {
    use parlife_model::Rect;

    use super::*;
    use crate::picture::Scale;

    fn view(x: u64, width: u64, cells: u64) -> View {
        let scale = Scale { cells, pixels: 1 };
        View {
            area: Rect {
                x,
                y: 0,
                width,
                height: 2,
            },
            x: scale,
            y: scale,
        }
    }

    fn replayed(stored: View, rows: [&[Count]; 2], view: View) -> Vec<Vec<Count>> {
        let mut spool = Spool::new();
        spool.add_row(&[7.0]).unwrap();
        let frame = StoredFrame {
            view: stored,
            start: spool.position().unwrap(),
        };
        for row in rows {
            spool.add_row(row).unwrap();
        }
        let mut rows = Vec::new();
        let mut keep = |_, row: &[Count]| {
            rows.push(row.to_vec());
            Ok(())
        };
        spool.replay(frame, view, &mut keep).unwrap();
        rows
    }

    #[test]
    fn counts_of_any_size_come_back_in_their_places() {
        let mut row = [0.0; 400];
        row[..6].copy_from_slice(&[1.0, 127.0, 128.0, 16_777_215.0, 16_777_216.0, 1e36]);
        (row[63], row[64], row[399]) = (2.0, 3.0, 4.0);
        let (view, rows) = (view(5, 400, 1), [&[0.0; 400][..], &row]);
        assert_eq!(replayed(view, rows, view), rows);
    }

    #[test]
    fn a_later_view_adds_up_the_dots_that_it_holds() {
        let rows = [&[1.0, 0.0, 1.0, 1.0][..], &[0.0, 0.0, 1.0, 1.0]];
        let later = replayed(view(3, 4, 1), rows, view(0, 10, 2));
        assert_eq!(later, [[0.0, 1.0, 2.0, 2.0, 0.0]]);
    }
}
