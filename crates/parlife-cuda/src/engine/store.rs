//! The two frames that hold a block's cells, and grow with them.

use std::collections::HashMap;
use std::sync::Arc;

use parlife_model::{Error, Rect, Result};

use super::site::{Site, covers};
use crate::card::Card;
use crate::frame::Frame;
use crate::kernels::{Job, Layout, Shape, Survey};

/// Gives the layout for frames that are to hold a rectangle.
pub(crate) type Planner = Arc<dyn Fn(Rect) -> Result<Layout> + Send + Sync>;

/// Every cell of the block outside the frames is dead. What they hold outside the block goes stale.
pub(super) struct Store {
    pub(super) card: Arc<Card>,
    site: Site,
    /// The present cells, and those before the last launch. There are none until a cell needs them.
    pub(super) frames: Option<[Frame; 2]>,
    pub(super) planner: Planner,
    layout: Layout,
    /// The first launch for each number of generations. Finding one can take longer than running it.
    shapes: HashMap<u64, Shape>,
}

impl Store {
    pub(super) fn new(card: &Arc<Card>, site: Site, planner: Planner) -> Self {
        Self {
            card: card.clone(),
            site,
            frames: None,
            planner,
            layout: Layout::Tiles,
            shapes: HashMap::new(),
        }
    }

    pub(super) fn present(&self) -> Option<&Frame> {
        self.frames.as_ref().map(|[present, _]| present)
    }

    /// The present frame, and the part of `area` that is in both it and the block.
    pub(super) fn own(&self, area: Rect) -> Option<(&Frame, Rect)> {
        let frame = self.present()?;
        Some((
            frame,
            area.intersection(frame.area)?
                .intersection(self.site.block)?,
        ))
    }

    /// The first of the launches that advance the frames by so many generations.
    pub(super) fn first_launch(&mut self, job: Job, generations: u64) -> Shape {
        let area = self.present().map_or(Rect::default(), |frame| frame.area);
        let find = || {
            self.layout
                .first_launch(job, area, generations, self.card.multiprocessors())
        };
        *self.shapes.entry(generations).or_insert_with(find)
    }

    pub(super) fn swap(&mut self) {
        self.frames.iter_mut().for_each(|frames| frames.reverse());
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
        self.present()
            .map_or(Ok(Survey::default()), |frame| self.survey_frame(frame))
    }

    fn survey_frame(&self, frame: &Frame) -> Result<Survey> {
        let own = frame.area.intersection(self.site.block);
        own.map_or(Ok(Survey::default()), |own| {
            frame.survey(own, self.site.grid)
        })
    }

    /// Makes the frames hold `needed`, a part of the site's reach. If that takes new ones, their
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
        let old = u128::from(self.bytes() / 2);
        let peak = |area| Frame::bytes(area) + old + Frame::bytes(area).max(old);
        let available = self.card.free_memory()? + self.bytes();
        let fits = |&area: &Rect| peak(area) <= u128::from(available);
        let Some(area) = [self.site.with_slack(needed), needed]
            .into_iter()
            .find(fits)
        else {
            return Err(Error::device_memory(peak(needed), available));
        };
        let layout = (self.planner)(area)?;
        let mut old = self.frames.take().into_iter().flatten().zip(live);
        let mut replace = || -> Result<Frame> {
            let new = Frame::new(&self.card, area)?;
            if let Some((old, Some(live))) = old.next() {
                new.copy(live, &old, (live.x, live.y))?;
            }
            Ok(new)
        };
        self.frames = Some([replace()?, replace()?]);
        (self.layout, self.shapes) = (layout, HashMap::new());
        Ok(())
    }
}
