//! Writing the header and the runs.

use parlife_model::{Result, Span};

use crate::encode::encoder::Encoder;
use crate::metadata::description::Description;
use crate::stream::output::Output;
use crate::syntax::rule::format_rule;
use crate::syntax::runs::LONGEST_LIVE_RUN;

/// The format's limit on the length of a line of runs.
const LINE_LENGTH: usize = 70;

pub(crate) fn begin(description: &Description, output: &mut Output<'_>) -> Result<RunEncoder> {
    let Description {
        grid,
        rule,
        generation,
        ..
    } = *description;
    let bounds = description.bounds_or_origin();
    let left = grid.x.centred(bounds.x);
    let top = grid.y.centred(bounds.y);
    output.put(format!("#CXRLE Pos={left},{top}"))?;
    if generation > 0 {
        output.put(format!(" Gen={generation}"))?;
    }
    output.put(format!(
        "\nx = {}, y = {}, rule = {}\n",
        bounds.width,
        bounds.height,
        format_rule(rule, grid)
    ))?;
    Ok(RunEncoder {
        left: bounds.x,
        y: bounds.y,
        start: bounds.x,
        end: bounds.x,
        line: [0; _],
        length: 0,
    })
}

pub(crate) struct RunEncoder {
    /// The column in which each row starts.
    left: u64,
    /// The last live run is held back, since the next word or span may continue it.
    y: u64,
    start: u64,
    end: u64,
    /// The line of text so far is the first `length` bytes.
    line: [u8; LINE_LENGTH + 2],
    length: usize,
}

impl RunEncoder {
    /// Writes a run, unless it is empty.
    #[inline]
    fn write(&mut self, count: u64, tag: u8, output: &mut Output<'_>) -> Result<()> {
        if count > 9 || self.length + 2 > LINE_LENGTH {
            return self.write_carefully(count, tag, output);
        }
        // Whether the count is 0, 1 or more is a coin toss, so no branch depends on it.
        let digits = usize::from(count > 1);
        self.line[self.length] = b'0' + count as u8;
        self.line[self.length + digits] = tag;
        self.length += digits + usize::from(count > 0);
        Ok(())
    }

    fn write_carefully(&mut self, mut count: u64, tag: u8, output: &mut Output<'_>) -> Result<()> {
        let mut buffer = itoa::Buffer::new();
        while count > 0 {
            let run = if tag == b'o' {
                count.min(LONGEST_LIVE_RUN)
            } else {
                count
            };
            let digits = if run > 1 {
                buffer.format(run).as_bytes()
            } else {
                &[]
            };
            if self.length + digits.len() + 1 > LINE_LENGTH {
                self.end_line(output)?;
            }
            self.line[self.length..][..digits.len()].copy_from_slice(digits);
            self.line[self.length + digits.len()] = tag;
            self.length += digits.len() + 1;
            count -= run;
        }
        Ok(())
    }

    fn end_line(&mut self, output: &mut Output<'_>) -> Result<()> {
        self.line[self.length] = b'\n';
        let length = std::mem::take(&mut self.length);
        output.put_start(self.line, length + 1)
    }
}

impl Encoder for RunEncoder {
    fn put(&mut self, span: Span<'_>, output: &mut Output<'_>) -> Result<()> {
        if span.y != self.y {
            self.write(self.end - self.start, b'o', output)?;
            self.write(span.y - self.y, b'$', output)?;
            self.y = span.y;
            self.start = self.left;
            self.end = self.left;
        }
        for (&word, x) in span.bits.iter().zip((span.x..).step_by(64)) {
            // The first and the last cell of each of the word's runs.
            let mut starts = word & !(word << 1);
            let mut lasts = word & !(word >> 1);
            while starts != 0 {
                let start = x + u64::from(starts.trailing_zeros());
                if start != self.end {
                    self.write(self.end - self.start, b'o', output)?;
                    self.write(start - self.end, b'b', output)?;
                    self.start = start;
                }
                self.end = x + u64::from(lasts.trailing_zeros()) + 1;
                starts &= starts - 1;
                lasts &= lasts - 1;
            }
        }
        Ok(())
    }

    fn finish(&mut self, output: &mut Output<'_>) -> Result<()> {
        self.write(self.end - self.start, b'o', output)?;
        self.write(1, b'!', output)?;
        self.end_line(output)
    }
}
