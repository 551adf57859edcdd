//! Reading the runs.

use std::hint::select_unpredictable;

use parlife_model::{Axis, Error, ErrorKind, Grid, Result, refuse};

use crate::decode::canvas::{Canvas, Origin};
use crate::decode::decoder::Decoder;
use crate::metadata::header::Header;
use crate::stream::input::{Input, is_complaint};
use crate::syntax::comments::pass_over;
use crate::syntax::runs::{append_digit, check_live_run, run_length};
use crate::syntax::text::is_separator;

#[derive(Default)]
pub(super) struct RunDecoder {
    /// The header's `x` and `y`. Real files get them wrong, so they never limit the cells.
    pub(super) size: Option<(u64, u64)>,
    pub(super) position: Option<(i64, i64)>,
}

impl Decoder for RunDecoder {
    fn origin(&self) -> Origin {
        Origin::Centre
    }

    fn decode(
        &mut self,
        input: &mut Input<'_>,
        header: &Header,
        canvas: &mut Canvas<'_, '_>,
    ) -> Result<()> {
        let grid = canvas.grid();
        let (width, height) = self.size.unwrap_or_default();
        let fits = |length, axis: Axis| length <= axis.size().unwrap_or(Axis::LIMIT);
        let too_large = !(fits(width, grid.x) && fits(height, grid.y));
        let centred = grid != Grid::PLANE && width > 0 && height > 0 && !too_large;
        let (left, top) = match self.position {
            Some(position) => position,
            None if centred => (-(width as i64 / 2), -(height as i64 / 2)),
            None => canvas.corner(),
        };
        let explain = |error: Error| {
            if too_large && is_complaint(&error) {
                error.context(format!("the {width} x {height} pattern does not fit"))
            } else {
                error
            }
        };

        let (mut x, mut y) = (left, top);
        let mut count = None;
        loop {
            let bytes = input.peek(BLOCK)?;
            if count.is_none()
                && let Some((bits, cells, length)) = short_runs(bytes)
            {
                canvas.paint(x, y, bits).map_err(explain)?;
                input.consume(length);
                x = x.saturating_add_unsigned(cells);
                continue;
            }
            let mut run = || run_length(count.take());
            match *bytes {
                [digit @ b'0'..=b'9', ..] => count = Some(append_digit(count.unwrap_or(0), digit)?),
                [b'b' | b'.', ..] => x = x.saturating_add_unsigned(run()?),
                [b'$', ..] => (x, y) = (left, y.saturating_add_unsigned(run()?)),
                [b'!', ..] => return Ok(()),
                [letter @ b'B'..=b'X', ..] => return Err(too_many_states(0, letter)),
                [prefix @ b'p'..=b'y', letter @ b'A'..=b'X', ..] => {
                    return Err(too_many_states(prefix - b'o', letter));
                }
                // Old syntheses pick out some of their live cells with the last letters.
                [b'o' | b'A' | b'x'..=b'z', ..] => {
                    let run = run()?;
                    check_live_run(run)?;
                    canvas.fill(x, y, run).map_err(explain)?;
                    x = x.saturating_add_unsigned(run);
                }
                [b'#', ..] => {
                    pass_over(input, header)?;
                    continue;
                }
                [byte, ..] if byte == b'\n' || is_separator(byte) => {}
                [_, ..] => return Err(input.unexpected("b, o, $, ! or a count")),
                [] if count.is_some() => {
                    refuse!(
                        Malformed,
                        "the pattern ends after a count, without its closing '!'"
                    )
                }
                [] => match y.abs_diff(top).saturating_add(u64::from(x != left)) {
                    rows if rows >= height => return Ok(()),
                    rows => refuse!(
                        Malformed,
                        "the pattern ends at row {rows} of {height}, without its closing '!'"
                    ),
                },
            }
            input.consume(1);
        }
    }
}

/// The most bytes that [`short_runs`] looks at.
const BLOCK: usize = 128;

/// Decodes up to a word of leading runs with counts below 10, as `(bits, cells, bytes)`. A dense
/// pattern has little else, and which kind comes next is a coin toss, so no branch depends on it.
#[inline]
fn short_runs(bytes: &[u8]) -> Option<(u64, u64, usize)> {
    let bytes = &bytes[..bytes.len().min(BLOCK)];
    let (mut bits, mut cells, mut length) = (0, 0, 0);
    while cells <= 64 - 9
        && let Some(&[first, second]) = bytes.get(length..length + 2)
    {
        let counted = matches!(first, b'1'..=b'9');
        let (run, tag) = select_unpredictable(counted, (first & 0xF, second), (1, first));
        let live = u64::from(tag == b'o');
        if u64::from(tag) != u64::from(b'b') + live * u64::from(b'o' - b'b') {
            break;
        }
        bits |= ((live << run) - live) << cells;
        cells += u64::from(run);
        length += 1 + usize::from(counted);
    }
    (length > 0).then_some((bits, cells, length))
}

fn too_many_states(page: u8, letter: u8) -> Error {
    let state = 24 * u32::from(page) + u32::from(letter - b'A') + 1;
    Error::new(
        ErrorKind::UnsupportedRule,
        format!(
            "'{}' means state {state}, but the rule has two states: dead cells are 'b' and live ones 'o'",
            char::from(letter)
        ),
    )
}
