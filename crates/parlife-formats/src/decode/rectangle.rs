//! Reading a whole rectangle of cells, for files whose size or live symbol shows only at the end.

use parlife_model::{Result, Span, low_bits, refuse};

use crate::decode::canvas::Canvas;
use crate::decode::decoder::Decoder;
use crate::decode::memory::push_within;
use crate::decode::packing::Packed;
use crate::decode::row_reader::{RowReader, wrong_length};
use crate::metadata::header::Header;
use crate::metadata::options::ReadOptions;
use crate::stream::input::Input;
use crate::stream::preview::Preview;
use crate::syntax::comments::{is_bang_comment, pass_over};
use crate::syntax::fields::is_blank;
use crate::syntax::symbols::{Symbols, data_lines, is_drawn};

/// Rows as one string of bits, in which a set bit is the second of the two symbols.
pub(crate) struct Rectangle {
    pub(crate) width: u64,
    pub(crate) height: u64,
    pub(crate) symbols: Symbols,
    words: Vec<u64>,
    is_first_alive: bool,
}

impl Rectangle {
    /// Reads rows up to the end of the input.
    pub(crate) fn read(
        input: &mut Input<'_>,
        header: &Header,
        options: &ReadOptions,
    ) -> Result<Self> {
        let given = options.live_symbol()?;
        let is_picture = Preview::until(input, |preview| {
            Ok(data_lines(preview).next().map(is_drawn))
        })?;
        let is_picture = is_picture.unwrap_or(false);
        let mut reader = RowReader::for_table(is_picture);
        let mut bits = BitString::new(options.max_memory);
        let mut width = None;
        let mut height = 0;
        while let Some(line) = input.line()? {
            let is_row_of_hashes =
                || is_picture && line.contains(&b'#') && reader.symbols().with_line(line).is_some();
            if is_bang_comment(line) || is_blank(line) && !is_row_of_hashes() {
                pass_over(input, header)?;
                continue;
            }
            let cells = reader.read(input, |_, packed| bits.push(packed))?;
            let expected = *width.get_or_insert(cells);
            if cells != expected && is_picture {
                refuse!(
                    Malformed,
                    "{}: if dead cells are spaces or left out, give --from cells, and --skip past any size",
                    wrong_length(cells, expected)
                );
            }
            if cells != expected {
                refuse!(Malformed, "{}", wrong_length(cells, expected));
            }
            height += 1;
            input.skip_line()?;
        }
        let Some(width) = width else {
            refuse!(Malformed, "the input has no rows of cells")
        };
        let symbols = reader.symbols();
        let given = if is_picture {
            given
        } else {
            given.or(Some('1'))
        };
        Ok(Self {
            width,
            height,
            words: bits.finish()?,
            symbols,
            is_first_alive: symbols.is_first_alive(given)?,
        })
    }
}

impl Decoder for Rectangle {
    fn decode(&mut self, _: &mut Input<'_>, _: &Header, canvas: &mut Canvas<'_, '_>) -> Result<()> {
        let all = Span {
            x: 0,
            y: 0,
            bits: &self.words,
        };
        let flip = if self.is_first_alive { u64::MAX } else { 0 };
        for y in 0..self.height {
            for x in (0..self.width).step_by(64) {
                let bits = all.word_at(y * self.width + x) ^ flip;
                canvas.paint(x as i64, y as i64, bits & low_bits(self.width - x))?;
            }
        }
        Ok(())
    }
}

/// Bits that grow at the end, within a limit on memory.
struct BitString {
    words: Vec<u64>,
    /// The word being filled, and the number of bits in it.
    last: u64,
    used: usize,
    max_memory: Option<u64>,
}

impl BitString {
    fn new(max_memory: Option<u64>) -> Self {
        Self {
            words: Vec::new(),
            last: 0,
            used: 0,
            max_memory,
        }
    }

    #[inline]
    fn push(&mut self, packed: Packed) -> Result<()> {
        let shifted = u128::from(packed.bits) << self.used;
        self.last |= shifted as u64;
        self.used += packed.cells;
        if self.used >= 64 {
            push_within(&mut self.words, self.last, self.max_memory)?;
            self.last = (shifted >> 64) as u64;
            self.used -= 64;
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Vec<u64>> {
        push_within(&mut self.words, self.last, self.max_memory)?;
        Ok(self.words)
    }
}
