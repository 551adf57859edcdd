//! Looking at the lines that come next, without consuming them.

use memchr::memrchr;
use parlife_model::Result;

use crate::stream::input::Input;

/// The bytes to look at, in turn.
const LENGTHS: [usize; 3] = [1 << 16, 1 << 20, 1 << 24];

/// The start of what is left of a text.
#[derive(Clone, Copy)]
pub(crate) struct Preview<'a> {
    /// Whole lines, unless no larger preview can be had.
    pub(crate) text: &'a [u8],
    /// Whether the input ends here.
    pub(crate) is_whole: bool,
    /// Whether a larger preview can be had.
    pub(crate) can_grow: bool,
}

impl<'a> Preview<'a> {
    /// The smallest preview.
    pub(crate) fn first(input: &'a mut Input<'_>) -> Result<Self> {
        Self::take(input, LENGTHS[0])
    }

    /// Shows `judge` ever larger previews, until it has an answer or they cannot grow.
    pub(crate) fn until<T>(
        input: &mut Input<'_>,
        mut judge: impl FnMut(Preview<'_>) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        for length in LENGTHS {
            let preview = Preview::take(input, length)?;
            let answer = judge(preview)?;
            if answer.is_some() || !preview.can_grow {
                return Ok(answer);
            }
        }
        Ok(None)
    }

    fn take(input: &'a mut Input<'_>, length: usize) -> Result<Self> {
        let bytes = input.peek(length)?;
        // No more than was asked for, so that the way in which the bytes arrive decides nothing.
        let mut text = &bytes[..bytes.len().min(length)];
        let is_whole = text.len() < length;
        let can_grow = !is_whole && LENGTHS.last() != Some(&length);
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
