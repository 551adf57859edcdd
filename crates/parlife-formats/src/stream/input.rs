//! A window that slides over the bytes of a file.

use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memchr_iter, memrchr};
use parlife_model::{Error, ErrorKind, Result, quote};

use crate::stream::gzip::unpack_gzip;

/// The most of a line that [`Input::line`] shows.
pub(crate) const LONGEST_LINE: usize = 1 << 16;

/// Large enough to make system calls rare, and small enough to stay in cache.
const WINDOW: usize = 1 << 17;

/// The bytes of a file, unpacked and in UTF-8, as every reader sees them.
///
/// A reader [peeks](Input::peek) at the bytes where they lie in the buffer, and
/// [consumes](Input::consume) only those that it has accepted. So when it fails, the input still
/// stands at the fault, and [`Input::locate`] can add the line. Lines are counted only then, or
/// when bytes leave the buffer, which keeps counting out of the readers' inner loops.
///
/// An input starts out binary. Once the format is known to be text, line ends are translated as
/// they arrive, and readers know only `\n`.
pub(crate) struct Input<'a> {
    source: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    /// The unconsumed bytes are `buffer[start..end]`.
    start: usize,
    end: usize,
    exhausted: bool,
    /// `None` for binary data, and otherwise the last byte read, before translation.
    last_text_byte: Option<u8>,
    /// The bytes that have left the buffer.
    discarded: u64,
    /// Lines have been counted up to this index in the buffer, which is at `position`.
    counted: usize,
    position: Position,
}

/// A line and a column, both from 0.
#[derive(Clone, Copy, Default)]
struct Position {
    line: u64,
    column: u64,
}

impl<'a> Input<'a> {
    /// Unpacks gzip and follows a byte-order mark, where there is one.
    pub(crate) fn new(source: impl Read + 'a) -> Result<Self> {
        let source = DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(unpack_gzip(source)?);
        Ok(Self {
            source: Box::new(source),
            buffer: vec![0; WINDOW],
            start: 0,
            end: 0,
            exhausted: false,
            last_text_byte: None,
            discarded: 0,
            counted: 0,
            position: Position::default(),
        })
    }

    /// From here on every line ends in one `\n`, whether the file has LF, CRLF, CR or nothing.
    pub(crate) fn treat_as_text(&mut self) {
        if self.last_text_byte.is_none() {
            self.last_text_byte = Some(b'\n');
            self.translate_line_ends(self.start);
        }
    }

    /// The unconsumed bytes at hand: at least `wanted`, unless the input ends first.
    #[inline]
    pub(crate) fn peek(&mut self, wanted: usize) -> Result<&[u8]> {
        if self.end - self.start < wanted && !self.exhausted {
            self.refill(wanted)?;
        }
        Ok(&self.buffer[self.start..self.end])
    }

    /// Moves past bytes that were peeked at.
    #[inline]
    pub(crate) fn consume(&mut self, count: usize) {
        self.start += count;
    }

    /// The bytes consumed so far.
    pub(crate) fn offset(&self) -> u64 {
        self.discarded + self.start as u64
    }

    /// The current line, counted from 1.
    pub(crate) fn line_number(&mut self) -> u64 {
        self.position = self.current_position();
        self.counted = self.start;
        self.position.line + 1
    }

    /// The rest of the line, cut to [`LONGEST_LINE`] bytes and not consumed, or `None` at the end.
    pub(crate) fn line(&mut self) -> Result<Option<&[u8]>> {
        let bytes = self.peek(LONGEST_LINE)?;
        let bytes = &bytes[..bytes.len().min(LONGEST_LINE)];
        if bytes.is_empty() {
            return Ok(None);
        }
        let end = memchr(b'\n', bytes).unwrap_or(bytes.len());
        Ok(Some(&bytes[..end]))
    }

    /// Moves to the start of the next line, however long this one is.
    pub(crate) fn skip_line(&mut self) -> Result<()> {
        loop {
            let bytes = self.peek(1)?;
            let newline = memchr(b'\n', bytes);
            let count = newline.map_or(bytes.len(), |index| index + 1);
            self.consume(count);
            if newline.is_some() || count == 0 {
                return Ok(());
            }
        }
    }

