//! Moving cells between a bitmap and a packed grid.
//!
//! Each bit of a word has an *origin* in the bitmap: its cell in the first row of the first plane.
//! Any other word's cells lie at one *offset* from those. So 64 bits from each origin make a
//! *window*, which holds the words of several neighbouring offsets.

use parlife_model::Bitmap;
use parlife_simd::{Task, Word};

use super::layout::Layout;
use super::packing::{Packing, State, lanes, words, words_mut};

/// The geometry of the windows of one layout.
pub(super) struct Deal {
    /// For each word of a window, the origin of each lane.
    origins: Vec<[u64; 8]>,
    /// The bits whose origins are in one word of a window, and the distance between those origins.
    sharing: usize,
    planes: usize,
    /// The offsets that a window holds.
    reach: u64,
    layout: Layout,
}

impl Deal {
    pub(super) fn new(layout: Layout) -> Self {
        // Bits whose origins are close share a word of the window.
        let planes = layout.planes() as usize;
        let sharing = if layout.slim || layout.transposed {
            1
        } else {
            (64 / planes).max(1)
        };
        let origin = |lane, bit| {
            let (band, column) = layout.band_and_column(lane, bit);
            layout.first_row(band) * layout.rows.stride + column * layout.columns.stride
        };
        let origins = (0..64)
            .step_by(sharing)
            .map(|bit| std::array::from_fn(|lane| origin(lane as u64, bit)));
        Self {
            origins: origins.collect(),
            sharing,
            planes,
            reach: (64 - (sharing - 1) * planes) as u64,
            layout,
        }
    }

    /// The offset, the plane and the row of each word that holds cells, by ascending offset.
    #[inline(always)]
    fn offsets(&self) -> impl Iterator<Item = (u64, usize, usize)> {
        let Layout {
            transposed,
            columns,
            rows,
            ..
        } = self.layout;
        let (planes, rows) = (
            (self.planes, columns.stride),
            (self.layout.band_rows() as usize, rows.stride),
        );
        let (outer, inner) = if transposed {
            (planes, rows)
        } else {
            (rows, planes)
        };
        (0..outer.0).flat_map(move |i| {
            (0..inner.0).map(move |j| {
                let offset = i as u64 * outer.1 + j as u64 * inner.1;
                if transposed {
                    (offset, i, j)
                } else {
                    (offset, j, i)
                }
            })
        })
    }

    /// The word that lies `shift` offsets into a window.
    #[inline(always)]
    fn collect<W: Word>(&self, window: &[W; 64], shift: usize) -> W {
        let mut word = W::zero();
        if self.sharing == 1 {
            for &held in window {
                word = word.shift_down(1) | held.shift_down(shift).shift_up(63);
            }
            return word;
        }
        for (&held, first) in window.iter().zip((0..64).step_by(self.sharing)) {
            let mut rest = held.shift_down(shift);
            for _ in first..(first + self.sharing).min(64) {
                word = word.shift_down(1) | rest.shift_up(63);
                rest = rest.shift_down(self.planes);
            }
        }
        word
    }

    /// The reverse of [`Deal::collect`].
    #[inline(always)]
    fn spread<W: Word>(&self, mut word: W, window: &mut [W; 64], shift: usize) {
        if self.sharing == 1 {
            for held in window {
                *held = *held | (word & W::splat(1)).shift_up(shift);
                word = word.shift_down(1);
            }
            return;
        }
        for (held, first) in window.iter_mut().zip((0..64).step_by(self.sharing)) {
            let end = (first + self.sharing).min(64);
            let (mut rest, mut bits) = (word.shift_up(64 - end), W::zero());
            for _ in first..end {
                bits = bits.shift_up(self.planes) | rest.shift_down(63);
                rest = rest.shift_up(1);
            }
            *held = *held | bits.shift_up(shift);
        }
    }

    #[inline(always)]
    fn read<W: Word>(&self, bitmap: &Bitmap, start: u64, window: &mut [W; 64]) {
        for (word, origins) in window.iter_mut().zip(&self.origins) {
            let mut lanes = [0u64; 8];
            for lane in 0..W::BYTES / 8 {
                lanes[lane] = bitmap.word_at(origins[lane] + start);
            }
            *word = W::load(bytemuck::bytes_of(&lanes), 0);
        }
    }

    /// Leaves the window clear.
    #[inline(always)]
    fn write<W: Word>(&self, bitmap: &mut Bitmap, start: u64, window: &mut [W; 64]) {
        for (word, origins) in window.iter_mut().zip(&self.origins) {
            for (origin, bits) in origins.iter().zip(lanes(*word)).take(W::BYTES / 8) {
                bitmap.set(origin + start, bits);
            }
            *word = W::zero();
        }
    }
}

pub(super) struct Pack<'a>(
    pub(super) &'a Packing,
    pub(super) &'a Deal,
    pub(super) &'a Bitmap,
);

impl Task for Pack<'_> {
    type Output = State;

    #[inline(always)]
    fn run<W: Word>(self) -> State {
        let Self(packing, deal, bitmap) = self;
        let (planes, bands) = (packing.columns.planes, packing.bands::<W>());
        let (mut state, mut window, mut start) = (packing.empty(planes), [W::zero(); 64], 0);
        let words = words_mut::<W>(&mut state);
        for (offset, plane, row) in deal.offsets() {
            if offset == 0 || offset - start >= deal.reach {
                start = offset;
                deal.read(bitmap, start, &mut window);
            }
            let word = deal.collect(&window, (offset - start) as usize);
            words[plane * bands.plane_words() + 1 + row] = word & packing.cells(plane);
        }
        for plane in words.chunks_exact_mut(bands.plane_words()).take(planes) {
            bands.join(plane);
        }
        state
    }
}

pub(super) struct Unpack<'a>(
    pub(super) &'a Packing,
    pub(super) &'a Deal,
    pub(super) &'a State,
);

impl Task for Unpack<'_> {
    type Output = Bitmap;

    #[inline(always)]
    fn run<W: Word>(self) -> Bitmap {
        let Self(packing, deal, state) = self;
        let (words, bands) = (words::<W>(state), packing.bands::<W>());
        let (mut bitmap, mut window, mut start) =
            (Bitmap::new(packing.layout.area), [W::zero(); 64], 0);
        for (offset, plane, row) in deal.offsets() {
            let word = words[plane * bands.plane_words() + 1 + row];
            let word = if row + 1 == bands.rows {
                word.and_not(bands.is_short)
            } else {
                word
            };
            if !word.any() {
                continue;
            }
            if offset - start >= deal.reach {
                deal.write(&mut bitmap, start, &mut window);
                start = offset;
            }
            deal.spread(word, &mut window, (offset - start) as usize);
        }
        deal.write(&mut bitmap, start, &mut window);
        bitmap
    }
}
