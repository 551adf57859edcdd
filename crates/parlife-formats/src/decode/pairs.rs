//! Reading a list of cells, one a line.

use parlife_model::{Error, ErrorKind, Result};

use crate::decode::canvas::Canvas;
use crate::decode::decoder::Decoder;
use crate::metadata::format::Format;
use crate::metadata::header::Header;
use crate::metadata::origin::Origin;
use crate::stream::input::Input;
use crate::syntax::comments::pass_over;
use crate::syntax::fields::{is_blank, names_columns, two_fields, uncut};
use crate::syntax::numbers::{point, whole_number};
use crate::syntax::plain_pair::plain_pair;

/// Reads pairs up to the end of the input.
pub(crate) struct PairDecoder {
    origin: Origin,
    count: Option<Count>,
}

/// A number alone above the pairs, which must be how many there are.
struct Count {
    line: u64,
    cells: u64,
}

impl PairDecoder {
    pub(crate) fn new(origin: Origin) -> Self {
        Self {
            origin,
            count: None,
        }
    }

    /// Takes note that `line` has announced so many cells.
    pub(crate) fn expect_count(&mut self, line: u64, cells: u64) {
        self.count = Some(Count { line, cells });
    }
}

impl Decoder for PairDecoder {
    fn origin(&self) -> Origin {
        self.origin
    }

    fn decode(
        &mut self,
        input: &mut Input<'_>,
        header: &Header,
        canvas: &mut Canvas<'_, '_>,
    ) -> Result<()> {
        let mut listed = 0;
        loop {
            listed += read_plain_pairs(input, canvas)?;
            let Some(line) = input.line()? else {
                break;
            };
            if is_blank(line) || names_columns(line) {
                pass_over(input, header)?;
                continue;
            }
            let (x, y) = match pair_of_floats(line) {
                Some(pair) if header.format == Format::Pairs => pair,
                _ => point(line)?,
            };
            canvas.paint_cell(x, y)?;
            listed += 1;
            input.skip_line()?;
        }
        match self.count {
            Some(Count { line, cells }) if cells != listed => {
                let cause = format!(
                    "{cells} could be a count, but {listed} cells follow: \
                     give --skip {line} to pass over it, or --from coords if it is a width"
                );
                Err(Error::new(ErrorKind::Ambiguous, cause).at_line(line))
            }
            _ => Ok(()),
        }
    }
}

/// Reads the lines at hand for as long as they are plain pairs, and counts them.
fn read_plain_pairs(input: &mut Input<'_>, canvas: &mut Canvas<'_, '_>) -> Result<u64> {
    let bytes = input.peek(64)?;
    let mut done = 0;
    let mut count = 0;
    while let Some((x, y, length)) = plain_pair(&bytes[done..]) {
        if let Err(error) = canvas.paint_cell(x, y) {
            input.consume(done);
            return Err(error);
        }
        done += length;
        count += 1;
    }
    input.consume(done);
    Ok(count)
}

/// Two whole numbers in any notation, as `numpy.savetxt` writes them.
fn pair_of_floats(line: &[u8]) -> Option<(i64, i64)> {
    let [x, y] = two_fields(line).filter(|_| uncut(line).is_ok())?;
    whole_number(x).zip(whole_number(y))
}
