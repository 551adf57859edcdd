//! The kernels that look at a frame's cells.

use std::array;

use parlife_model::engine::Patch;
use parlife_model::hash::Weight;
use parlife_model::{CellHash, Grid, Rect, Result};

use super::quad::{Source, deinterleave, for_each_quad};
use super::weight;
use crate::card::Kernel;
use crate::frame::{Frame, PAD, QUAD, unpadded};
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
        let mut totals = [0; 7];
        staging.zero(size_of_val(&totals) as u64)?;
        let quads = Self::around(part);
        let visits = self.plan_visits(quads.width / QUAD, part.height)?;
        let arguments = [&[staging.address, quads.x, part.y][..], &visits].concat();
        self.launch_on(SurveyKernel, part, &arguments)?;
        staging.download(&mut totals)?;
        let [population, low, high, not_left, not_top, right, bottom] = totals;
        let hash = CellHash::from_sum(u128::from(low) + (u128::from(high) << 32)).moved(
            i128::from(quads.x) - i128::from(PAD + grid.x.zero()),
            i128::from(part.y) - i128::from(PAD + grid.y.zero()),
        );
        let (x, y) = (!not_left, !not_top);
        let bounds = (population > 0).then(|| Rect {
            x,
            y,
            width: right - x,
            height: bottom - y,
        });
        Ok(Survey {
            population,
            hash,
            bounds,
        })
    }

    /// What a thread needs for the weights of the quads that it visits, in a rectangle of so many.
    ///
    /// Its first visit is no further right and down than the first two numbers. The others are as
    /// many quads apart, in reading order, as there are threads. The last two numbers are the
    /// weights of such a step: as a rule, and when it passes the end of one more row.
    fn plan_visits(&self, across: u64, down: u64) -> Result<[u64; 4]> {
        let threads = self.card.threads_over(SurveyKernel, across * down)?;
        let step = |quads: i128, rows: u64| {
            Weight::of_move(quads * i128::from(QUAD), rows.into()).to_bits()
        };
        let (quads, rows) = (i128::from(threads % across), threads / across);
        Ok([
            threads.min(across) - 1,
            rows.min(down - 1),
            step(quads, rows),
            step(quads - i128::from(across), rows + 1),
        ])
    }
}

/// Adds up the terms of a [`CellHash`], counted from the first quad. A least coordinate is found as
/// the greatest complement, so that every total can start from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SurveyKernel;

impl Kernel for SurveyKernel {
    fn write(self, code: &Code) {
        let [totals, first_x, first_y] = code.parameters();
        let [most_quads, most_rows, step, wrapping_step] = code.parameters();
        let [population, visits, last_x, weight] = array::from_fn(|_| code.constant::<64>(0));
        // Of the quads' left and right words, both with the quad's own weight.
        let hashes: [_; 2] = array::from_fn(|_| code.constant::<64>(0));
        let extremes: [_; 4] = array::from_fn(|_| code.constant::<64>(0));
        for_each_quad(code, |quad| {
            let step = step ^ (step ^ wrapping_step).only_if(quad.x.below(last_x));
            weight.set(weight::scale(code, weight, step));
            code.when(visits.equals(0), || {
                let distances = [quad.x / QUAD, quad.y];
                weight.set(weight::of_move(code, distances, [most_quads, most_rows]));
            });
            visits.set(visits + 1);
            last_x.set(quad.x);

            let y = first_y + quad.y;
            for ((cells, hash), offset) in quad.cells().into_iter().zip(hashes).zip([0, 64]) {
                let x = first_x + quad.x + offset;
                population.set(population + cells.count_ones().widen());
                hash.set(weight::add(hash, weight::scale(code, cells, weight)));

                let left = x + ((cells - 1) & !cells).count_ones().widen();
                let right = x + 64 - cells.leading_zeros().widen();
                for (extreme, value) in extremes.into_iter().zip([!left, !y, right, y + 1]) {
                    extreme.set(extreme.max(value.only_if(cells.differs(0))));
                }
            }
        });
        let word_right = code.constant(Weight::of_move(64, 0).to_bits());
        let hash = hashes[0] + weight::scale(code, hashes[1], word_right);
        // It is added in two pieces, which leaves room for the carries.
        let [low, high] = hash.halves().map(|piece| piece.widen());
        let sums = [population, low, high].map(|value| (Reduction::Sum, value));
        let maxima = extremes.map(|value| (Reduction::Max, value));
        for ((reduction, value), index) in sums.into_iter().chain(maxima).zip(0..) {
            (totals + 8 * index).reduce(reduction, value);
        }
    }
}
