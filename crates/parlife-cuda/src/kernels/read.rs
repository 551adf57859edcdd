//! The kernels that look at a frame's cells.

use std::array;

use parlife_model::engine::Patch;
use parlife_model::{CellHash, Grid, Rect, Result};

use super::quad::{Source, deinterleave, for_each_quad};
use super::splitmix::splitmix;
use crate::card::Kernel;
use crate::frame::{Frame, PAD, unpadded};
use crate::ptx::{Code, Reduction};

impl Frame {
    /// Gives the cells of a rectangle of the frame in reading order, in patches that fit the staging buffer.
    pub(crate) fn read(&self, part: Rect, sink: &mut dyn FnMut(Patch) -> Result<()>) -> Result<()> {
        let words = self.card.staging().bytes / 8;
        let width = part.width.min(words * 64);
        let height = words / width.div_ceil(64);
        for y in (part.y..part.bottom()).step_by(height as usize) {
            for x in (part.x..part.right()).step_by(width as usize) {
                let piece = Rect {
                    x,
                    y,
                    width: width.min(part.right() - x),
                    height: height.min(part.bottom() - y),
                };
                sink(self.patch(piece)?)?;
            }
        }
        Ok(())
    }

    /// The cells of a rectangle that fits the staging buffer.
    pub(crate) fn patch(&self, part: Rect) -> Result<Patch> {
        let staging = self.card.staging();
        let across = part.width.div_ceil(64);
        let count = across * part.height;
        let source = self.source(part.x, part.y);
        let arguments = [&source[..], &[staging.address, across, count, part.width]].concat();
        self.card.launch_over(ReadKernel, count, &arguments)?;
        let mut bits = vec![0; count as usize];
        staging.download(&mut bits)?;
        Ok(Patch {
            area: unpadded(part),
            bits,
        })
    }
}

/// Each thread packs one word of a patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ReadKernel;

impl Kernel for ReadKernel {
    fn write(self, code: &Code) {
        let source = Source::new(code);
        let [staging, across, count, width] = code.parameters();
        code.for_each(count, |index, guard| {
            let y = index / across;
            let x = (index - y * across) * 64;
            let [cells, _] = deinterleave(source.quad_at(x, y, guard));
            let beyond = code.constant::<64>(u64::MAX) << (width - x).min(64).low();
            (staging + index * 8).store_long(guard, cells & !beyond);
        });
    }
}

/// What is alive in a rectangle.
#[derive(Clone, Copy, Default)]
pub(crate) struct Survey {
    pub(crate) population: u64,
    pub(crate) hash: CellHash,
    pub(crate) bounds: Option<Rect>,
}

impl Frame {
    /// Surveys a rectangle of the frame, which is part of `grid`.
    pub(crate) fn survey(&self, part: Rect, grid: Grid) -> Result<Survey> {
        let staging = self.card.staging();
        let mut totals = [0; 8];
        staging.zero(size_of_val(&totals) as u64)?;
        let first_x = Self::around(part).x;
        let zero_x = PAD + grid.x.zero();
        let zero_y = PAD + grid.y.zero();
        let arguments = [staging.address, first_x, part.y, zero_x, zero_y];
        self.launch_on(SurveyKernel, part, &arguments)?;
        staging.download(&mut totals)?;
        let [population, low, middle, high, extremes @ ..] = totals;
        let [not_left, not_top, right, bottom] = extremes;
        let hash =
            (u128::from(low) + (u128::from(middle) << 32)).wrapping_add(u128::from(high) << 64);
        let (x, y) = (!not_left, !not_top);
        let bounds = (population > 0).then(|| Rect {
            x,
            y,
            width: right - x,
            height: bottom - y,
        });
        Ok(Survey {
            population,
            hash: CellHash::from_sum(hash),
            bounds,
        })
    }
}

/// Adds up the terms of [`CellHash::of`]. A least coordinate is found as the greatest complement,
/// so that every total can start from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SurveyKernel;

impl Kernel for SurveyKernel {
    fn write(self, code: &Code) {
        let [totals, first_x, first_y, zero_x, zero_y] = code.parameters();
        let [population, hash_low, hash_high] = array::from_fn(|_| code.constant::<64>(0));
        let extremes: [_; 4] = array::from_fn(|_| code.constant::<64>(0));
        for_each_quad(code, |quad| {
            let y = first_y + quad.y;
            let row = splitmix(code.constant(0), y - zero_y);
            for (cells, offset) in quad.cells().into_iter().zip([0, 64]) {
                let x = first_x + quad.x + offset;
                population.set(population + cells.count_ones().widen());

                let key = splitmix(row, (x - zero_x) / 64) | 1;
                let low = hash_low + cells * key;
                let high = hash_high + cells.mul_high(key);
                let carry = code.constant::<64>(1).only_if(low.below(hash_low));
                hash_high.set(high + carry);
                hash_low.set(low);

                let left = x + ((cells - 1) & !cells).count_ones().widen();
                let right = x + 64 - cells.leading_zeros().widen();
                for (extreme, value) in extremes.into_iter().zip([!left, !y, right, y + 1]) {
                    extreme.set(extreme.max(value.only_if(cells.differs(0))));
                }
            }
        });
        // The hash's low half is added in two pieces, which leaves room for the carries.
        let [low, middle] = hash_low.halves().map(|piece| piece.widen());
        let sums = [population, low, middle, hash_high].map(|value| (Reduction::Sum, value));
        let maxima = extremes.map(|value| (Reduction::Max, value));
        for ((reduction, value), index) in sums.into_iter().chain(maxima).zip(0..) {
            (totals + 8 * index).reduce(reduction, value);
        }
    }
}
