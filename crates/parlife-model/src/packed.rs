//! Live cells as a string of bytes that depends on the set of cells alone.
//!
//! A row is cut into words of 64 cells, at multiples of 64. Words with no live cell are left out,
//! and the others are gathered in *runs* of neighbours. So a crowded grid takes a bit for each
//! cell, and empty space takes nothing. Two sets are equal exactly when their bytes are, whatever
//! tiles they came from. Checkpoints store this form, so it cannot change: see
//! `docs/checkpoint-format.md`.

use std::io::{Read, Write};

use integer_encoding::{VarIntReader, VarIntWriter};

use crate::{Result, Span, SpanSink, refuse};

/// The most words in a run.
const LONGEST_RUN: usize = 512;

/// Where a word lies: its row, and its column divided by 64.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Place {
    y: u64,
    word: u64,
}

impl Place {
    /// Where a run that is `down` rows below this place is counted from: here, or its row's start.
    fn word_to_count_from(self, down: u64) -> u64 {
        if down == 0 { self.word } else { 0 }
    }
}

/// Writes the cells that `source` gives, which must be sorted by y and then x.
pub fn pack(source: impl FnOnce(&mut SpanSink<'_>) -> Result<()>, out: impl Write) -> Result<()> {
    let mut packer = Packer {
        out,
        written: Place::default(),
        end: Place::default(),
        run: Vec::new(),
    };
    source(&mut |span| {
        // A span need not start at a multiple of 64, so it may reach into one more word.
        for word in (span.x / 64..).take(span.bits.len() + 1) {
            packer.put(Place { y: span.y, word }, span.word_at(64 * word))?;
        }
        Ok(())
    })?;
    packer.end_run()?;
    // A run of no words ends the cells.
    Ok(packer.out.write_all(&[0])?)
}

struct Packer<W> {
    out: W,
    /// The place after the last run that was written.
    written: Place,
    /// The place after `run`.
    end: Place,
    run: Vec<[u8; 8]>,
}

impl<W: Write> Packer<W> {
    #[inline]
    fn put(&mut self, place: Place, bits: u64) -> Result<()> {
        if bits == 0 {
            return Ok(());
        }
        let after = Place {
            word: place.word + 1,
            ..place
        };
        match self.run.last_mut() {
            // Two spans may share a word.
            Some(last) if after == self.end => {
                *last = (u64::from_le_bytes(*last) | bits).to_le_bytes()
            }
            _ => {
                if place != self.end || self.run.len() == LONGEST_RUN {
                    self.end_run()?;
                }
                self.run.push(bits.to_le_bytes());
            }
        }
        self.end = after;
        Ok(())
    }

    /// Writes the run's length, how far below and to the right of the last run it starts, and its words.
    fn end_run(&mut self) -> Result<()> {
        if self.run.is_empty() {
            return Ok(());
        }
        let length = self.run.len() as u64;
        let down = self.end.y - self.written.y;
        let right = self.end.word - length - self.written.word_to_count_from(down);
        for number in [length, down, right] {
            self.out.write_varint(number)?;
        }
        self.out.write_all(self.run.as_flattened())?;
        self.written = self.end;
        self.run.clear();
        Ok(())
    }
}

/// Reads what [`pack`] wrote, and no more.
pub fn unpack(mut input: impl Read, sink: &mut SpanSink<'_>) -> Result<()> {
    let mut end = Place::default();
    let mut run = [0; LONGEST_RUN];
    loop {
        let length: u64 = input.read_varint()?;
        if length == 0 {
            return Ok(());
        }
        let down: u64 = input.read_varint()?;
        let right: u64 = input.read_varint()?;
        let word = right.saturating_add(end.word_to_count_from(down));
        end = Place {
            y: end.y.saturating_add(down),
            word: word.saturating_add(length),
        };
        if length > LONGEST_RUN as u64 || end.word > u64::MAX / 128 {
            refuse!(Malformed, "a run of cells is too long, or outside any grid");
        }
        let bits = &mut run[..length as usize];
        input.read_exact(bytemuck::cast_slice_mut(bits))?;
        for word in bits.iter_mut() {
            *word = u64::from_le(*word);
        }
        sink(Span {
            x: 64 * word,
            y: end.y,
            bits,
        })?;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bytes_do_not_depend_on_how_the_cells_come() -> Result<()> {
        let long = vec![u64::MAX - 1; 2 * LONGEST_RUN];
        let spans = [
            (0, 0, &[1, 0, 0, 5][..]),
            (300, 0, &[3]),
            (7, 2, &long),
            (1 << 61, 1 << 61, &[9]),
        ]
        .map(|(x, y, bits)| Span { x, y, bits });
        let cells_of = |span: Span<'_>| span.columns().map(|x| (x, span.y)).collect::<Vec<_>>();
        let cells = spans.map(cells_of).concat();

        let (mut by_span, mut by_cell, mut unpacked) = (Vec::new(), Vec::new(), Vec::new());
        pack(|sink| spans.into_iter().try_for_each(sink), &mut by_span)?;
        pack(
            |sink| cells.iter().try_for_each(|&(x, y)| sink(Span::cell(x, y))),
            &mut by_cell,
        )?;
        assert_eq!(by_span, by_cell);
        unpack(by_span.as_slice(), &mut |span| {
            unpacked.extend(cells_of(span));
            Ok(())
        })?;
        assert_eq!(unpacked, cells);
        Ok(())
    }
}
