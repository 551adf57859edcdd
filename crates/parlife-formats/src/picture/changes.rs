//! What a frame of a GIF must hold, given the frames before it.

use std::borrow::Cow;
use std::ops::Range;

use gif::{DisposalMethod, Frame};

use super::paint::TRANSPARENT;

/// Takes pictures a row at a time, and gives each as a frame of the pixels that have changed.
///
/// Encoding takes time for every pixel, so a frame is only the rectangle around those. The other
/// pixels in it are transparent, which compresses far better.
pub(super) struct Changes {
    width: usize,
    /// What a viewer shows after the rows so far.
    shown: Vec<u8>,
    /// The present picture's rows so far, transparent where they were shown already.
    pixels: Vec<u8>,
    changed_rows: Vec<bool>,
    changed_columns: Vec<bool>,
}

impl Changes {
    pub(super) fn new(width: u16, height: u16) -> Self {
        let (width, height) = (usize::from(width), usize::from(height));
        Self {
            width,
            shown: vec![TRANSPARENT; width * height],
            pixels: Vec::with_capacity(width * height),
            changed_rows: Vec::new(),
            changed_columns: Vec::new(),
        }
    }

    pub(super) fn start_picture(&mut self) {
        self.pixels.clear();
        self.changed_rows.clear();
        self.changed_columns = vec![false; self.width];
    }

    pub(super) fn add_row(&mut self, row: &[u8]) {
        let shown = &mut self.shown[self.pixels.len()..][..self.width];
        self.changed_rows.push(row != shown);
        let pairs = row.iter().zip(&*shown);
        for (has_changed, (new, old)) in self.changed_columns.iter_mut().zip(pairs.clone()) {
            *has_changed |= new != old;
        }
        let change = |(&new, &old)| if new == old { TRANSPARENT } else { new };
        self.pixels.extend(pairs.map(change));
        shown.copy_from_slice(row);
    }

    /// Ends a picture that has all its rows. It is shown for `delay` hundredths of a second.
    pub(super) fn finish_picture(&mut self, delay: u16) -> Frame<'_> {
        let (columns, rows) = (extent(&self.changed_columns), extent(&self.changed_rows));
        for (index, row) in rows.clone().enumerate() {
            let start = row * self.width + columns.start;
            (self.pixels).copy_within(start..start + columns.len(), index * columns.len());
        }
        Frame {
            left: columns.start as u16,
            top: rows.start as u16,
            width: columns.len() as u16,
            height: rows.len() as u16,
            delay,
            dispose: DisposalMethod::Keep,
            transparent: Some(TRANSPARENT),
            buffer: Cow::Borrowed(&self.pixels[..columns.len() * rows.len()]),
            ..Frame::default()
        }
    }
}

/// From the first place that has changed to the last. A frame needs a pixel even if none has.
fn extent(changed: &[bool]) -> Range<usize> {
    let first = changed.iter().position(|&has_changed| has_changed);
    let last = changed.iter().rposition(|&has_changed| has_changed);
    first.unwrap_or(0)..last.unwrap_or(0) + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_is_the_rectangle_around_the_changes() {
        const T: u8 = TRANSPARENT;

        let mut changes = Changes::new(4, 3);
        let mut frame_of = |picture: [[u8; 4]; 3]| {
            changes.start_picture();
            for row in picture {
                changes.add_row(&row);
            }
            let frame = changes.finish_picture(1);
            let place = [frame.left, frame.top, frame.width, frame.height];
            (place, frame.buffer.to_vec())
        };
        let lit = [[0, 0, 0, 0], [0, 0, 0, 5], [0, 7, 0, 0]];
        assert_eq!(frame_of([[0; 4]; 3]), ([0, 0, 4, 3], vec![0; 12]));
        assert_eq!(frame_of(lit), ([1, 1, 3, 2], vec![T, T, 5, 7, T, T]));
        assert_eq!(frame_of(lit), ([0, 0, 1, 1], vec![T]));
    }
}