    /// Moves past the bytes that `skip` accepts, and counts them.
    pub(crate) fn skip_while(&mut self, skip: impl Fn(u8) -> bool) -> Result<u64> {
        let mut total = 0;
        loop {
            let count = self.peek(1)?.iter().take_while(|&&byte| skip(byte)).count();
            self.consume(count);
            total += count as u64;
            if count == 0 || self.start < self.end {
                return Ok(total);
            }
        }
    }

    /// Reads to the end, which is where gzip keeps its checksum.
    pub(crate) fn drain(&mut self) -> Result<()> {
        if !self.exhausted {
            io::copy(&mut self.source, &mut io::sink())?;
        }
        Ok(())
    }

    /// The error for the character that comes next.
    pub(crate) fn unexpected(&self, expected: &str) -> Error {
        let next = String::from_utf8_lossy(&self.buffer[self.start..self.end.min(self.start + 4)]);
        let character = quote(next.chars().take(1).collect::<String>());
        let column = self.current_position().column + 1;
        Error::new(
            ErrorKind::Malformed,
            format!("unexpected character {character} in column {column}: expected {expected}"),
        )
    }

    /// Adds the current line to a parser's complaint. At the end of the input that is the last line.
    pub(crate) fn locate(&mut self, error: Error) -> Error {
        if self.last_text_byte.is_none() || !is_complaint(&error) {
            return error;
        }
        let mut line = self.line_number();
        let is_at_end = self.exhausted && self.start == self.end;
        if is_at_end && line > 1 {
            line -= 1;
        }
        error.at_line(line)
    }

    fn current_position(&self) -> Position {
        let uncounted = &self.buffer[self.counted..self.start];
        match memrchr(b'\n', uncounted) {
            Some(last) => Position {
                line: self.position.line + memchr_iter(b'\n', uncounted).count() as u64,
                column: (uncounted.len() - last - 1) as u64,
            },
            None => Position {
                line: self.position.line,
                column: self.position.column + uncounted.len() as u64,
            },
        }
    }

    #[cold]
    fn refill(&mut self, wanted: usize) -> Result<()> {
        if self.last_text_byte.is_some() {
            self.position = self.current_position();
        }
        self.buffer.copy_within(self.start..self.end, 0);
        self.discarded += self.start as u64;
        self.end -= self.start;
        self.start = 0;
        self.counted = 0;
        // Reading well past the request keeps a source that trickles from causing a copy a line.
        let target = wanted + wanted / 2;
        self.buffer.resize(self.buffer.len().max(target + 1), 0);
        while self.end < target && !self.exhausted {
            let count = match self.source.read(&mut self.buffer[self.end..]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                result => result?,
            };
            self.exhausted = count == 0;
            self.end += count;
            self.translate_line_ends(self.end - count);
        }
        Ok(())
    }

    /// Translates the bytes from `from` on, which have just arrived.
    fn translate_line_ends(&mut self, from: usize) {
        let Some(before) = self.last_text_byte else {
            return;
        };
        let last = self.buffer[from..self.end]
            .last()
            .copied()
            .unwrap_or(before);
        self.last_text_byte = Some(last);
        if before == b'\r' || memchr(b'\r', &self.buffer[from..self.end]).is_some() {
            self.replace_returns(from, before == b'\r');
        }
        if self.exhausted && !matches!(last, b'\n' | b'\r') {
            self.buffer.truncate(self.end);
            self.buffer.push(b'\n');
            self.end += 1;
        }
    }

    /// Turns each CR and CRLF from `from` on into LF, and closes the gaps.
    fn replace_returns(&mut self, from: usize, mut follows_return: bool) {
        let mut read = from;
        let mut written = from;
        while read < self.end {
            if follows_return && self.buffer[read] == b'\n' {
                read += 1;
            }
            let next_return = memchr(b'\r', &self.buffer[read..self.end]);
            let length = next_return.map_or(self.end - read, |index| index + 1);
            self.buffer.copy_within(read..read + length, written);
            read += length;
            written += length;
            follows_return = next_return.is_some();
            if follows_return {
                self.buffer[written - 1] = b'\n';
            }
        }
        self.end = written;
    }
}

/// Whether a parser objects to the text. Otherwise the stream or the memory failed.
pub(crate) fn is_complaint(error: &Error) -> bool {
    error.io_error().is_none() && error.shortfall().is_none()
}
