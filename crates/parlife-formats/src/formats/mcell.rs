//! `mcell`: the files of the program MCell, with two states or with those of a History or Super rule.
//!
//! ```text
//! #MCell 4.20
//! #RULE 23/3
//! #BOARD 60x40
//! #WRAP 1
//! #L .A$..A$3A
//! ```
//!
//! On a board the live cells are centred, so their runs are held until the last one is known.

use parlife_model::{Edges, Grid, Rect, Result, quote, refuse};

use crate::decode::canvas::Canvas;
use crate::decode::decoder::{Decoder, Opened};
use crate::decode::memory::push_within;
use crate::metadata::header::{Header, RuleSource};
use crate::metadata::options::ReadOptions;
use crate::metadata::origin::Origin;
use crate::stream::input::Input;
use crate::syntax::comments::skip_to_signature;
use crate::syntax::fields::{fields, is_blank, strip_key};
use crate::syntax::numbers::side;
use crate::syntax::rule::read_rule_field;
use crate::syntax::runs::{check_live_run, next_run};
use crate::syntax::states::{is_alive, lettered_state};

pub(crate) fn is_signature(line: &[u8]) -> bool {
    strip_key(line.trim_ascii_start(), "#MCell").is_some()
}

pub(crate) fn open(
    input: &mut Input<'_>,
    mut header: Header,
    options: &ReadOptions,
) -> Result<Opened> {
    if !skip_to_signature(input, is_signature)? {
        refuse!(
            Malformed,
            "the input does not begin with #MCell, as an MCell file does"
        );
    }
    let mut pattern = RunList::default();
    let mut edges = Edges::Dead;
    while let Some(line) = input.line()? {
        let indentation = line.len() - line.trim_ascii_start().len();
        let line = line.trim_ascii();
        let mut words = line.splitn(2, u8::is_ascii_whitespace);
        let key = words.next().unwrap_or_default().to_ascii_uppercase();
        let value = words.next().unwrap_or_default().trim_ascii();
        match &key[..] {
            b"#L" => {
                input.consume(indentation + key.len());
                pattern.read_runs(input, &header, options.max_memory)?;
            }
            // `#GOLLY` comes first, and names a rule that MCell spells in a way of its own.
            b"#GOLLY" | b"#RULE" if header.rule_source != RuleSource::Field => {
                read_rule_field(value, &mut header)?;
            }
            b"#BOARD" => pattern.board = Some(read_board(value)?),
            b"#WRAP" => edges = read_wrap(value)?,
            _ if is_blank(line) => {}
            _ => refuse!(
                Malformed,
                "expected a line that starts with '#', not {}",
                quote(line)
            ),
        }
        input.skip_line()?;
    }
    if let Some((width, height)) = pattern.board {
        header.grid = Some(Grid::new(width, height, edges)?);
    }
    Ok((header, Box::new(pattern)))
}

fn read_board(text: &[u8]) -> Result<(u64, u64)> {
    let sides: Vec<_> = text.split(|byte| b"xX".contains(byte)).collect();
    let [width, height] = sides[..] else {
        refuse!(
            Malformed,
            "bad board {}: expected one such as 60x40",
            quote(text)
        )
    };
    Ok((side(width, "width")?, side(height, "height")?))
}

fn read_wrap(text: &[u8]) -> Result<Edges> {
    match fields(text).next() {
        Some(b"0") => Ok(Edges::Dead),
        Some(b"1") => Ok(Edges::Wrap),
        _ => refuse!(Malformed, "#WRAP needs 0 or 1, not {}", quote(text)),
    }
}

/// Reads a state such as `A` or `aA`, and says whether it is a live one.
fn read_state(input: &mut Input<'_>, header: &Header) -> Result<bool> {
    let bytes = input.peek(2)?;
    let (state, length) = match *bytes {
        [letter @ b'A'..=b'X', ..] => (lettered_state(0, letter), 1),
        [prefix @ b'a'..=b'j', letter @ b'A'..=b'X', ..] => {
            (lettered_state(prefix - b'a' + 1, letter), 2)
        }
        _ => return Err(input.unexpected("'.', 'A', '$' or a count, for two states")),
    };
    let alive = is_alive(state, &bytes[..length], header)?;
    input.consume(length);
    Ok(alive)
}

#[derive(Default)]
struct RunList {
    board: Option<(u64, u64)>,
    /// The runs of live cells, each one row high.
    runs: Vec<Rect>,
    /// Where the next run starts.
    x: u64,
    y: u64,
}

impl RunList {
    fn read_runs(
        &mut self,
        input: &mut Input<'_>,
        header: &Header,
        max_memory: Option<u64>,
    ) -> Result<()> {
        while let Some((length, letter)) = next_run(input)? {
            match letter {
                b'.' => self.x = self.x.saturating_add(length),
                b'$' => {
                    self.x = 0;
                    self.y = self.y.saturating_add(length);
                }
                _ => {
                    let run = Rect {
                        x: self.x,
                        y: self.y,
                        width: length,
                        height: 1,
                    };
                    if read_state(input, header)? {
                        check_live_run(length)?;
                        push_within(&mut self.runs, run, max_memory)?;
                    }
                    self.x = self.x.saturating_add(length);
                    continue;
                }
            }
            input.consume(1);
        }
        Ok(())
    }

    /// Where the first row starts, counted from the middle of the grid.
    fn corner(&self) -> (i64, i64) {
        let bounds = self.runs.iter().copied().reduce(Rect::union);
        let Some(((width, height), bounds)) = self.board.zip(bounds) else {
            return (0, 0);
        };
        let start = |side: u64, extent: u64| {
            let margin = (side + 1).saturating_sub(extent) / 2;
            margin as i64 - (side / 2) as i64
        };
        (start(width, bounds.width), start(height, bounds.height))
    }
}

impl Decoder for RunList {
    fn origin(&self) -> Origin {
        Origin::Centre
    }

    fn decode(&mut self, _: &mut Input<'_>, _: &Header, canvas: &mut Canvas<'_, '_>) -> Result<()> {
        let (left, top) = self.corner();
        for run in &self.runs {
            let x = left.saturating_add_unsigned(run.x);
            let y = top.saturating_add_unsigned(run.y);
            canvas.paint_run(x, y, run.width)?;
        }
        Ok(())
    }
}
