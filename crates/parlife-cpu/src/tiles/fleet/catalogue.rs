//! Telling by experiment whether a small object is a ship, and remembering how each one flies.

use parlife_model::Rect;
use rustc_hash::FxHashMap;

use crate::kernel::{Counts, HALO, Kernel, Plot};

/// Objects further apart than this share no neighbour, so each takes its next step as if alone.
pub(super) const TOUCH: u64 = 2;

/// A cell further than this from where a ship flies cannot touch it before the pass is over.
pub(super) const REACH: u64 = TOUCH + HALO - 1;

/// A ship is plotted this far from the plot's corner: room for it to move, and for all in its reach.
pub(super) const MARGIN: u64 = HALO + REACH;

/// The longest side of a ship.
pub(super) const LONGEST: u64 = Plot::SIDE - 2 * MARGIN;

/// An object's rows, pushed into the top-left corner.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Figure(pub(super) [u16; LONGEST as usize]);

/// An object on a plot.
#[derive(Clone, Copy, Default)]
pub(super) struct Frame {
    pub(super) figure: Figure,
    pub(super) bounds: Rect,
}

impl Frame {
    /// The cells in `bounds`, unless it is too large for a ship.
    pub(super) fn cut(plot: &Plot, bounds: Rect) -> Option<Self> {
        (bounds.width.max(bounds.height) <= LONGEST).then(|| {
            let mut figure = Figure::default();
            figure
                .0
                .iter_mut()
                .zip(plot.rows(bounds))
                .for_each(|(row, cells)| *row = cells as u16);
            Self { figure, bounds }
        })
    }

    /// The row at `y` of the plot.
    fn row(&self, y: u64) -> u64 {
        let row = self.figure.0.get(y.wrapping_sub(self.bounds.y) as usize);
        row.map_or(0, |&row| u64::from(row) << self.bounds.x)
    }

    /// The live cells that are dead in `other`.
    fn count_beyond(&self, other: &Self) -> u32 {
        (self.bounds.y..self.bounds.bottom())
            .map(|y| (self.row(y) & !other.row(y)).count_ones())
            .sum()
    }
}

/// A pass in the life of a ship that starts at ([`MARGIN`], [`MARGIN`]) on an empty plot.
pub(super) struct Course {
    /// By generation, from 0.
    pub(super) frames: [Frame; HALO as usize + 1],
    /// The rectangle around all frames.
    pub(super) track: Rect,
    pub(super) counts: Counts,
}

impl Course {
    /// The course of an object that is the same after a pass, but in another place.
    fn chart(kernel: Kernel, figure: Figure) -> Option<Self> {
        let mut plot = Plot::EMPTY;
        for (row, cells) in plot.0[MARGIN as usize..].iter_mut().zip(figure.0) {
            *row = u64::from(cells) << MARGIN;
        }
        let start = Frame {
            figure,
            bounds: plot.bounds(Plot::WHOLE)?,
        };
        let mut frames = [start; HALO as usize + 1];
        for generation in 1..frames.len() {
            kernel.step(&mut plot);
            let frame = Frame::cut(&plot, plot.bounds(frames[generation - 1].bounds.grown(1))?)?;
            if (frame.figure, frame.bounds) == (figure, start.bounds) {
                return None;
            }
            frames[generation] = frame;
        }
        (frames[HALO as usize].figure == figure)
            .then(|| Self::through(frames, kernel.counts_births()))
    }

    fn through(frames: [Frame; HALO as usize + 1], count_births: bool) -> Self {
        let mut births = 0;
        let counts = std::array::from_fn(|before| {
            let now = &frames[before + 1];
            let earlier = before
                .checked_sub(1)
                .map_or(now, |generation| &frames[generation]);
            births += u32::from(count_births) * now.count_beyond(&frames[before]);
            let activity = now.count_beyond(earlier) + earlier.count_beyond(now);
            [now.count_beyond(&Frame::default()), births, activity]
        });
        let track = frames
            .iter()
            .map(|frame| frame.bounds)
            .fold(frames[0].bounds, Rect::union);
        Self {
            frames,
            track,
            counts,
        }
    }
}

/// A ship's kind and phase: the number of its course in the catalogue.
#[derive(Clone, Copy)]
pub(super) struct Class(u32);

/// The ships seen so far.
#[derive(Default)]
pub(super) struct Catalogue {
    courses: Vec<Course>,
    classes: FxHashMap<Figure, Class>,
}

impl Catalogue {
    /// The class of an object, if it is a ship.
    pub(super) fn identify(&mut self, kernel: Kernel, figure: Figure) -> Option<Class> {
        self.classes.get(&figure).copied().or_else(|| {
            let class = Class(self.courses.len().try_into().ok()?);
            self.courses.push(Course::chart(kernel, figure)?);
            self.classes.insert(figure, class);
            Some(class)
        })
    }

    #[inline]
    pub(super) fn course(&self, Class(index): Class) -> &Course {
        &self.courses[index as usize]
    }

    pub(super) fn bytes(&self) -> usize {
        self.courses.len() * size_of::<(Course, Figure, Class)>()
    }
}
