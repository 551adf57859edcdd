//! `matrix`: the side of a square with a dead border, a cycle count, and then a digit a cell.
//!
//! ```text
//! 3 100
//! 010
//! 010
//! 010
//! ```

use parlife_model::{Edges, Grid, Result, refuse};

use crate::decode::canvas::Canvas;
use crate::decode::decoder::{Decoder, Opened};
use crate::decode::row_reader::{RowReader, wrong_length};
use crate::encode::raster::{Pixels, RasterEncoder};
use crate::metadata::description::Description;
use crate::metadata::header::Header;
use crate::stream::input::Input;
use crate::stream::output::Output;
use crate::syntax::comments::pass_over_all;
use crate::syntax::fields::is_blank;
use crate::syntax::job_header::read_job_header;

pub(crate) fn open(input: &mut Input<'_>, mut header: Header) -> Result<Opened> {
    let ([side], cycles) = read_job_header(input, &header, ["side"])?;
    header.grid = Some(Grid::new(side, side, Edges::Dead)?);
    header.cycles = Some(cycles);
    Ok((header, Box::new(MatrixDecoder { side })))
}

struct MatrixDecoder {
    side: u64,
}

impl Decoder for MatrixDecoder {
    fn decode(
        &mut self,
        input: &mut Input<'_>,
        header: &Header,
        canvas: &mut Canvas<'_, '_>,
    ) -> Result<()> {
        const IF_A_SIZE: &str = "if the header is a size, give --from rows";
        let side = self.side;
        let mut reader = RowReader::for_known_width();
        for y in 0..side {
            if pass_over_all(input, header, is_blank)?.is_none() {
                refuse!(
                    Malformed,
                    "the matrix has {y} rows, expected {side}: {IF_A_SIZE}"
                );
            }
            let cells = reader.read(input, |x, packed| {
                // A row that is too long is refused for its length, and not for one of its cells.
                if x + packed.cells as u64 <= side {
                    canvas.paint(x as i64, y as i64, packed.bits)?;
                }
                Ok(())
            })?;
            if cells != side {
                refuse!(Malformed, "{}", wrong_length(cells, side));
            }
            input.skip_line()?;
        }
        if pass_over_all(input, header, is_blank)?.is_some() {
            refuse!(
                Malformed,
                "the matrix has more than the {side} rows expected: {IF_A_SIZE}"
            );
        }
        Ok(())
    }
}

pub(crate) fn begin(description: &Description, output: &mut Output<'_>) -> Result<RasterEncoder> {
    let area = description.grid.area();
    output.put(format!("{} {}\n", area.width, description.cycles))?;
    Ok(RasterEncoder::new(area, Pixels::DIGITS, "\n"))
}
