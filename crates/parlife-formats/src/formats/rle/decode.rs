//! Reading the runs.

use std::hint::select_unpredictable;

use parlife_model::{Axis, Error, Grid, Result, refuse};

use crate::decode::canvas::Canvas;
use crate::decode::decoder::Decoder;
use crate::decode::packing::{LOOKAHEAD, Packed};
use crate::metadata::header::Header;
use crate::metadata::origin::Origin;
use crate::stream::input::{Input, is_complaint};
use crate::syntax::comments::pass_over;
use crate::syntax::fields::is_separator;
use crate::syntax::runs::{append_digit, check_live_run, run_length};
use crate::syntax::states::{is_alive, lettered_state};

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
        let is_too_large = !(fits(width, grid.x) && fits(height, grid.y));
        let is_centred = grid != Grid::PLANE && width > 0 && height > 0 && !is_too_large;
        let (left, top) = match self.position {
            Some(position) => position,
            None if is_centred => (-(width as i64 / 2), -(height as i64 / 2)),
            None => canvas.corner(),
        };
        let explain = |error: Error| {
            if is_too_large && is_complaint(&error) {
                error.context(format!("the {width} x {height} pattern does not fit"))
            } else {
                error
            }
        };

        let (mut x, mut y) = (left, top);
        let mut count = None;
        loop {
            let bytes = input.peek(LOOKAHEAD)?;
            if count.is_none()
                && let Some(packed) = short_runs(bytes)
            {
                canvas.paint(x, y, packed.bits).map_err(explain)?;
                input.consume(packed.bytes);
                x = x.saturating_add_unsigned(packed.cells as u64);
                continue;
            }
            let mut run = || run_length(count.take());
            match *bytes {
                [digit @ b'0'..=b'9', ..] => count = Some(append_digit(count.unwrap_or(0), digit)?),
                [b'b' | b'.', ..] => x = x.saturating_add_unsigned(run()?),
                [b'$', ..] => {
                    x = left;
                    y = y.saturating_add_unsigned(run()?);
                }
                [b'!', ..] => return Ok(()),
                [b'B'..=b'X', ..] | [b'p'..=b'y', b'A'..=b'X', ..] => {
                    let (state, letters) = state_at(bytes);
                    let run = run()?;
                    if is_alive(state, letters, header)? {
                        check_live_run(run)?;
                        canvas.paint_run(x, y, run).map_err(explain)?;
                    }
                    x = x.saturating_add_unsigned(run);
                    let length = letters.len();
                    input.consume(length);
                    continue;
                }
                // Old syntheses pick out some of their live cells with the last letters.
                [b'o' | b'A' | b'x'..=b'z', ..] => {
                    let run = run()?;
                    check_live_run(run)?;
                    canvas.paint_run(x, y, run).map_err(explain)?;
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
                [] => {
                    let rows = y.abs_diff(top).saturating_add(u64::from(x != left));
                    if rows < height {
                        refuse!(
                            Malformed,
                            "the pattern ends at row {rows} of {height}, without its closing '!'"
                        );
                    }
                    return Ok(());
                }
            }
            input.consume(1);
        }
    }
}

/// Decodes up to a word of leading runs with counts below 10. A dense pattern has little else, and
/// which kind comes next is a coin toss, so no branch depends on it.
#[inline]
fn short_runs(bytes: &[u8]) -> Option<Packed> {
    let bytes = &bytes[..bytes.len().min(LOOKAHEAD)];
    let mut packed = Packed::default();
    while packed.cells <= 64 - 9
        && let Some(&[first, second]) = bytes.get(packed.bytes..packed.bytes + 2)
    {
        let has_count = matches!(first, b'1'..=b'9');
        let (run, tag) = select_unpredictable(has_count, (first & 0xF, second), (1, first));
        let live = u64::from(tag == b'o');
        // One comparison, where `tag == b'b' || tag == b'o'` would be two branches.
        let expected_tag = u64::from(b'b') + live * u64::from(b'o' - b'b');
        if u64::from(tag) != expected_tag {
            break;
        }
        packed.bits |= ((live << run) - live) << packed.cells;
        packed.cells += usize::from(run);
        packed.bytes += 1 + usize::from(has_count);
    }
    (packed.bytes > 0).then_some(packed)
}

/// The state such as `C` or `pA` with which `bytes` start, and its letters.
fn state_at(bytes: &[u8]) -> (u64, &[u8]) {
    match bytes[0] {
        prefix @ b'p'..=b'y' => (lettered_state(prefix - b'o', bytes[1]), &bytes[..2]),
        letter => (lettered_state(0, letter), &bytes[..1]),
    }
}
