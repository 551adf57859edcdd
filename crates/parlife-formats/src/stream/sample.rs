//! Looking at the lines that come next, without consuming them.

use memchr::memrchr;
use parlife_model::Result;

use crate::stream::input::Input;

/// How far to look, in turn.
const LOOKAHEADS: [usize; 3] = [1 << 16, 1 << 20, 1 << 24];

/// The start of what is left of a text.
#[derive(Clone, Copy)]
pub(crate) struct Sample<'a> {
    /// Whole lines, unless no larger sample can be had.
    pub(crate) text: &'a [u8],
    /// Whether the input ends here.
    pub(crate) is_whole: bool,
    /// Whether a larger sample can be had.
    pub(crate) can_grow: bool,
}

impl<'a> Sample<'a> {
    /// The smallest sample.
    pub(crate) fn first(input: &'a mut Input<'_>) -> Result<Self> {
        Self::take(input, LOOKAHEADS[0])
    }

    /// Shows `judge` ever larger samples, until it has an answer or they cannot grow.
    pub(crate) fn until<T>(
        input: &mut Input<'_>,
        mut judge: impl FnMut(Sample<'_>) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        for lookahead in LOOKAHEADS {
            let sample = Sample::take(input, lookahead)?;
            let answer = judge(sample)?;
            if answer.is_some() || !sample.can_grow {
                return Ok(answer);
            }
        }
        Ok(None)
    }

    fn take(input: &'a mut Input<'_>, lookahead: usize) -> Result<Self> {
        let bytes = input.peek(lookahead)?;
        // No more than was asked for, so that the way in which the bytes arrive decides nothing.
        let mut text = &bytes[..bytes.len().min(lookahead)];
        let is_whole = text.len() < lookahead;
        let can_grow = !is_whole && LOOKAHEADS.last() != Some(&lookahead);
        if can_grow {
            text = &text[..memrchr(b'\n', text).map_or(0, |last| last + 1)];
        }
        Ok(Self {
            text,
            is_whole,
            can_grow,
        })
    }

    /// The part from `offset` on.
    pub(crate) fn tail(self, offset: usize) -> Self {
        Self {
            text: &self.text[offset..],
            ..self
        }
    }

    /// Each line with its line end.
    pub(crate) fn lines(self) -> impl DoubleEndedIterator<Item = &'a [u8]> + Clone {
        self.text.split_inclusive(|&byte| byte == b'\n')
    }

    /// Each line without white space around it.
    pub(crate) fn trimmed_lines(self) -> impl Iterator<Item = &'a [u8]> + Clone {
        self.lines().map(<[u8]>::trim_ascii)
    }
}
