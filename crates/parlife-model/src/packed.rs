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

/// Writes the cells that `source` gives, which must be sorted by y and then x.
pub fn pack(source: impl FnOnce(&mut SpanSink<'_>) -> Result<()>, out: impl Write) -> Result<()> {
    let mut packer = Packer {
        out,
        written: Place::default(),
        end: Place::default(),
        run: Vec::new(),
    };
    source(&mut |span| {
        (span.x / 64..)
            .take(span.bits.len() + 1)
            .try_for_each(|word| packer.put(Place { y: span.y, word }, span.word_at(64 * word)))
    })?;
    packer.end_run()?;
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
        let after = Place {
            word: place.word + 1,
            ..place
        };
        match self.run.last_mut() {
            _ if bits == 0 => return Ok(()),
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

    fn end_run(&mut self) -> Result<()> {
        if !self.run.is_empty() {
            let (length, down) = (self.run.len() as u64, self.end.y - self.written.y);
            let right = self.end.word - length - if down == 0 { self.written.word } else { 0 };
            for number in [length, down, right] {
                self.out.write_varint(number)?;
            }
            self.out.write_all(self.run.as_flattened())?;
            self.written = self.end;
            self.run.clear();
        }
        Ok(())
    }
}

/// Reads what [`pack`] wrote, and no more.
pub fn unpack(mut input: impl Read, sink: &mut SpanSink<'_>) -> Result<()> {
    let (mut end, mut run) = (Place::default(), [0; LONGEST_RUN]);
    while let length @ 1.. = input.read_varint::<u64>()? {
        let (down, right): (u64, u64) = (input.read_varint()?, input.read_varint()?);
        let word = right.saturating_add(if down == 0 { end.word } else { 0 });
        end = Place {
            y: end.y.saturating_add(down),
            word: word.saturating_add(length),
        };
        if length > LONGEST_RUN as u64 || end.word > u64::MAX / 128 {
            refuse!(Malformed, "a run of cells is too long, or outside any grid");
        }
        let bits = &mut run[..length as usize];
        input.read_exact(bytemuck::cast_slice_mut(bits))?;
        bits.iter_mut().for_each(|word| *word = u64::from_le(*word));
        sink(Span {
            x: 64 * word,
            y: end.y,
            bits,
        })?;
    }
    Ok(())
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
