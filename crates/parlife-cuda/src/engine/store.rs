//! The two frames that hold a block's cells, and grow with them.

use std::collections::HashMap;
use std::sync::Arc;

use parlife_model::{Error, Rect, Result};

use super::rectangles::covers;
use super::subdomain::Subdomain;
use crate::card::Card;
use crate::frame::Frame;
use crate::kernels::advance::{KernelChoice, Launch, Variant};
use crate::kernels::read::Survey;

/// Chooses the kernel for frames that are to hold a rectangle.
pub(crate) type KernelChooser = Arc<dyn Fn(Rect) -> Result<KernelChoice> + Send + Sync>;

/// A block's cells on the card.
///
/// There are two frames of the same area. A launch reads one and overwrites the other, and then they
/// change places. They cover only as much of the block as its live cells have needed, and are
/// replaced by larger ones when those spread. Every cell of the block outside them is dead, and what
/// they hold outside the block goes stale.
pub(super) struct Store {
    pub(super) card: Arc<Card>,
    subdomain: Subdomain,
    /// The present cells, and those before the last launch. There are none until a cell needs them.
    pub(super) frames: Option<[Frame; 2]>,
    pub(super) choose_kernel: KernelChooser,
    kernel: KernelChoice,
    /// The first launch for each number of generations. Finding one can take longer than running it.
    first_launches: HashMap<u64, Launch>,
}

impl Store {
    pub(super) fn new(
        card: &Arc<Card>,
        subdomain: Subdomain,
        choose_kernel: KernelChooser,
    ) -> Self {
        Self {
            card: card.clone(),
            subdomain,
            frames: None,
            choose_kernel,
            kernel: KernelChoice::Tiles,
            first_launches: HashMap::new(),
        }
    }

    pub(super) fn present(&self) -> Option<&Frame> {
        self.frames.as_ref().map(|[present, _]| present)
    }

    /// The present frame, and the part of `area` that is in both it and the block.
    pub(super) fn own(&self, area: Rect) -> Option<(&Frame, Rect)> {
        let frame = self.present()?;
        let in_frame = area.intersection(frame.area)?;
        Some((frame, in_frame.intersection(self.subdomain.block)?))
    }

    /// The first of the launches that advance the frames by so many generations.
    pub(super) fn first_launch(&mut self, variant: Variant, generations: u64) -> Launch {
        let area = self.present().map_or(Rect::default(), |frame| frame.area);
        let find = || {
            self.kernel
                .first_launch(variant, area, generations, self.card.multiprocessors())
        };
        *self.first_launches.entry(generations).or_insert_with(find)
    }

    pub(super) fn swap(&mut self) {
        if let Some(frames) = &mut self.frames {
            frames.reverse();
        }
    }

    /// Takes on another store's present cells in `part`, which both hold.
    pub(super) fn copy_from(&self, other: &Self, part: Rect) -> Result<()> {
        match (self.present(), other.present()) {
            (Some(target), Some(source)) => target.copy(part, source, (part.x, part.y)),
            _ => Ok(()),
        }
    }

    pub(super) fn bytes(&self) -> u64 {
        self.present()
            .map_or(0, |frame| 2 * Frame::bytes(frame.area) as u64)
    }

    pub(super) fn holds(&self, area: Rect) -> bool {
        self.present().is_some_and(|frame| covers(frame.area, area))
    }

    /// Surveys the block's present cells.
    pub(super) fn survey(&self) -> Result<Survey> {
        match self.present() {
            Some(frame) => self.survey_frame(frame),
            None => Ok(Survey::default()),
        }
    }

    fn survey_frame(&self, frame: &Frame) -> Result<Survey> {
        match frame.area.intersection(self.subdomain.block) {
            Some(own) => frame.survey(own, self.subdomain.grid),
            None => Ok(Survey::default()),
        }
    }

    /// Another store for a part of the same block and its margin, with no live cell and no room to grow.
    pub(super) fn for_part(&self, area: Rect) -> Result<Self> {
        let frames = [Frame::new(&self.card, area)?, Frame::new(&self.card, area)?];
        Ok(Self {
            frames: Some(frames),
            kernel: (self.choose_kernel)(area)?,
            ..Self::new(&self.card, self.subdomain, self.choose_kernel.clone())
        })
    }

    /// Makes the frames hold `needed`, a part of the block and its margin. If that takes new ones, their
    /// margin is empty, and they leave out what has no live cells.
    pub(super) fn make_room(&mut self, mut needed: Rect) -> Result<()> {
        if self.holds(needed) {
            return Ok(());
        }
        let mut live = Vec::new();
        for frame in self.frames.iter().flatten() {
            live.push(self.survey_frame(frame)?.bounds);
        }
        needed = live.iter().flatten().copied().fold(needed, Rect::union);

        // The frames are replaced one at a time.
        let old_bytes = u128::from(self.bytes() / 2);
        let peak = |area| Frame::bytes(area) + old_bytes + Frame::bytes(area).max(old_bytes);
        let available = self.card.free_memory()? + self.bytes();
        let fits = |&area: &Rect| peak(area) <= u128::from(available);
        let candidates = [self.subdomain.with_slack(needed), needed];
        let Some(area) = candidates.into_iter().find(fits) else {
            return Err(Error::device_memory(peak(needed), available));
        };
        let kernel = (self.choose_kernel)(area)?;
        let mut old = self.frames.take().into_iter().flatten().zip(live);
        let mut replace = || -> Result<Frame> {
            let new = Frame::new(&self.card, area)?;
            if let Some((old, Some(live))) = old.next() {
                new.copy(live, &old, (live.x, live.y))?;
            }
            Ok(new)
        };
        self.frames = Some([replace()?, replace()?]);
        self.kernel = kernel;
        self.first_launches.clear();
        Ok(())
    }
}
