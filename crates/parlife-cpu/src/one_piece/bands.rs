//! Joining each band of a [`Layout`] to the bands above and below it.

use parlife_simd::{Gates, Line, Word};

use super::layout::Layout;

/// How rows are cut into bands. Each `L` is a word, or a line that begins with one, and has a lane
/// or a bit for each band.
///
/// Some bands are a row shorter than the others, and have the row below in place of their last.
#[derive(Clone, Copy)]
pub(super) struct Bands<L> {
    /// The rows of a band that is not short.
    pub(super) rows: usize,
    pub(super) is_short: L,
    /// The number of the lane before, and of the lane after.
    lane_above: L,
    lane_below: L,
    /// Clear where a dead edge is in the way.
    has_band_above: L,
    has_band_below: L,
    pub(super) slim: bool,
}

impl Bands<Line> {
    pub(super) fn new(layout: Layout) -> Self {
        let lanes = layout.bands().min(layout.lanes);
        let last_band = layout.bands() - 1;
        let rows = layout.band_rows();
        let length = |band| layout.first_row(band + 1) - layout.first_row(band);
        Self {
            rows: rows as usize,
            is_short: bands_where(layout, |band| length(band) < rows),
            lane_above: in_each_lane(layout, |lane| (lane + lanes - 1) % lanes),
            lane_below: in_each_lane(layout, |lane| (lane + 1) % lanes),
            has_band_above: bands_where(layout, |band| layout.rows.wraps || band != 0),
            has_band_below: bands_where(layout, |band| layout.rows.wraps || band != last_band),
            slim: layout.slim,
        }
    }

    #[inline(always)]
    pub(super) fn load<W: Word>(&self) -> Bands<W> {
        Bands {
            rows: self.rows,
            is_short: self.is_short.load(0),
            lane_above: self.lane_above.load(0),
            lane_below: self.lane_below.load(0),
            has_band_above: self.has_band_above.load(0),
            has_band_below: self.has_band_below.load(0),
            slim: self.slim,
        }
    }
}

impl<W: Word> Bands<W> {
    /// Says with constants that no band is short or at a dead edge, so that those masks vanish.
    #[inline(always)]
    pub(super) fn of_full_torus(self) -> Self {
        Self {
            is_short: W::zero(),
            has_band_above: W::splat(u64::MAX),
            has_band_below: W::splat(u64::MAX),
            ..self
        }
    }

    /// As [`Layout::plane_words`], in a form that tells the compiler that a plane is not empty.
    #[inline(always)]
    pub(super) fn plane_words(self) -> usize {
        2 * (self.rows.div_ceil(2) + 1)
    }

    /// The words of a plane's rows, without the row above and the row below.
    #[inline(always)]
    pub(super) fn rows_of(self, state: &[W], plane: usize) -> &[W] {
        &state[plane * self.plane_words() + 1..][..self.rows]
    }

    /// A row's word, without the bits in which it only repeats the row below a short band.
    #[inline(always)]
    pub(super) fn without_repeats(self, row: usize, word: W) -> W {
        if row + 1 == self.rows {
            word.and_not(self.is_short)
        } else {
            word
        }
    }

    /// Gives each band of a plane the rows above and below it.
    #[inline(always)]
    pub(super) fn join(self, plane: &mut [W]) {
        let first = plane[1];
        let [last_if_short, last_if_long, after] = &mut plane[self.rows - 1..][..3] else {
            unreachable!()
        };
        let last = Gates::select(self.is_short, *last_if_short, *last_if_long);
        let mut above = last.pick_lanes(self.lane_above);
        let mut below = first.pick_lanes(self.lane_below);
        if self.slim {
            above = last.shift_up(1) | above.shift_down(63);
            below = first.shift_down(1) | below.shift_up(63);
        }
        below = below & self.has_band_below;
        *last_if_long = Gates::select(self.is_short, below, *last_if_long);
        *after = below;
        plane[0] = above & self.has_band_above;
    }
}

/// A line with a value in each lane that holds cells, and clear after them.
pub(super) fn in_each_lane(layout: Layout, value: impl Fn(u64) -> u64) -> Line {
    let mut lanes = [0u64; 8];
    for lane in 0..layout.bands().min(layout.lanes) {
        lanes[lane as usize] = value(lane);
    }
    bytemuck::cast(lanes)
}

/// The bits of the bands for which something holds.
fn bands_where(layout: Layout, holds: impl Fn(u64) -> bool) -> Line {
    in_each_lane(layout, |lane| {
        if layout.slim {
            let bits = (0..64).filter(|bit| holds(64 * lane + bit));
            bits.map(|bit| 1 << bit).sum()
        } else if holds(lane) {
            u64::MAX
        } else {
            0
        }
    })
}
